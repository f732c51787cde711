//! Which defaults reach a schema.

use std::collections::{BTreeMap, HashSet};

use crdgen_core::field;
use crdgen_core::schema;
use crdgen_engine::finding::Level;
use fastrand::Rng;
use k8s_openapi::api::core::v1::{Container, Volume};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::subject::{Subject, resource};
use crate::{admit, findings};

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
struct Logging {
    json: bool,
    file: Option<String>,
}

#[test]
fn defaults_are_valid_stable_and_mean_what_serde_means() {
    #[derive(Serialize, JsonSchema)]
    struct Retry {
        #[serde(default = "three")]
        times: Option<u8>,
    }
    fn three() -> Option<u8> {
        Some(3)
    }
    #[derive(JsonSchema)]
    #[serde(default)]
    struct Defaults {
        ratio: f32,
        zones: HashSet<u8>,
        logging: Logging,
        #[schemars(length(min = 1))]
        invalid: String,
        huge: u64,
        never: Retry,
        labels: BTreeMap<String, String>,
    }
    impl Default for Defaults {
        fn default() -> Self {
            let (zones, labels) = ((8..12).collect(), [("a".into(), "b".into())].into());
            let (logging, never) = (Logging::default(), Retry { times: None });
            Self { ratio: 0.1, zones, logging, invalid: String::new(), huge: u64::MAX, never, labels }
        }
    }
    let fields = schema::of::<Defaults>().schema["properties"].take();
    let defaults =
        fields.as_object().unwrap().iter().filter_map(|(name, field)| Some((name, field.get("default")?.clone())));
    assert_eq!(defaults.collect::<Value>(), json!({"ratio": 0.1, "zones": [8, 9, 10, 11], "logging": {}}));
    assert_eq!(fields["labels"]["description"], r#"Defaults to `{"a":"b"}`."#);
}

#[test]
fn a_default_is_left_out_if_the_server_would_fill_in_what_serde_skipped() {
    fn week() -> Option<u8> {
        Some(7)
    }
    #[derive(Default, Deserialize, Serialize, JsonSchema)]
    struct Cleanup {
        #[serde(default = "week", skip_serializing_if = "Option::is_none")]
        days: Option<u8>,
    }
    #[derive(Deserialize, JsonSchema)]
    struct Job {
        #[serde(default)]
        cleanup: Cleanup,
        #[schemars(extend("default" = {}))]
        logging: Option<Logging>,
    }
    let stored = admit(&Subject::of::<Job>(), &resource(&json!({})));
    assert_eq!(stored, Ok(resource(&json!({"logging": {"json": false}}))));
}

#[test]
fn a_hidden_default_is_nowhere_in_the_schema() {
    #[derive(Serialize, JsonSchema)]
    struct Agent {
        #[schemars(transform = field::no_default)]
        #[serde(default = "image")]
        image: String,
    }
    fn image() -> String {
        "agent:1".into()
    }
    fn agent() -> Agent {
        Agent { image: image() }
    }
    #[derive(JsonSchema)]
    struct Fleet {
        #[serde(default = "agent")]
        plain: Agent,
        #[serde(default = "agent")]
        #[schemars(transform = field::immutable)]
        read_by_a_rule: Agent,
    }
    let written = schema::of::<Fleet>().schema.to_string();
    assert!(!written.contains("agent:1"), "{written}");
}

#[test]
fn hiding_a_default_hides_those_under_it_at_that_use_only() {
    #[derive(JsonSchema)]
    struct Profile {
        logs: Vec<Logging>,
        container: Container,
    }
    #[derive(JsonSchema)]
    struct Policy {
        shown: Profile,
        #[schemars(transform = field::no_default)]
        hidden: Option<Profile>,
    }
    let fields = schema::of::<Policy>().schema["properties"].take();
    let json = |name: &str| fields[name]["properties"]["logs"]["items"]["properties"]["json"].get("default");
    assert_eq!((json("shown"), json("hidden")), (Some(&json!(false)), None));
    assert_eq!(fields["hidden"]["properties"]["container"], fields["shown"]["properties"]["container"]);
}

/// A volume's claim template has `fieldsV1`, for which Terraform has no type.
#[test]
fn a_list_that_terraform_cannot_type_has_no_default() {
    #[derive(JsonSchema)]
    struct Pod {
        #[serde(default)]
        containers: Vec<Container>,
        #[serde(default)]
        volumes: Vec<Volume>,
    }
    let fields = schema::of::<Pod>().schema["properties"].take();
    assert_eq!((fields["containers"].get("default"), fields["volumes"].get("default")), (Some(&json!([])), None));
}

/// A resource whose one field has the schema `field`, as written and as crdgen converts it.
fn subjects(field: Value) -> [Subject; 2] {
    let spec = json!({"type": "object", "properties": {"value": field}});
    let raw = json!({"type": "object", "properties": {"spec": spec}});
    let converted = schema::structural(&mut schema::generator(), raw.clone().try_into().unwrap()).schema;
    [raw.clone(), converted].map(|schema| Subject { raw: raw.clone(), schema, notes: Vec::new() })
}

#[test]
fn a_default_stays_exactly_when_it_fits_its_pattern_and_format() {
    for (keyword, argument, good, bad) in [
        ("pattern", "^[a-z]*$", "", "A"),
        ("pattern", r"^\pL+$", "é", "1"),
        ("format", "date", "2024-02-29", "2023-02-29"),
        ("format", "email", "a@example.com", "a"),
    ] {
        for (default, stays) in [(good, true), (bad, false)] {
            let [_, converted] = subjects(json!({"type": "string", keyword: argument, "default": default}));
            assert_eq!(converted.own().get("default").is_some(), stays, "{default:?} under {argument}");
        }
    }
}

fn random_rule(random: &mut Rng, depth: usize) -> String {
    let tests = [
        "self.n > 1",
        "self.n % 2 == 0",
        "self.n + 1 <= 2",
        "-self.n < 0",
        "6 / self.n == 3",
        "self.x >= 0.5",
        "self.x > 1",
        "has(self.n)",
        "has(self.s)",
        "self.?n.orValue(2) == 2",
        "size(self.s) == 1",
        "self.s < 'b'",
        "self.s in ['a', \"é\"]",
        "self.s.matches('^[a-z]+$')",
        "self.s.startsWith('a')",
        "self.s + 'b' == 'ab'",
        "self.l.size() > 1",
        "1 in self.l",
        "self.l[0] == 1",
        "self.l.all(i, i > 1)",
        "self.l.exists(i, i == self.n)",
        "self.l.exists_one(i, i < 3)",
        "self == oldSelf",
        "self.n >= oldSelf.n",
        "self.s.upperAscii() == 'A'",
        "self.l == [1, 2]",
    ];
    let choice = if depth == 0 { 0 } else { random.u8(..5) };
    let mut operand = || random_rule(random, depth.saturating_sub(1));
    match choice {
        1 => format!("{} && {}", operand(), operand()),
        2 => format!("{} || {}", operand(), operand()),
        3 => format!("!({})", operand()),
        4 => format!("({} ? {} : {})", operand(), operand(), operand()),
        _ => tests[random.usize(..tests.len())].to_owned(),
    }
}

#[test]
fn no_default_that_breaks_its_rule_stays_and_most_others_do() {
    let mut random = Rng::with_seed(5);
    let fields = json!({
        "n": {"type": "integer"},
        "x": {"type": "number"},
        "s": {"type": "string", "maxLength": 9},
        "l": {"type": "array", "maxItems": 9, "items": {"type": "integer"}},
    });
    let values = json!({"n": [0, 1, 2], "x": [0.25, 1, 1.5], "s": ["", "a", "é"], "l": [[], [1, 2], [2, 3]]});
    let (mut valid, mut kept) = (0, 0);
    for _ in 0..300 {
        let members = values.as_object().unwrap().iter();
        let default: Value =
            members.filter_map(|(name, some)| Some((name, some.get(random.usize(..4))?.clone()))).collect();
        let rules = json!([{"rule": random_rule(&mut random, 2)}]);
        let field =
            json!({"type": "object", "properties": fields, "default": default, "x-kubernetes-validations": rules});
        let [written, converted] = subjects(field);
        assert_eq!(findings(&converted, Level::Error), [""; 0], "{default} under {rules}");
        valid += usize::from(findings(&written, Level::Error).is_empty());
        kept += usize::from(converted.own().get("default").is_some());
    }
    assert!(valid > 60 && kept * 10 > valid * 8, "{kept} of {valid} stay");
}
