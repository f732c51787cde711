//! For each error-level client rule, how the real client fails on the rule's fixture, and how that file is repaired.

use std::fs;

use crdgen_engine::document::Source;
use crdgen_engine::finding::{Level, Profile};
use crdgen_engine::rules::all_rules;
use crdgen_tests::{Folder, crdgen, repository};
use serde_json::Value;

/// What is tried with a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trial {
    /// Terraform installs it, and fails to plan.
    Plan,
    /// Terraform installs it, and fails to apply.
    Apply,
    /// Terraform manages a resource with this `spec`, and fails to plan.
    PlanResource(&'static str),
    /// Terraform manages a resource with this `spec`, and fails to apply.
    ApplyResource(&'static str),
    /// `kubectl apply` installs it, with these flags.
    Kubectl(&'static [&'static str]),
    /// It is published, and this client handles an unrelated object.
    Bystander(Profile),
}

impl Trial {
    fn client(self) -> Profile {
        match self {
            Trial::Kubectl(_) => Profile::Kubectl,
            Trial::Bystander(client) => client,
            _ => Profile::Terraform,
        }
    }
}

pub struct Case {
    pub rule: &'static str,
    pub trial: Trial,
    /// Part of what the client says.
    pub error: &'static str,
    /// The text that the author replaces, and with what, where `fix` has no repair.
    by_hand: Option<(&'static str, &'static str)>,
}

const fn case(rule: &'static str, trial: Trial, error: &'static str) -> Case {
    Case { rule, trial, error, by_hand: None }
}

const INCONSISTENT: &str = "Provider produced inconsistent result after apply";
const UNAVAILABLE: &str = "the server is currently unable to handle the request";
const SERVER_SIDE: Trial = Trial::Kubectl(&["--server-side"]);
const CLIENT_SIDE: Trial = Trial::Kubectl(&[]);
const ANY_PLAN: Trial = Trial::Bystander(Profile::Terraform);
const ANY_LIST: Trial = Trial::Bystander(Profile::Kubectl);

#[rustfmt::skip]
pub const CASES: &[Case] = &[
    case("json-only-escape", Trial::Plan, "found unknown escape character"),
    case("list-wrapper", Trial::Plan, "'metadata' attribute key is missing"),
    case("retyped-scalar", Trial::Plan, "mapping key cannot be null"),
    case("root-status", Trial::Plan, "'status' attribute key is not allowed"),
    case("unicode-line-break", Trial::Plan, "could not find expected ':'").mended("\u{2028}", " "),
    case("unreadable-yaml", Trial::Plan, "tab character"),
    case("unsupported-yaml", Trial::Plan, "cannot merge tuple into mapping").mended("[*text, *short]", "*short"),
    case("utf16-file", Trial::Plan, "are not valid UTF-8"),
    case("yaml-directive", Trial::Plan, "found incompatible YAML document"),

    case("control-character", Trial::Apply, "control characters are not allowed"),
    case("dropped-value", Trial::Apply, "was cty.ListValEmpty(cty.String), but now null"),
    case("inexact-number", Trial::Apply, INCONSISTENT),
    case("long-key", Trial::Apply, "did not find expected ',' or '}'").mended("? x", "? "),
    case("merge-key-name", Trial::Apply, "expected map, got").mended("<<", "shift"),
    case("non-atomic-set", Trial::Apply, "must be atomic as item of a list with x-kubernetes-list-type=set"),
    case("null-in-value", Trial::Apply, INCONSISTENT),
    case("number-spelling", Trial::Apply, "expected numeric (int or float), got string"),

    case("array-with-values-schema", Trial::PlanResource("{names: [a]}"), "unknown type: array"),
    case("schema-too-deep", Trial::PlanResource("{name: a}"), "recursion runaway")
        .mended("{type: array, items:\n                {type: string}}", "{x-kubernetes-preserve-unknown-fields: true}"),
    case("int-or-string-type", Trial::ApplyResource("{port: \"80\"}"), "must be of type string: \"integer\""),
    case("required-status", Trial::ApplyResource("{name: a}"), "status: Required value").mended(", status]", "]"),

    case("apply-too-large", CLIENT_SIDE, "Too long: may not be more than 262144 bytes")
        .mended(" until the CRD is too large", ""),
    case("excessive-aliasing", CLIENT_SIDE, "document contains excessive aliasing").mended("*book", "*note"),
    case("control-character", SERVER_SIDE, "control characters are not allowed"),
    case("json-only-escape", CLIENT_SIDE, "found unknown escape character"),
    case("long-key", SERVER_SIDE, "did not find expected ',' or '}'").mended("? x", "? "),
    case("retyped-scalar", CLIENT_SIDE, "unsupported map key"),
    case("unicode-line-break", CLIENT_SIDE, "could not find expected ':'").mended("\u{2028}", " "),
    case("unreadable-yaml", CLIENT_SIDE, "tab character"),
    case("yaml-directive", CLIENT_SIDE, "found incompatible YAML document"),

    case("negative-limit", ANY_PLAN, "cannot unmarshal number -1 into Go value of type uint64"),
    case("openapi-tuple-items", ANY_PLAN, "cannot unmarshal array into Go value of type map[string]json.RawMessage")
        .mended(r#"[{"type": "string"}, {"type": "integer"}]"#, "{}"),
    case("openapi-value-type", ANY_PLAN, "cannot unmarshal array into Go value of type string")
        .mended(r#"["string", "null"]"#, r#""string""#),
    case("control-character", ANY_LIST, UNAVAILABLE),
    case("long-key", ANY_LIST, UNAVAILABLE).mended("? x", "? "),
    case("openapi-invalid-model", ANY_LIST, "array should have exactly one sub-item")
        .mended(r#""array""#, r#""array", "items": {}"#),
    case("openapi-unknown-keyword", ANY_LIST, UNAVAILABLE).mended(r#", "nullable": true"#, ""),
];

impl Case {
    const fn mended(self, old: &'static str, new: &'static str) -> Self {
        Self { by_hand: Some((old, new)), ..self }
    }

    /// The fixture, which `lint` refuses under this rule.
    pub fn bad(&self) -> Vec<u8> {
        let bytes = self.fixture("bad");
        assert!(self.errors(&bytes).iter().any(|rule| rule == self.rule), "{} is not reported", self.rule);
        bytes
    }

    /// The fixture after its repair, which `lint` passes.
    pub fn repaired(&self) -> Vec<u8> {
        let (mut bytes, folder) = (self.fixture("repaired"), Folder::new());
        if let Some((old, new)) = self.by_hand {
            bytes = String::from_utf8(bytes).unwrap().replace(old, new).into_bytes();
        }
        let file = folder.write("file.yaml", bytes);
        crdgen!("fix", "--in-place", &file).run().ok();
        let bytes = fs::read(file).unwrap();
        assert_eq!(self.errors(&bytes), [""; 0], "{} is not repaired", self.rule);
        bytes
    }

    /// The fixture in an API group that no other trial uses.
    fn fixture(&self, state: &str) -> Vec<u8> {
        let path = |ending: &str| repository().join(format!("tests/fixtures/rules/{}.{ending}", self.rule));
        let bytes = fs::read(path("yaml")).or_else(|_| fs::read(path("json"))).unwrap();
        let domain = format!("{state}.{}.example.com", self.trial.client());
        match Source::read(&bytes).unwrap().text.replace("example.com", &domain) {
            text if bytes.starts_with(b"\xff\xfe") => {
                format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            text => text.into_bytes(),
        }
    }

    fn errors(&self, file: &[u8]) -> Vec<String> {
        let profile = self.trial.client().to_string();
        let findings = crdgen!("lint", "-", "--format=json", "--profile", profile).stdin(file).run().findings();
        let errors = findings.iter().filter(|finding| finding["level"] == "error");
        errors.map(|finding| finding["rule"].as_str().unwrap().to_owned()).collect()
    }
}

/// The one document of `file`.
pub fn read(file: &[u8]) -> Value {
    Source::read(file).unwrap().documents.remove(0).value
}

#[test]
fn every_error_level_client_rule_has_a_case_for_each_of_its_clients() {
    for rule in all_rules().into_iter().filter(|rule| rule.level == Level::Error) {
        // Flux needs no server, and has tests of its own.
        for client in rule.profiles.iter().filter(|profile| matches!(profile, Profile::Kubectl | Profile::Terraform)) {
            let is_tried = CASES.iter().any(|case| case.rule == rule.name && case.trial.client() == *client);
            assert!(is_tried, "{} has no case for {client}", rule.name);
        }
    }
}
