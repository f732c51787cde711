//! Filling in defaults.

use serde_json::Value;

use super::member_schema;

/// Fills in defaults as the server does before it validates. A null where the schema is not nullable counts as absent:
/// it takes the default, or is dropped from its object.
pub fn apply_defaults(schema: &Value, value: &mut Value) {
    if !schema.is_object() {
        return;
    }
    if value.is_null() && schema["nullable"] != true {
        *value = schema["default"].clone();
    }
    match value {
        Value::Object(members) => {
            for (name, property) in schema["properties"].as_object().into_iter().flatten() {
                if !property["default"].is_null() {
                    members.entry(name).or_insert_with(|| property["default"].clone());
                }
            }
            members.retain(|name, member| {
                let Some(declared) = member_schema(schema, name).filter(|declared| declared.is_object()) else {
                    return true;
                };
                apply_defaults(declared, member);
                !member.is_null() || declared["nullable"] == true
            });
        }
        Value::Array(items) => items.iter_mut().for_each(|item| apply_defaults(&schema["items"], item)),
        _ => {}
    }
}
