//! Rules and patterns that install, and cannot work.

mod cases;

use cases::{cases, findings};
use crdgen_core::field;
use crdgen_tests::{Folder, crdgen, widget_crd};
use serde_json::{Value, json};

#[test]
fn each_fault_is_found_with_an_example_and_healthy_schemas_are_quiet() {
    let mut wrong = Vec::new();
    for (case, crd) in cases() {
        let found = findings(&crd);
        let is_right = match (case["finds"].as_str(), &found[..]) {
            (None, found) => found.is_empty(),
            (Some(rule), [only]) => {
                only.rule.name == rule
                    && only.level.to_string() == case["level"].as_str().unwrap_or("warning")
                    && only.message.contains(case["says"].as_str().unwrap_or_default())
                    && only.example.is_some() == (case["example"] != false)
            }
            _ => false,
        };
        if !is_right {
            let found: Vec<_> = found.iter().map(|it| (it.rule.name, &it.message, it.example.is_some())).collect();
            wrong.push(format!("{case}\n  {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// The code in the help of the only finding on `crd`.
fn suggested(crd: &Value) -> Vec<String> {
    let [finding] = &findings(crd)[..] else { panic!("{crd}") };
    finding.help.as_ref().unwrap().split('`').skip(1).step_by(2).map(str::to_owned).collect()
}

#[test]
fn following_the_help_ends_the_finding() {
    let holder = |field: Value, rule: &str| {
        let object =
            json!({"type": "object", "properties": {"a": field}, "x-kubernetes-validations": [{"rule": rule}]});
        widget_crd("example.com", json!({"o": object}))
    };
    let text = json!({"type": "string"});
    let guard = &suggested(&holder(text.clone(), "self.a != ''"))[0];
    assert!(findings(&holder(text, &format!("!{guard} || self.a != ''"))).is_empty());

    let fixed = json!({"type": "string", "x-kubernetes-validations": [{"rule": "self == oldSelf"}]});
    let rule = &suggested(&holder(fixed.clone(), "true"))[0];
    assert!(findings(&holder(fixed, rule)).is_empty());

    for pattern in ["[a-z]*", "^a|b*", "x?$"] {
        let anchored = &suggested(&holder(json!({"type": "string", "pattern": pattern}), "true"))[0];
        assert!(findings(&holder(json!({"type": "string", "pattern": anchored}), "true")).is_empty());
    }
}

#[test]
fn json_has_the_whole_example_and_the_states_before_it() {
    let folder = Folder::new();
    let fixed = json!({"type": "boolean", "x-kubernetes-validations": [{"rule": "self == oldSelf"}]});
    folder.write("crd.json", widget_crd("example.com", json!({"on": fixed})).to_string());
    let run = crdgen!("lint", "crd.json", "--profile=apiserver", "--deny-warnings", "--format=json").dir(&folder).run();
    let finding = &run.exits(1).findings()[0];
    let states = [&finding["earlier"][0], &finding["earlier"][1], &finding["example"]];
    assert_eq!(states.map(|state| state["spec"].clone()), [json!({"on": false}), json!({}), json!({"on": true})]);
    assert_eq!(finding["example"]["apiVersion"], "example.com/v1");
}

#[test]
fn the_rules_that_the_derive_writes_are_quiet() {
    use std::collections::BTreeMap;

    use schemars::JsonSchema;
    use serde::{Deserialize, Serialize};

    #[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
    #[serde(tag = "type")]
    enum Source {
        Git {
            #[schemars(transform = field::immutable)]
            url: String,
            #[schemars(transform = field::rule("self > 0"))]
            depth: Option<u8>,
        },
        #[schemars(transform = field::rule("self.min <= self.max"))]
        Range { min: u8, max: u8 },
    }

    #[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
    #[schemars(transform = field::exactly_one_of(["a", "b"]))]
    struct Either {
        a: Option<String>,
        b: Option<String>,
    }

    #[derive(crdgen_core::SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
    #[kube(group = "example.com", version = "v1", kind = "Widget")]
    struct WidgetSpec {
        #[schemars(transform = field::immutable)]
        class: Option<String>,
        #[serde(default)]
        #[schemars(transform = field::immutable)]
        zone: String,
        #[schemars(transform = field::immutable)]
        anything: Option<Value>,
        source: Source,
        either: Option<Either>,
        pair: (u8, String),
        by_port: BTreeMap<u16, String>,
        address: std::net::IpAddr,
        limits: BTreeMap<String, k8s_openapi::apimachinery::pkg::api::resource::Quantity>,
    }

    let crd = serde_json::to_value(<Widget as kube::CustomResourceExt>::crd()).unwrap();
    let found: Vec<_> = findings(&crd).into_iter().map(|finding| finding.message).collect();
    assert!(found.is_empty(), "{found:#?}\n{crd}");
}
