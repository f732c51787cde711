//! The JSON schemas, judged by a validator and compared with the model of the server.

use crdgen_core::crd::{Crd, KubeVersion};
use crdgen_core::server::Admission;
use crdgen_engine::package::{PackageKind, Release, build};
use crdgen_tests::widget_crd;
use fastrand::Rng;
use serde_json::{Value, json};

use super::{package, with_widgets};

#[test]
fn the_json_schema_judges_manifests_as_the_server_does() {
    let folder = with_widgets();
    package(&folder, "json-schema", "out").run().ok();
    let schema: Value = serde_json::from_str(&folder.read("out/example.com/widget_v1.json")).unwrap();
    let validator = jsonschema::validator_for(&schema).unwrap();
    let is_valid = |pointer: &str, value: Value| {
        let spec = json!({"size": 1, "store": {"kind": "Memory"}});
        let mut manifest =
            json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a"}, "spec": spec});
        *pointer.split('.').fold(&mut manifest, |object, name| &mut object[name]) = value;
        validator.is_valid(&manifest)
    };
    for (field, good, bad) in [
        ("spec.port", json!([80, "http", null]), json!([1.5, true])),
        ("spec.pull", json!(["Never", null]), json!(["Sometimes"])),
        ("spec.size", json!([1, 9]), json!([0, 10, null])),
        ("spec.extra", json!([{"any": {"thing": 1}}]), json!([1])),
        (
            "spec.store",
            json!([{"kind": "Disk", "path": "/"}]),
            json!([{"kind": "Disk"}, {"kind": "Memory", "typo": 1}]),
        ),
        ("metadata.labels", json!([{"a": "b"}]), json!([])),
        ("kind", json!(["Widget"]), json!(["Gadget"])),
    ] {
        for (values, expected) in [(good, true), (bad, false)] {
            for value in values.as_array().unwrap() {
                assert_eq!(is_valid(field, value.clone()), expected, "{field}: {value}");
            }
        }
    }
}

fn validator(crd: &Value) -> jsonschema::Validator {
    let files =
        build(PackageKind::JsonSchema, std::slice::from_ref(crd), &Release::new("a", "1.0.0").unwrap()).unwrap();
    jsonschema::validator_for(&serde_json::from_slice(&files[0].contents).unwrap()).unwrap()
}

fn widget(field: &str, value: &Value) -> Value {
    json!({"apiVersion": "example.com/v1", "kind": "Widget", "metadata": {"name": "a"}, field: value})
}

/// Compares the two on each of `values`. Unless `is_exact`, the JSON schema may take more than the server does.
fn compare(schema: &Value, values: &[Value], is_exact: bool) {
    let crd = widget_crd("example.com", json!({"a": schema}));
    let (validator, server) = (validator(&crd), Admission::new(Crd::new(&crd), KubeVersion::default()));
    for value in values {
        let resource = widget("spec", &json!({"a": value}));
        let (is_stored, is_valid) = (server.create(&resource).verdict.is_stored(), validator.is_valid(&resource));
        assert!(is_stored == is_valid || (is_valid && !is_exact), "stored: {is_stored}, for {value} at {schema}");
    }
}

fn random_field(rng: &mut Rng) -> Value {
    let mut field = rng
        .choice([
            json!({"type": "string"}),
            json!({"type": "string", "enum": ["x", "y"]}),
            json!({"type": "string", "anyOf": [{"enum": ["x"]}]}),
            json!({"x-kubernetes-int-or-string": true}),
            json!({"x-kubernetes-preserve-unknown-fields": true}),
        ])
        .unwrap();
    if rng.usize(..3) == 0 {
        field["nullable"] = true.into();
    }
    if rng.usize(..3) == 0 {
        field["default"] = "x".into();
    }
    field
}

fn random_check(rng: &mut Rng, depth: usize) -> Value {
    let name = rng.choice(["p", "q"]).unwrap();
    match rng.usize(..if depth == 0 { 4 } else { 8 }) {
        0 => json!({"required": [name]}),
        1 => json!({"properties": {name: {"enum": [rng.choice(["x", "y"])]}}}),
        2 => json!({"required": [name], "properties": {name: {"enum": ["y"]}}}),
        3 => json!({"required": [name], "properties": {name: {"not": {}}}}),
        4 => json!({"not": random_check(rng, depth - 1)}),
        which => {
            let junctor = ["allOf", "anyOf", "oneOf"][which - 5];
            json!({junctor: [random_check(rng, depth - 1), random_check(rng, depth - 1)]})
        }
    }
}

#[test]
fn nulls_and_defaults_come_out_as_on_the_server() {
    let members = [None, Some(json!(null)), Some(json!("x")), Some(json!("y")), Some(json!(1))];
    let object = |p: &Option<Value>, q: &Option<Value>| {
        [("p", p), ("q", q)].into_iter().filter_map(|(name, value)| Some((name, value.clone()?))).collect::<Value>()
    };
    let mut objects: Vec<Value> = members.iter().flat_map(|p| members.iter().map(move |q| object(p, q))).collect();
    objects.push(Value::Null);
    let lists: Vec<Value> = members.iter().map(|item| item.iter().cloned().collect()).collect();
    for seed in 0..200 {
        let rng = &mut Rng::with_seed(seed);
        let mut schema = random_check(rng, 2);
        schema["type"] = "object".into();
        schema["properties"] = json!({"p": random_field(rng), "q": random_field(rng)});
        compare(&schema, &objects, true);
        schema[rng.choice(["minProperties", "maxProperties"]).unwrap()] = 1.into();
        compare(&schema, &objects, false);
        compare(&json!({"type": "object", "additionalProperties": random_field(rng)}), &objects, true);
        compare(&json!({"type": "array", "items": random_field(rng)}), &lists, true);
    }
}

#[test]
fn a_check_that_is_left_out_never_turns_into_a_refusal() {
    let texts = ["1.2.3.4", "::1", "5s", "abc", "123"].map(Value::from);
    for check in [json!({"format": "duration"}), json!({"format": "ipv4"}), json!({"pattern": r"^\pL+$"})] {
        compare(&json!({"type": "string", "not": check}), &texts, false);
        compare(&json!({"type": "string", "oneOf": [check, {"format": "ipv6"}, {"pattern": "^123$"}]}), &texts, false);
    }
    compare(&json!({"type": "number", "multipleOf": 0.1}), &[json!(0.3), json!(1.1)], false);
}

#[test]
fn a_status_is_not_checked_where_the_server_drops_it() {
    let mut crd = widget_crd("example.com", json!({"a": {"type": "string"}}));
    let version = &mut crd["spec"]["versions"][0];
    version["schema"]["openAPIV3Schema"]["properties"]["status"] =
        json!({"type": "object", "required": ["phase"], "properties": {"phase": {"type": "string"}}});
    assert!(!validator(&crd).is_valid(&widget("status", &json!({}))));

    crd["spec"]["versions"][0]["subresources"] = json!({"status": {}});
    assert!(validator(&crd).is_valid(&widget("status", &json!({}))));
    assert!(!validator(&crd).is_valid(&widget("status", &json!({"typo": 1}))));
}
