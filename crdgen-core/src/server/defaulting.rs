//! Filling in defaults.

use serde_json::Value;

use crate::crd::size::json_bytes;
use crate::crd::{REQUEST_BYTES, member_schema};

/// Fills in defaults as the server does before it validates. A null where the schema is not nullable counts as absent:
/// it takes the default, or is dropped from its object.
///
/// Defaults inside defaulted lists multiply, so it stops once it has added more than a request may hold.
pub fn apply_defaults(schema: &Value, value: &mut Value) {
    fill(schema, value, &mut 0);
}

fn fill(schema: &Value, value: &mut Value, added: &mut usize) {
    if !schema.is_object() || *added > REQUEST_BYTES {
        return;
    }
    if value.is_null() && schema["nullable"] != true {
        *value = default_of(schema, added);
    }
    match value {
        Value::Object(members) => {
            for (name, property) in schema["properties"].as_object().into_iter().flatten() {
                if !property["default"].is_null() {
                    members.entry(name).or_insert_with(|| default_of(property, added));
                }
            }
            members.retain(|name, member| {
                let Some(declared) = member_schema(schema, name).filter(|declared| declared.is_object()) else {
                    return true;
                };
                fill(declared, member, added);
                !member.is_null() || declared["nullable"] == true
            });
        }
        Value::Array(items) => items.iter_mut().for_each(|item| fill(&schema["items"], item, added)),
        _ => {}
    }
}

fn default_of(schema: &Value, added: &mut usize) -> Value {
    *added += json_bytes(&schema["default"]);
    schema["default"].clone()
}
