//! The fields that serde writes and does not read, such as one with `skip_deserializing`.
//!
//! They are in the schema for serializing only. Left out, the server would prune them or refuse the whole object.

use serde_json::{Map, Value};

/// Adds to the schemas for reading what the same types' schemas for writing have.
pub fn add_definitions(read: &mut Map<String, Value>, written: &Map<String, Value>) {
    for (name, definition) in written {
        add(read.entry(name).or_insert_with(|| definition.clone()), definition);
    }
}

/// Adds to `read`, as optional, each field that only `written` has, in it or in the schemas inside it.
pub fn add(read: &mut Value, written: &Value) {
    // serde would fail on such a field, and it is better pruned.
    let is_closed = read["additionalProperties"] == false || read["unevaluatedProperties"] == false;
    let Some(keywords) = read.as_object_mut() else { return };
    if let Some(fields) = written["properties"].as_object().filter(|_| keywords.get("type") == written.get("type"))
        && let Value::Object(own) = keywords.entry("properties").or_insert(Map::new().into())
    {
        for (name, field) in fields {
            match own.get_mut(name) {
                Some(own) => add(own, field),
                None => own.extend((!is_closed).then(|| (name.clone(), field.clone()))),
            }
        }
    }
    for keyword in ["additionalProperties", "items", "prefixItems", "allOf", "anyOf", "oneOf"] {
        match (keywords.get_mut(keyword), &written[keyword]) {
            (Some(Value::Array(own)), Value::Array(branches)) if own.len() == branches.len() => {
                own.iter_mut().zip(branches).for_each(|(own, branch)| add(own, branch));
            }
            (Some(own), inner) => add(own, inner),
            (None, _) => {}
        }
    }
}
