//! Random schemas and changes to them, judged by the model of the server.

use crdgen_core::crd::{KubeVersion, Schema};
use crdgen_core::server::Validator;
use fastrand::Rng;
use serde_json::{Value, json};

use super::{diff, rules};
use crate::finding::Level;

const NAMES: [&str; 3] = ["a", "b", "c"];

fn pick(rng: &mut Rng, choices: Value) -> Value {
    rng.choice(choices.as_array().unwrap()).unwrap().clone()
}

fn value(rng: &mut Rng, schema: &Value, depth: usize) -> Value {
    let kinds = ["string", "integer", "number", "object", "array"];
    match schema["type"].as_str().unwrap_or(kinds[rng.usize(..if depth < 3 { 5 } else { 3 })]) {
        _ if rng.u8(..8) == 0 => Value::Null,
        "string" => pick(rng, json!(["", "a", "b", "ab", "ba", "abc"])),
        "integer" => rng.i8(-1..5).into(),
        "number" => pick(rng, json!([-1, 0, 0.5, 1, 1.0, 1.5, 2, 2.0, 2.5, 3, 4])),
        "array" => (0..rng.u8(..4)).map(|_| value(rng, &schema["items"], depth + 1)).collect(),
        _ => {
            let names: Vec<&str> = NAMES.into_iter().filter(|_| rng.bool()).collect();
            let of = |name: &str| schema["properties"].get(name).unwrap_or(&schema["additionalProperties"]);
            names.into_iter().map(|name| (name, value(rng, of(name), depth + 1))).collect()
        }
    }
}

/// Adds one check to `schema`.
fn constrain(rng: &mut Rng, schema: &mut Value, depth: usize) {
    let branch = |rng: &mut Rng| {
        let mut branch = json!({});
        for _ in 0..rng.u8(1..3) {
            let inner = match rng.u8(..4) {
                0 => &mut branch["properties"][NAMES[rng.usize(..3)]],
                1 => &mut branch["items"],
                _ => &mut branch,
            };
            constrain(rng, inner, depth + 1);
        }
        branch
    };
    let counts = ["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"];
    let (keyword, argument) = match rng.u8(..if depth < 2 { 12 } else { 7 }) {
        0 => (["minimum", "maximum"][rng.usize(..2)], pick(rng, json!([0, 1, 1.5, 2, 3]))),
        1 => ("multipleOf", pick(rng, json!([0.5, 1, 2, 4]))),
        2 | 3 => (counts[rng.usize(..6)], rng.u8(..3).into()),
        4 => ("pattern", pick(rng, json!(["a", "^a", "b$", "^[ab]*$", "^.?$"]))),
        5 => ("enum", pick(rng, json!([["a"], ["a", "b"], ["ab", "", null]]))),
        6 | 7 => ("required", json!([NAMES[rng.usize(..3)]])),
        8 => ("not", branch(rng)),
        _ => (["allOf", "anyOf", "oneOf"][rng.usize(..3)], json!([branch(rng), branch(rng)])),
    };
    schema[keyword] = argument;
}

fn schema(rng: &mut Rng, depth: usize) -> Value {
    let mut schema = match rng.u8(..if depth < 2 { 9 } else { 4 }) {
        0..3 => json!({"type": pick(rng, json!(["string", "integer", "number"]))}),
        3 => json!({"x-kubernetes-preserve-unknown-fields": true}),
        4 => json!({"type": "array", "items": schema(rng, depth + 1)}),
        5 => json!({"type": "object", "additionalProperties": schema(rng, depth + 1)}),
        _ => json!({"type": "object", "properties": {"a": schema(rng, depth + 1), "b": schema(rng, depth + 1)}}),
    };
    (0..rng.u8(..3)).for_each(|_| change_here(rng, &mut schema, depth + 2));
    schema
}

fn change_here(rng: &mut Rng, target: &mut Value, depth: usize) {
    let keywords: std::collections::BTreeSet<String> = target.as_object().unwrap().keys().cloned().collect();
    match rng.u8(..12) {
        0 => target["nullable"] = (target["nullable"] != true).into(),
        1 => target["x-kubernetes-preserve-unknown-fields"] = true.into(),
        2 if target["type"] == "integer" => target["default"] = rng.u8(..3).into(),
        3 if target["properties"].is_object() => target["properties"]["c"] = schema(rng, depth + 1),
        4..7 if !keywords.is_empty() => _ = target.as_object_mut().unwrap().remove(rng.choice(&keywords).unwrap()),
        8 if target["properties"].is_object() => target["properties"]["c"] = json!({"type": "integer", "default": 1}),
        7 if depth < 2 => *target = schema(rng, 1),
        _ => constrain(rng, target, 0),
    }
}

fn change(rng: &mut Rng, target: &mut Value) {
    let children = ["/items", "/additionalProperties", "/properties/a", "/properties/b", "/here"];
    match target.pointer_mut(children[rng.usize(..5)]) {
        Some(child) => change(rng, child),
        None => change_here(rng, target, 0),
    }
}

fn holder(field: &Value) -> Value {
    json!({"type": "object", "properties": {"spec": field}})
}

/// What `diff` says of the schema, leaving aside that a random one is seldom structural.
fn is_breaking(old: &Value, new: &Value) -> bool {
    let crd = |field| {
        let version =
            json!({"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": holder(field)}});
        json!({"spec": {"versions": [version]}})
    };
    let changes = diff(&[&crd(old)], &[&crd(new)], KubeVersion::default());
    changes.iter().any(|change| change.level == Level::Error && *change.rule != rules::UPDATE_REFUSED.rule)
}

#[test]
fn what_is_called_compatible_stores_the_same() {
    let (mut compatible, mut tried) = (0, 0);
    for seed in 0..3000 {
        let rng = &mut Rng::with_seed(seed);
        let old = schema(rng, 0);
        let mut new = old.clone();
        (0..rng.u8(1..3)).for_each(|_| change(rng, &mut new));
        if old == new || is_breaking(&old, &new) {
            continue;
        }
        compatible += 1;
        let (before, after) = (holder(&old), holder(&new));
        let [before, after] = [&before, &after].map(|root| Validator::new(Schema::new(root), KubeVersion::default()));
        for request in (0..60).map(|_| json!({"spec": value(rng, &old, 0)})).chain([json!({})]) {
            let has_unknown_fields = !before.prune(&mut request.clone()).is_empty();
            let Some(stored) = before.admit(&request).into_stored().filter(|_| !has_unknown_fields) else { continue };
            tried += 1;
            // What new fields gain by default is pruned again.
            let mut upgraded = after.admit(&request).into_stored();
            upgraded.iter_mut().for_each(|value| _ = before.prune(value));
            assert_eq!(upgraded, Some(stored), "seed {seed}: {request}\n{old}\n{new}");
        }
    }
    assert!(compatible > 800 && tried > 15_000, "only {compatible} compatible changes and {tried} requests");
}

#[test]
fn wrapping_the_checks_of_a_schema_in_a_union_is_proved_compatible() {
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let (mut checks, mut other) = (json!({}), json!({}));
        constrain(rng, &mut checks, 1);
        constrain(rng, &mut other, 1);
        let with = |keyword: &str, parts: Value| json!({"x-kubernetes-preserve-unknown-fields": true, keyword: parts});
        let (old, new) = (with("allOf", json!([checks])), with("anyOf", json!([other, checks])));
        assert!(!is_breaking(&old, &new), "seed {seed}:\n{old}\n{new}");
    }
}

#[test]
fn a_variant_can_be_added_to_a_large_union() {
    let union = |count: usize| {
        let names: Vec<String> = (0..count).map(|index| format!("v{index}")).collect();
        let mut properties: Value = names.iter().map(|name| (name, json!({"type": "string"}))).collect();
        properties["tag"] = json!({"type": "string", "enum": names});
        let variant = |name: &String| json!({"properties": {"tag": {"enum": [name]}}, "required": [name]});
        json!({"type": "object", "required": ["tag"], "properties": properties, "oneOf": Value::from_iter(names.iter().map(variant))})
    };
    assert!(!is_breaking(&union(120), &union(121)));
    assert!(is_breaking(&union(121), &union(120)));
}
