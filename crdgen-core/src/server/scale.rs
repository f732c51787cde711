//! The fields behind the scale subresource.

use serde_json::Value;

use super::{Cause, Violation};
use crate::crd::{FieldPath, Scale};
use crate::values::Violations;

/// Checks the wanted number of replicas.
pub(super) fn check_spec(scale: Scale<'_>, resource: &Value, found: &mut Violations) {
    check_count(scale.spec_replicas, resource, found);
}

/// Checks the observed number of replicas, and the selector.
pub(super) fn check_status(scale: Scale<'_>, resource: &Value, found: &mut Violations) {
    check_count(scale.status_replicas, resource, found);
    if let Some(path) = scale.label_selector {
        check(path, resource, Value::is_string, "a string", found);
    }
}

fn check_count(path: &str, resource: &Value, found: &mut Violations) {
    let is_count = |value: &Value| value.as_i64().is_some_and(|count| (0..=i64::from(i32::MAX)).contains(&count));
    check(path, resource, is_count, "an integer from 0 to 2147483647", found);
}

/// The field at `path`, which is written like `.spec.replicas`, may be missing, and so may an object above it.
fn check(path: &str, resource: &Value, fits: fn(&Value) -> bool, wanted: &str, found: &mut Violations) {
    let names = || path.strip_prefix('.').unwrap_or(path).split('.');
    let mut value = Some(resource);
    for name in names() {
        value = match value {
            Some(Value::Object(members)) if !members.contains_key(name) => return,
            Some(Value::Null) => return,
            parent => parent.and_then(|parent| parent.get(name)),
        };
    }
    if !value.is_some_and(fits) {
        let path = names().fold(FieldPath::root(), |path, name| path.field(name));
        found.add(Violation::new(&path, Cause::Scale, format!("must be {wanted}, as the scale subresource reads it")));
    }
}
