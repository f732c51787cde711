//! The uniqueness that `set` and `map` lists promise.

use std::collections::HashSet;

use serde_json::Value;

use super::compiled::CompiledSchema;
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
    let mut seen: HashSet<Vec<Option<&Value>>> = HashSet::with_capacity(items.len());
    for (index, item) in items.iter().enumerate() {
        let identity =
            if is_keyed { list.list_keys.iter().map(|key| item.get(key)).collect() } else { vec![Some(item)] };
        if !seen.insert(identity) {
            let message = if is_keyed {
                format!("must not repeat the `{}` of an earlier item", list.list_keys.join("` and `"))
            } else {
                "must not repeat an earlier item".to_owned()
            };
            found.add(Violation::new(at.index(index).path(), Cause::Duplicate, message).by(&list.path));
        }
    }
}
