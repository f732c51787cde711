//! Dropping the fields that a schema does not declare.

use serde_json::Value;

use crate::crd::SchemaPath;
use crate::crd::{EMBEDDED, PRESERVE, RESOURCE_FIELDS, member_schema};

/// Removes from `value` what the server would not store, and returns where that was, sorted.
pub fn prune(schema: &Value, value: &mut Value) -> Vec<SchemaPath> {
    let mut removed = Vec::new();
    visit(schema, value, &SchemaPath::root(), false, &mut removed);
    removed.sort();
    removed
}

/// Preserving reaches down through lists, but ends at a declared field.
fn visit(schema: &Value, value: &mut Value, path: &SchemaPath, in_preserved_list: bool, removed: &mut Vec<SchemaPath>) {
    let preserves = in_preserved_list || schema[PRESERVE] == true;
    match value {
        Value::Object(members) => members.retain(|name, member| {
            if schema[EMBEDDED] == true && RESOURCE_FIELDS.contains(&name.as_str()) {
                return true;
            }
            let declared = member_schema(schema, name);
            match declared {
                Some(declared) => visit(declared, member, &path.child(name), false, removed),
                None if !preserves => removed.push(path.child(name)),
                None => {}
            }
            preserves || declared.is_some()
        }),
        Value::Array(items) => {
            for (index, item) in items.iter_mut().enumerate() {
                visit(&schema["items"], item, &path.index(index), preserves, removed);
            }
        }
        _ => {}
    }
}
