//! The apiserver profile against verdicts that were recorded on real servers.

mod together;

use crdgen_core::crd::{KubeVersion, Located, SchemaPath};
use crdgen_engine::finding::Level;
use crdgen_engine::lint::Edit;
use crdgen_tests::{crdgen, kites, lint_for_server};
use serde_json::{Value, json};

/// Each line has a whole `crd` or only its root `schema`, the minor versions from 29 to 34 that `refused` it, and
/// whether 1.34 `warned`.
fn recorded() -> impl Iterator<Item = (Value, Value)> {
    include_str!("../fixtures/apiserver/recorded.jsonl").lines().map(|line| {
        let case: Value = serde_json::from_str(line).unwrap();
        (case.get("crd").cloned().unwrap_or_else(|| kites("example.com", case["schema"].clone())), case)
    })
}

fn with_field(name: &str, schema: Value) -> Value {
    kites("example.com", json!({"type": "object", "properties": {name: schema}}))
}

/// Each finding as `level rule`.
fn reported(crd: &Value, minor: u32) -> Vec<String> {
    let findings = lint_for_server(crd, KubeVersion(minor)).findings;
    findings.iter().map(|finding| format!("{} {}", finding.level, finding.rule.name)).collect()
}

#[test]
fn each_recorded_case_gets_the_verdict_of_each_server() {
    for (crd, case) in recorded() {
        for minor in 29..=34 {
            let findings = lint_for_server(&crd, KubeVersion(minor)).findings;
            let refused = case["refused"].as_array().is_none_or(|minors| minors.contains(&json!(minor)));
            let errors: Vec<_> = findings.iter().filter(|finding| finding.level == Level::Error).collect();
            assert_eq!(!errors.is_empty(), refused, "{} on 1.{minor}: {errors:?}", case["name"]);
            assert!(findings.iter().all(|finding| finding.help.is_some()), "{} gets no help", case["name"]);
            if minor == 34 && !refused {
                let warned = findings.iter().any(|finding| finding.rule.name == "unknown-format");
                assert_eq!(warned, case["warned"] == true, "{}", case["name"]);
            }
        }
    }
}

#[test]
fn a_value_of_the_wrong_shape_anywhere_breaks_no_rule() {
    fn places(node: &Located<'_>, found: &mut Vec<SchemaPath>) {
        for inner in node.items().chain(node.members().map(|(_, member)| member)) {
            places(&inner, found);
            found.push(inner.path);
        }
    }
    let junk = json!([null, true, -1, 1.5, "", ".é", [], [null], [[]], {}, {"a": null}, {"items": [1], "default": {}}]);
    let mut random = fastrand::Rng::with_seed(4);
    let mut refused = 0;
    for mut crd in recorded().flat_map(|(crd, _)| std::iter::repeat_n(crd, 8)) {
        let mut paths = Vec::new();
        places(&Located::root(&crd), &mut paths);
        *random.choice(paths).unwrap().find_mut(&mut crd).unwrap() =
            random.choice(junk.as_array().unwrap()).unwrap().clone();
        refused += usize::from(reported(&crd, random.u32(29..38)).iter().any(|finding| finding.starts_with("error")));
    }
    assert!(refused > recorded().count() * 6, "only {refused} were refused");
}

#[test]
fn v1beta1_gets_one_finding_under_every_profile() {
    let mut crd = with_field("spec", json!({"items": [{}]}));
    (crd["apiVersion"], crd["status"]) = (json!("apiextensions.k8s.io/v1beta1"), json!({}));
    crd["spec"]["version"] = json!("v1");
    let run = crdgen!("lint", "-", "--format", "json").stdin(crd.to_string()).run().exits(1);
    assert_eq!(run.rules(), ["unsupported-api-version"]);
}

#[test]
fn a_newer_feature_names_the_first_version_that_has_it() {
    let mut crd = with_field("colour", json!({"type": "string"}));
    crd["spec"]["versions"][0]["selectableFields"] = json!([{"jsonPath": ".colour"}]);
    let lint = |version| crdgen!("lint", "-", "--kube-version", version).stdin(crd.to_string()).run();
    lint("1.29").exits(1).says("does not know `selectableFields`").says("require Kubernetes 1.31");
    lint("1.30").ok().says("discards `selectableFields`, which works from 1.31");
    assert_eq!(reported(&crd, 31), [""; 0]);
}

#[test]
fn servers_after_the_measured_ones_follow_the_source() {
    for (name, schema, since_1_36) in [
        ("size", json!({"type": "integer", "format": "int32", "default": 1u64 << 31}), "error invalid-default"),
        ("size", json!({"type": "integer", "format": "uint32"}), "warning unknown-format"),
        ("metadata", json!({"type": "object", "example": {}}), "error constrained-metadata"),
    ] {
        let crd = with_field(name, schema);
        assert_eq!(reported(&crd, 35), [""; 0]);
        assert_eq!(reported(&crd, 36), [since_1_36]);
    }
}

#[test]
fn mistakes_that_the_server_lets_through_are_warnings() {
    let integers =
        json!({"type": "array", "items": {"type": "integer"}, "x-kubernetes-list-type": "set", "default": [1, 1]});
    for (schema, rule) in [
        (integers, "invalid-default"),
        (json!({"type": "object", "additionalProperties": {"type": "integer", "default": "1"}}), "invalid-default"),
        (json!({"type": "object", "anyOf": [{"properties": {"a": {"minLength": 1}}}]}), "undeclared-in-junctor"),
        (json!({"type": "integer", "maximum": i64::MAX}), "unsatisfiable-constraint"),
        (json!({"type": "number", "multipleOf": 0.5}), "unsatisfiable-constraint"),
    ] {
        assert_eq!(reported(&with_field("spec", schema), 34), [format!("warning {rule}")]);
    }
    let open = json!({"type": "array", "x-kubernetes-preserve-unknown-fields": true, "items": {"type": "object", "required": ["a"]}});
    assert_eq!(reported(&with_field("spec", open), 34), [""; 0]);
}

#[test]
fn a_set_is_keyed_only_where_the_key_is_certain() {
    let key_of = |list: &str, fields: &[&str], required: &[&str]| {
        let properties = Value::from_iter(fields.iter().map(|name| (*name, json!({"type": "string"}))));
        let items = json!({"type": "object", "properties": properties, "required": required});
        let crd = with_field(list, json!({"type": "array", "x-kubernetes-list-type": "set", "items": items}));
        assert_eq!(reported(&crd, 34), ["error non-atomic-set"]);
        let repair = lint_for_server(&crd, KubeVersion::default()).repairs.pop()?;
        repair.edits.into_iter().find_map(|edit| match edit {
            Edit::Set(_, Value::Array(keys)) => keys[0].as_str().map(str::to_owned),
            _ => None,
        })
    };
    assert_eq!(key_of("claims", &["name", "request"], &["name"]).as_deref(), Some("name"));
    assert_eq!(key_of("peers", &["host"], &["host"]).as_deref(), Some("host"));
    assert_eq!(key_of("peers", &["host"], &[]), None);
    assert_eq!(key_of("peers", &["name", "port"], &["name"]), None);
    assert_eq!(key_of("claims", &["name", "size"], &["name"]), None);
}
