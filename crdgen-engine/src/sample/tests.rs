use crdgen_core::crd::{KubeVersion, Schema, StringFormat};
use serde_json::json;

use super::*;

fn crd(spec: Value) -> Value {
    let status = json!({"type": "object", "required": ["phase"], "properties": {"phase": {"type": "string"}}});
    json!({
        "metadata": {"name": "things.example.com"},
        "spec": {
            "group": "example.com", "scope": "Namespaced", "names": {"kind": "Thing", "plural": "things"},
            "versions": [{
                "name": "v1", "served": true, "storage": true, "subresources": {"status": {}},
                "schema": {"openAPIV3Schema": {"type": "object", "properties": {"spec": spec, "status": status}}},
            }],
        },
    })
}

/// The resource that is found, after checking that the server stores it.
fn found(spec: &Value, demands: &[Demand]) -> Option<Value> {
    let crd = crd(spec.clone());
    let crd = Crd::new(&crd);
    let admission = Admission::new(crd, KubeVersion::default());
    let sampler = Sampler::new(crd, crd.storage_version().unwrap(), &admission);
    sampler.find(demands).inspect(|resource| assert!(sampler.store(resource).is_some(), "{resource}"))
}

fn spec() -> FieldPath {
    FieldPath::root().field("spec")
}

#[test]
fn the_smallest_resource_has_only_what_is_required() {
    let schema = json!({"type": "object", "required": ["port"], "properties": {
        "port": {"type": "integer", "minimum": 1024}, "note": {"type": "string"},
    }});
    let expected = json!({"apiVersion": "example.com/v1", "kind": "Thing", "metadata": {"name": "example"}, "spec": {"port": 1024}});
    assert_eq!(found(&schema, &[]), Some(expected));
    let with_status = found(&schema, &[Demand::present(FieldPath::root().field("status"))]).unwrap();
    assert_eq!(with_status["status"], json!({"phase": "example"}));
    assert_eq!(found(&schema, &[Demand::absent(spec().field("port"))]), None);
}

#[test]
fn a_demand_chooses_the_branch() {
    let schema = json!({
        "type": "object",
        "required": ["type"],
        "properties": {
            "type": {"type": "string", "enum": ["Disk", "S3"]}, "bucket": {"type": "string"},
            "a": {"type": "boolean"}, "b": {"type": "array", "items": {"type": "integer"}},
        },
        "oneOf": [{"required": ["a"]}, {"required": ["b"]}],
        "allOf": [{"anyOf": [{"required": ["bucket"]}, {"not": {"properties": {"type": {"enum": ["S3"]}}}}]}],
    });
    assert_eq!(found(&schema, &[]).unwrap()["spec"], json!({"type": "Disk", "a": false}));
    let demands = [
        Demand::value(spec().field("type"), "S3".into()),
        Demand::present(spec().field("b").push(FieldStep::EveryItem)),
    ];
    assert_eq!(found(&schema, &demands).unwrap()["spec"], json!({"type": "S3", "bucket": "example", "b": [1]}));
}

#[test]
fn common_rules_are_satisfied() {
    let text = json!({"type": "string", "maxLength": 64});
    for rule in [
        "self.min < self.max",
        "self.min >= 10 && self.max > self.min + 5 || self.min == 77",
        "has(self.a) != has(self.b)",
        "has(self.a) && has(self.b) && self.a != self.b",
        "self.name.startsWith('https://')",
        "self.name.matches('^[A-Z]{3}-[0-9]+$')",
        "size(self.name) == 12",
        "duration(self.name) >= duration('1m')",
        "isCIDR(self.name)",
        "has(self.pools) && self.name in self.pools",
        "has(self.tags) && size(self.tags) >= 3",
        "has(self.tags) && self.tags.exists(tag, tag == 'main')",
    ] {
        let schema = json!({
            "type": "object",
            "required": ["min", "max", "name"],
            "properties": {
                "min": {"type": "integer"}, "max": {"type": "integer"}, "name": text, "a": text, "b": text,
                "pools": {"type": "object", "additionalProperties": text},
                "tags": {"type": "array", "maxItems": 8, "items": text, "x-kubernetes-list-type": "set"},
            },
            "x-kubernetes-validations": [{"rule": rule, "fieldPath": ".name"}],
        });
        assert!(found(&schema, &[]).is_some(), "{rule}");
    }
}

#[test]
fn a_map_gets_a_key_that_its_rule_accepts() {
    let schema = json!({
        "type": "object", "maxProperties": 8, "additionalProperties": {"type": "boolean"},
        "x-kubernetes-validations": [{"rule": "self.all(key, key in ['hot', 'cold'])"}],
    });
    let resource = found(&schema, &[Demand::present(spec().push(FieldStep::EveryValue))]).unwrap();
    assert_eq!(resource["spec"], json!({"hot": false}));
}

#[test]
fn the_server_takes_every_text_of_a_format() {
    for format in StringFormat::ALL {
        for text in texts::of_format(*format) {
            assert!(format.admits(text), "{text} as {}", format.name());
        }
    }
}

#[test]
fn a_schema_that_some_value_fits_has_a_candidate() {
    let mut random = fastrand::Rng::with_seed(13);
    for _ in 0..15 {
        let (least, factor, count) = (random.i64(-500..500), random.i64(1..40), random.usize(1..30));
        let piece = ["[a-f]", r"\d", "(x|yz)", r"[^\w]", r"\p{Greek}"][random.usize(..5)];
        for schema in [
            json!({"type": "integer", "minimum": least, "exclusiveMinimum": true, "multipleOf": factor}),
            json!({"type": "number", "minimum": least as f64 + 0.25, "maximum": least as f64 + 0.5}),
            json!({"type": "string", "pattern": format!("^q{piece}+$"), "minLength": count}),
            json!({"type": "array", "minItems": count, "items": {"type": "string", "pattern": format!("^{piece}$")}}),
        ] {
            assert!(!candidates(Schema::new(&schema)).is_empty(), "{schema}");
        }
    }
}

#[test]
fn shrinking_keeps_what_matters() {
    let resource = json!({"kind": "A", "spec": {"a": [1, 2, {"b": 3, "c": 4}], "d": 5}, "status": {}});
    let small = shrink(resource, |resource| resource.to_string().contains(r#""c":4"#));
    assert_eq!(small, json!({"kind": "A", "spec": {"a": [{"c": 4}]}}));
}
