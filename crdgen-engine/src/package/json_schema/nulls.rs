//! Nulls. The server settles each before it validates, and a JSON Schema sees them as they are written.

use crdgen_core::crd::{Child, Schema, Slot};
use serde_json::{Map, Value, json};

const JUNCTORS: [&str; 4] = ["allOf", "anyOf", "oneOf", "not"];

/// What the server validates where a manifest has a null in `slot`, which is that of `child`. `None` if it drops the
/// member.
pub fn in_place_of_null<'a>(slot: Slot<'a>, child: Child<'_>) -> Option<&'a Value> {
    if slot.keeps_null(child) { Some(&Value::Null) } else { slot.schema.default() }
}

/// Whether a null that reaches validation passes `schema`. Only its type and its `enum` are looked at.
pub fn passes(schema: Schema<'_>) -> bool {
    let has_type = schema.json_type().is_some() || schema.is_int_or_string();
    (schema.is_nullable() || !has_type) && schema.choices().is_empty()
}

/// Makes the schema with these `keywords` take a null.
///
/// The null comes last everywhere, because an editor explains a wrong value by the first branch.
pub fn allow(keywords: &mut Map<String, Value>) {
    match keywords.get_mut("type") {
        Some(Value::Array(types)) => types.push("null".into()),
        Some(only) => *only = json!([only.take(), "null"]),
        None => {}
    }
    if let Some(Value::Array(choices)) = keywords.get_mut("enum") {
        choices.push(Value::Null);
    }
    let mut junctors: Map<String, Value> = JUNCTORS.iter().filter_map(|name| keywords.remove_entry(*name)).collect();
    let mut branches = match junctors.len() {
        0 => return,
        1 if let Some(Value::Array(branches)) = junctors.remove("anyOf") => branches,
        _ => vec![junctors.into()],
    };
    branches.push(json!({"type": "null"}));
    keywords.insert("anyOf".into(), branches.into());
}

/// Makes the schema with these `keywords` refuse a null.
pub fn refuse(keywords: &mut Map<String, Value>) {
    if !keywords.contains_key("type")
        && !keywords.contains_key("enum")
        && let Value::Array(all) = keywords.entry("allOf").or_insert(json!([]))
    {
        all.push(json!({"not": {"type": "null"}}));
    }
}
