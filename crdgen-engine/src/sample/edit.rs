//! Copies of a resource with one field changed, whatever its schema says.

use crdgen_core::crd::{FieldPath, FieldStep};
use serde_json::Value;

/// `resource` with `value` at `field`. It is unchanged if the field's parent is not there.
pub fn with(resource: &Value, field: &FieldPath, value: Value) -> Value {
    let mut resource = resource.clone();
    if let Some(old) = field.find_mut(&mut resource) {
        *old = value;
    } else if let Some(Value::Object(members)) = field.parent().and_then(|parent| parent.find_mut(&mut resource))
        && let Some(name) = field.last().and_then(FieldStep::name)
    {
        members.insert(name.to_owned(), value);
    }
    resource
}

/// `resource` without the member or item at `field`.
pub fn without(resource: &Value, field: &FieldPath) -> Value {
    let mut resource = resource.clone();
    match (field.parent().and_then(|parent| parent.find_mut(&mut resource)), field.last()) {
        (Some(Value::Array(items)), Some(FieldStep::Index(index))) if *index < items.len() => {
            items.remove(*index);
        }
        (Some(Value::Object(members)), Some(step)) => members.retain(|name, _| step.name() != Some(name)),
        _ => {}
    }
    resource
}

/// The members or items of the value at `field`.
pub fn children(resource: &Value, field: &FieldPath) -> Vec<FieldPath> {
    match field.find(resource) {
        Some(Value::Object(members)) => members.keys().map(|name| field.field(name)).collect(),
        Some(Value::Array(items)) => (0..items.len()).map(|index| field.index(index)).collect(),
        _ => Vec::new(),
    }
}

/// Whether `field` is `apiVersion`, `kind` or `metadata`, or lies in them: the part that says which resource it is.
pub fn is_identity(field: &FieldPath) -> bool {
    matches!(field.steps().first().and_then(|step| step.name()), Some("apiVersion" | "kind" | "metadata"))
}
