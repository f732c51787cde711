//! What particular types get: verdicts, keywords and notes.

use std::collections::BTreeMap;

use crdgen_core::field::{self, rule};
use crdgen_core::{SafeCrd, schema};
use crdgen_engine::finding::Level;
use k8s_openapi::api::core::v1::{Container, PodTemplateSpec, ResourceRequirements};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::subject::{Subject, survives};
use crate::{cases, create, findings, server, stored, whole};

#[test]
fn each_case_takes_its_good_values_and_refuses_the_others() {
    for case in cases::all() {
        assert_eq!(findings(&case.subject, Level::Error), [""; 0], "{}", case.name);
        let crd = case.subject.crd("things");
        let (plain, applying) = (server(&crd), server(&crd).applying());
        for good in &case.good {
            let stored = create(&plain, good);
            assert!(
                stored.as_ref().is_ok_and(|stored| survives(good, stored)),
                "{}: {good} gave {stored:?}",
                case.name
            );
        }
        for bad in case.refused.iter().chain(&case.ruled_out) {
            assert!(create(&plain, bad).is_err(), "{}: took {bad}", case.name);
            assert!(create(&applying, bad).is_err(), "{}: applied {bad}", case.name);
        }
        assert!(case.subject.notes.iter().all(|note| !note.declared), "{}: {:?}", case.name, case.subject.notes);
    }
}

#[test]
fn each_case_allows_its_updates_and_refuses_the_others() {
    for case in cases::all() {
        let crd = case.subject.crd("things");
        let plain = server(&crd);
        for (updates, is_allowed) in [(&case.updates, true), (&case.refused_updates, false)] {
            for (old, new) in updates {
                assert!(create(&plain, old).is_ok() && create(&plain, new).is_ok(), "{old} or {new}");
                let stored = stored(plain.update(&whole(old), &whole(new)));
                assert_eq!(stored.is_ok(), is_allowed, "{}: {old} to {new} gave {stored:?}", case.name);
            }
        }
    }
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
struct Logging {
    json: bool,
    file: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct User {
    name: String,
    roles: Option<Vec<String>>,
}

#[test]
fn ordinary_types_draw_no_warning_and_no_note() {
    #[derive(Deserialize, JsonSchema)]
    struct Ordinary {
        template: PodTemplateSpec,
        #[serde(default)]
        sidecars: Vec<Container>,
        resources: Option<ResourceRequirements>,
        users: BTreeMap<String, User>,
        values: BTreeMap<String, Value>,
        #[serde(default)]
        logging: Logging,
        upstream: (String, u16),
        conditions: Vec<Condition>,
    }
    let mut subject = Subject::of::<Ordinary>();
    crdgen_core::crd::walk_mut(&mut subject.schema, &Default::default(), &mut |schema, _| {
        drop(schema.remove("description"))
    });
    assert_eq!(findings(&subject, Level::Warning), [""; 0]);
    assert_eq!(subject.notes, []);
    assert_eq!(subject.own()["properties"]["conditions"]["x-kubernetes-list-map-keys"], json!(["type"]));
    crdgen_core::crd::walk_mut(&mut subject.schema, &Default::default(), &mut |schema, path| {
        let is_branch =
            ["allOf", "anyOf", "oneOf", "not"].iter().any(|junctor| path.to_string().contains(&format!(".{junctor}")));
        assert!(
            is_branch || schema.contains_key("type") || schema.contains_key("x-kubernetes-int-or-string"),
            "{path}"
        );
    });
}

#[test]
fn an_optional_enum_is_plain_unless_serde_writes_null() {
    #[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
    enum Pull {
        Always,
        Never,
    }
    #[derive(SafeCrd, Clone, Debug, Deserialize, Serialize, JsonSchema)]
    #[kube(group = "example.com", version = "v1", kind = "Image")]
    struct ImageSpec {
        #[serde(skip_serializing_if = "Option::is_none")]
        skipped: Option<Pull>,
        written: Option<Pull>,
    }
    let expected = json!({
        "skipped": {"type": "string", "enum": ["Always", "Never"]},
        "written": {"type": "string", "nullable": true, "anyOf": [{"enum": ["Always", "Never"]}], "description": "One of `Always`, `Never`."},
    });
    assert_eq!(schemars::schema_for!(Image).as_value()["properties"]["spec"]["properties"], expected);
}

#[test]
fn a_typeless_spec_beside_a_status_refuses_null_by_a_rule() {
    #[derive(JsonSchema)]
    enum Spec {
        Off,
        On { level: u8 },
    }
    #[derive(JsonSchema)]
    struct Resource {
        spec: Spec,
        status: Option<User>,
    }
    let root = schema::of::<Resource>().schema;
    assert_eq!((root.get("not"), &root["x-kubernetes-validations"][0]["rule"]), (None, &json!("has(dyn(self).spec)")));
}

#[test]
fn the_newest_markers_are_known() {
    let pod = schema::of::<PodTemplateSpec>().schema["properties"]["spec"]["properties"].take();
    assert_eq!(pod["evictionResponders"]["x-kubernetes-list-map-keys"], json!(["name"]));
}

#[test]
fn a_tagged_enum_has_the_documented_spelling() {
    /// How to update.
    #[derive(JsonSchema)]
    #[serde(tag = "type")]
    enum Strategy {
        /// # Stop first
        ///
        /// Then start.
        Recreate,
        Rolling {
            surge: String,
            pause: Option<bool>,
        },
    }
    let expected = json!({
        "type": "object",
        "description": "How to update.\n\n- `Recreate`: Stop first\n\n  Then start.",
        "required": ["type"],
        "properties": {
            "type": {"type": "string", "enum": ["Recreate", "Rolling"]},
            "surge": {"type": "string"},
            "pause": {"type": "boolean", "nullable": true},
        },
        "allOf": [{"anyOf": [
            {"required": ["surge"]},
            {"not": {"required": ["type"], "properties": {"type": {"enum": ["Rolling"]}}}},
        ]}],
    });
    assert_eq!(schema::of::<Strategy>().schema, expected);
}

/// Each note's field, and whether it is about something declared.
fn notes<T: JsonSchema>() -> Vec<(String, bool)> {
    schema::of::<T>().notes.iter().map(|note| (note.path.field().to_string(), note.declared)).collect()
}

#[test]
fn looseness_has_a_note_in_its_place() {
    #[derive(JsonSchema)]
    struct Loose {
        pair: (String, f64),
        next: Option<Box<Loose>>,
    }
    let expected = ["next.next.next.next", "next.next.next.pair", "next.next.pair", "next.pair", "pair"];
    assert_eq!(notes::<Loose>(), expected.map(|field| (field.to_owned(), false)));
    assert_eq!(notes::<Vec<BTreeMap<u8, String>>>(), [("[*]".to_owned(), false)]);
}

#[test]
fn an_option_that_can_have_no_effect_is_reported() {
    #[derive(JsonSchema)]
    enum Retention {
        Forever,
        Days(#[schemars(transform = rule("self > 0"))] u8),
    }
    #[derive(JsonSchema)]
    #[schemars(transform = field::exactly_one_of(["retention", "usres"]))]
    struct Mistakes {
        retention: Retention,
        #[schemars(transform = field::keyed(["id"]))]
        users: Vec<User>,
        #[schemars(transform = field::set)]
        zone: String,
    }
    assert_eq!(notes::<Mistakes>(), ["", "retention.Days", "users", "zone"].map(|field| (field.to_owned(), true)));
}

#[test]
fn a_rule_that_cannot_run_is_reported() {
    #[derive(JsonSchema)]
    enum Retention {
        Forever,
        Days(u8),
    }
    #[derive(JsonSchema)]
    #[schemars(transform = rule("has(self.retention) && self.retention.Days > 0"))]
    struct LooksInside {
        retention: Option<Retention>,
    }
    #[derive(JsonSchema)]
    #[schemars(transform = rule("self.size() > 0"))]
    struct Word(String);
    #[derive(JsonSchema)]
    struct Flattened {
        user: User,
        #[serde(flatten)]
        rest: BTreeMap<String, Word>,
    }
    #[derive(JsonSchema)]
    struct Typeless(#[schemars(transform = field::typeless)] Vec<Word>);
    assert_eq!(notes::<LooksInside>(), [(String::new(), true)]);
    assert!(notes::<Flattened>().contains(&(String::new(), true)));
    assert_eq!(notes::<Typeless>(), [("[*]".to_owned(), true)]);
}

#[test]
fn rules_survive_the_flattening_of_two_structs() {
    #[derive(JsonSchema)]
    #[schemars(transform = rule("self.a"))]
    struct First {
        a: bool,
    }
    #[derive(JsonSchema)]
    #[schemars(transform = rule("self.b"))]
    struct Second {
        b: bool,
    }
    #[derive(JsonSchema)]
    struct Both {
        #[serde(flatten)]
        first: First,
        #[serde(flatten)]
        second: Second,
    }
    assert_eq!(
        schema::of::<Both>().schema["x-kubernetes-validations"],
        json!([{"rule": "self.a"}, {"rule": "self.b"}])
    );
}

fn converted(handwritten: Value) -> Value {
    schema::structural(&mut schema::generator(), handwritten.try_into().unwrap()).schema
}

#[test]
fn a_handwritten_schema_is_kept_where_the_server_takes_it() {
    let one_of = json!({
        "type": "object",
        "nullable": true,
        "properties": {"a": {"type": "string", "pattern": "^a"}, "b": {"type": "integer"}},
        "oneOf": [{"required": ["a"]}, {"required": ["b"], "properties": {"b": {"minimum": 1}}}],
        "x-kubernetes-map-type": "atomic",
    });
    for kept in [one_of, json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true})] {
        assert_eq!(converted(kept.clone()), kept);
    }
    let untyped = json!({"properties": {"a": {"type": "string"}}});
    assert_eq!(converted(untyped), json!({"type": "object", "properties": {"a": {"type": "string"}}}));
    let port = json!({"x-kubernetes-int-or-string": true});
    assert_eq!(converted(json!({"type": "string", "format": "int-or-string"})), port);
    assert_eq!(
        converted(json!({"x-kubernetes-int-or-string": true, "anyOf": [{"type": "integer"}, {"type": "string"}]})),
        port
    );
    assert_eq!(
        converted(json!({"type": "integer", "exclusiveMinimum": 0, "maximum": 9.5, "examples": [1], "readOnly": true})),
        json!({"type": "integer", "minimum": 0, "exclusiveMinimum": true, "maximum": 9, "example": 1})
    );
}

#[test]
fn a_whole_document_from_schema_with_brings_its_definitions() {
    fn users(_: &mut SchemaGenerator) -> Schema {
        schemars::schema_for!(Vec<User>)
    }
    #[derive(JsonSchema)]
    struct Team(#[schemars(schema_with = "users")] ());
    assert_eq!(schema::of::<Team>().schema["items"], schema::of::<User>().schema);
}

#[test]
fn origins_say_where_each_type_went() {
    let origins = schema::of::<Vec<Condition>>().origins;
    let origins: Vec<_> =
        origins.iter().map(|one| (one.path.to_string(), one.type_name.rsplit('.').next(), one.builtin)).collect();
    let time = "items.properties[lastTransitionTime]".to_owned();
    assert_eq!(origins, [("items".to_owned(), Some("Condition"), true), (time, Some("Time"), true)]);
}
