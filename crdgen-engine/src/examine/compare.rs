//! How one resource falls short of another. What the server adds does not count, and neither does `metadata`.

use crdgen_core::crd::FieldPath;
use serde_json::Value;

use crate::sample::edit;

/// The fields of `sent` that `stored` lacks or has another value for. A null that was dropped is among them.
pub(super) fn missing(sent: &Value, stored: &Value) -> Vec<FieldPath> {
    let mut fields = Vec::new();
    visit(sent, Some(stored), &FieldPath::root(), &mut fields);
    fields
}

/// The fields at which a type writes `read` where it wrote `meant`. A null means the same as no value.
pub(super) fn changed(meant: &Value, read: &Value) -> Vec<FieldPath> {
    let mut fields = missing(meant, read);
    fields.retain(|field| field.find(meant) != Some(&Value::Null) || field.find(read).is_some());
    fields
}

/// Whether there is a null anywhere in `value`.
pub(super) fn holds_null(value: &Value) -> bool {
    match value {
        Value::Array(items) => items.iter().any(holds_null),
        Value::Object(members) => members.values().any(holds_null),
        scalar => scalar.is_null(),
    }
}

/// Whether the two are the same, with 2.0 the same as 2.
pub(super) fn is_same(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Number(one), Value::Number(other)) if one.is_f64() || other.is_f64() => one.as_f64() == other.as_f64(),
        _ => one == other,
    }
}

fn visit(before: &Value, after: Option<&Value>, field: &FieldPath, fields: &mut Vec<FieldPath>) {
    match (before, after) {
        (_, Some(after)) if is_same(before, after) => {}
        (Value::Object(before), Some(Value::Object(after))) => {
            for (name, member) in before {
                let inside = field.field(name);
                if !(field.is_root() && edit::is_identity(&inside)) {
                    visit(member, after.get(name), &inside, fields);
                }
            }
        }
        (Value::Array(before), Some(Value::Array(after))) if before.len() == after.len() => {
            // A hash set has no order.
            if !before.iter().all(|item| after.contains(item)) {
                for (index, item) in before.iter().enumerate() {
                    visit(item, after.get(index), &field.index(index), fields);
                }
            }
        }
        _ => fields.push(field.clone()),
    }
}
