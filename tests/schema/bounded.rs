//! Schemas that would explode if they were inlined, and schemas that make no sense.

use crdgen_core::schema;
use crdgen_engine::finding::Level;
use fastrand::Rng;
use serde_json::{Map, Value, json};

use crate::findings;
use crate::subject::Subject;

fn reference(index: usize) -> Value {
    json!({"$ref": format!("#/$defs/T{index}")})
}

fn object(fields: impl IntoIterator<Item = Value>) -> Value {
    let fields: Map<String, Value> =
        fields.into_iter().enumerate().map(|(n, field)| (format!("f{n}"), field)).collect();
    json!({"type": "object", "properties": fields})
}

/// A resource whose spec is the first of `count` types.
fn subject(count: usize, define: impl FnMut(usize) -> Value) -> Subject {
    let mut generator = schema::generator();
    generator.definitions_mut().extend((0..count).map(|index| format!("T{index}")).zip((0..count).map(define)));
    let raw = json!({"type": "object", "properties": {"spec": reference(0)}});
    let schema::Structural { schema, notes, .. } = schema::structural(&mut generator, raw.clone().try_into().unwrap());
    Subject { raw, schema, notes }
}

/// No error also means that it fits a client-side apply and Terraform's 50 levels.
#[track_caller]
fn assert_cut(subject: &Subject) {
    assert_eq!(findings(subject, Level::Error), [""; 0]);
    assert!(!subject.notes.is_empty());
}

#[test]
fn wide_recursion_is_cut() {
    assert_cut(&subject(1, |_| object(vec![reference(0); 40])));
    assert_cut(&subject(12, |_| object((0..12).map(reference))));
}

#[test]
fn types_that_double_at_each_level_are_cut() {
    let last = json!({"type": "string"});
    assert_cut(&subject(40, |n| if n < 39 { object([reference(n + 1), reference(n + 1)]) } else { last.clone() }));
    let either = |n: usize| json!({"anyOf": [reference(n + 1), {"type": "array", "items": reference(n + 1)}]});
    assert_cut(&subject(40, |n| if n < 39 { either(n) } else { last.clone() }));
}

#[test]
fn a_long_chain_stops_where_terraform_does() {
    assert_cut(&subject(5000, |n| object([reference(n + 1)])));
    assert_cut(&subject(5000, |n| json!({"type": "array", "items": reference(n + 1)})));
    assert_cut(&subject(5000, |n| reference(n + 1)));
}

#[test]
fn flattened_enums_add_up() {
    let variant =
        |name: String| json!({"type": "object", "required": [name], "properties": {name: {"type": "string"}}});
    let choice = |n: usize| json!({"oneOf": (0..5).map(|m| variant(format!("v{n}x{m}"))).collect::<Value>()});
    let subject = subject(1, |_| json!({"type": "object", "allOf": (0..100).map(choice).collect::<Value>()}));
    assert_eq!(subject.notes, []);
    assert!(subject.schema.to_string().len() < 40_000);
}

#[test]
fn many_tuples_and_keyed_maps_share_the_cost_budget() {
    let pair = json!({"type": "array", "prefixItems": [{"type": "string"}, {"type": "integer"}], "minItems": 2, "maxItems": 2});
    let keyed =
        json!({"type": "object", "patternProperties": {r"^\d+$": {"type": "integer"}}, "additionalProperties": false});
    for bound in [Value::Null, json!(1), json!(1000), json!(3_000_000), json!(u64::from(u32::MAX))] {
        let list = |items: &Value| json!({"type": "array", "items": items, "maxItems": bound});
        let fields = [list(&pair), list(&list(&pair)), keyed.clone(), list(&keyed)];
        let subject = subject(1, |_| object(fields.iter().cycle().take(120).cloned()));
        assert!(subject.schema.to_string().contains("x-kubernetes-validations"));
        assert_eq!(findings(&subject, Level::Error), [""; 0], "{bound}");
    }
}

fn nonsense(random: &mut Rng, depth: usize) -> Value {
    let keywords: Vec<&str> = "type type type properties properties items prefixItems additionalProperties required oneOf anyOf \
        allOf not if then enum const default minimum maxItems format pattern patternProperties nullable uniqueItems $ref \
        x-kubernetes-list-type x-kubernetes-list-map-keys x-kubernetes-validations x-kubernetes-embedded-resource \
        x-kubernetes-int-or-string x-kubernetes-preserve-unknown-fields a rule"
        .split_whitespace()
        .collect();
    let atoms = json!([
        "object",
        "array",
        "string",
        "integer",
        "map",
        "set",
        "a",
        "#",
        "#/$defs/T0",
        true,
        false,
        null,
        -1,
        2,
        1e300,
        []
    ]);
    match random.u8(..if depth == 0 { 1 } else { 4 }) {
        0 => atoms[random.usize(..16)].clone(),
        1 => (0..random.usize(..3)).map(|_| nonsense(random, depth - 1)).collect(),
        _ => (0..random.usize(..6))
            .map(|_| (keywords[random.usize(..keywords.len())], nonsense(random, depth - 1)))
            .collect(),
    }
}

#[test]
fn nonsense_still_gives_a_schema() {
    for seed in 0..1500 {
        let subject = subject(1, |_| nonsense(&mut Rng::with_seed(seed), 4));
        assert!(subject.schema["properties"]["spec"].is_object(), "seed {seed}");
    }
}
