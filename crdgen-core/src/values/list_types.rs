//! The uniqueness that `set` and `map` lists promise.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::Value;

use super::compiled::CompiledSchema;
use super::numbers::respelled;
use super::verdict::Violations;
use super::{Cause, FieldTrail, Violation};
use crate::crd::ListType;

/// Finds the items, anywhere in `value`, that repeat an earlier item of a set or an earlier key of a keyed list.
pub(crate) fn check(schema: &CompiledSchema<'_>, value: &Value, at: &FieldTrail<'_>, found: &mut Violations) {
    if !schema.holds.unique_items || found.is_full() {
        return;
    }
    match value {
        Value::Array(items) => {
            check_list(schema, items, at, found);
            let Some(item_schema) = &schema.items else { return };
            for (index, item) in items.iter().enumerate() {
                check(item_schema, item, &at.index(index), found);
            }
        }
        Value::Object(members) => {
            for (name, member) in members.iter().filter(|(_, member)| member.is_array() || member.is_object()) {
                match (schema.property(name), &schema.values) {
                    (Some(property), _) => check(property, member, &at.child(name), found),
                    (None, Some(values)) => check(values, member, &at.key(name), found),
                    (None, None) => {}
                }
            }
        }
        _ => {}
    }
}

fn check_list(list: &CompiledSchema<'_>, items: &[Value], at: &FieldTrail<'_>, found: &mut Violations) {
    let is_keyed = list.list_type == ListType::Map;
    if is_keyed && let Some(index) = items.iter().position(|item| !item.is_object() && !item.is_null()) {
        let message = "must be an object, as its list has keys";
        return found.add(Violation::new(at.index(index).path(), Cause::WrongType, message).by(&list.path));
    }
    if list.list_type == ListType::Atomic || items.len() < 2 {
        return;
    }
    let mut seen = HashSet::with_capacity(items.len());
    for (index, item) in items.iter().enumerate() {
        if !seen.insert(identity(list, item)) {
            let message = if is_keyed {
                format!("must not repeat the `{}` of an earlier item", list.list_keys.join("` and `"))
            } else {
                "must not repeat an earlier item".to_owned()
            };
            found.add(Violation::new(at.index(index).path(), Cause::Duplicate, message).by(&list.path));
        }
    }
}

/// What tells `item` from the others in its list. The server compares a lone scalar as it is, so `1` is not `1.0`, and
/// anything else by the JSON that it would write for it.
fn identity<'v>(list: &CompiledSchema<'_>, item: &'v Value) -> Vec<Option<Cow<'v, Value>>> {
    let part = |value: &'v Value| {
        let is_written = value.is_object() || value.is_array() || (value.is_f64() && list.list_keys.len() > 1);
        if is_written { Cow::Owned(respelled(value.clone())) } else { Cow::Borrowed(value) }
    };
    match list.list_type {
        ListType::Map => list.list_keys.iter().map(|key| item.get(key).map(part)).collect(),
        _ => vec![Some(part(item))],
    }
}
