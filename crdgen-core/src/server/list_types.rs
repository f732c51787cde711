//! The uniqueness that `set` and `map` lists promise.

use std::collections::HashSet;

use serde_json::Value;

use super::Violation;
use crate::crd::Located;
use crate::crd::{LIST_KEYS, LIST_TYPE, member_schema, strings};

/// The items, anywhere in `value`, that repeat an earlier item of a set or an earlier key of a keyed list.
pub fn duplicate_items(schema: &Value, value: &Located<'_>) -> Vec<Violation> {
    let mut found = Vec::new();
    let mut seen = HashSet::new();
    for item in value.items() {
        let identity: Option<Vec<Option<&Value>>> = match schema[LIST_TYPE].as_str() {
            Some("set") => Some(vec![Some(item.value)]),
            Some("map") => Some(strings(&schema[LIST_KEYS]).map(|key| item.value.get(key)).collect()),
            _ => None,
        };
        if identity.is_some_and(|identity| !seen.insert(identity)) {
            found.push(Violation::new(&item.path, "must not repeat an earlier item"));
        }
        found.extend(duplicate_items(&schema["items"], &item));
    }
    for (name, member) in value.members() {
        found.extend(member_schema(schema, name).into_iter().flat_map(|declared| duplicate_items(declared, &member)));
    }
    found
}
