//! Matching the parts of an updated value with those of the old one, for `oldSelf` and for ratcheting.

use std::collections::HashMap;

use serde_json::Value;

use super::compiled::CompiledSchema;
use crate::crd::{ListType, items};

/// The items of an old list, by their keys. Only the items of a keyed list are correlated.
pub(crate) struct OldItems<'v> {
    keys: &'v [&'v str],
    by_key: Option<HashMap<Vec<&'v Value>, &'v Value>>,
}

impl<'v> OldItems<'v> {
    pub fn new(list: &'v CompiledSchema<'v>, old: Option<&'v Value>) -> Self {
        let keys = &list.list_keys;
        let by_key = old.filter(|_| list.list_type == ListType::Map).map(|old| {
            // Of several items with one key, the first counts.
            items(old).iter().rev().filter_map(|item| Some((key_of(item, keys)?, item))).collect()
        });
        Self { keys, by_key }
    }

    /// The old item that has the key of `item`.
    pub fn get(&self, item: &'v Value) -> Option<&'v Value> {
        self.by_key.as_ref()?.get(&key_of(item, self.keys)?).copied()
    }
}

fn key_of<'v>(item: &'v Value, keys: &[&str]) -> Option<Vec<&'v Value>> {
    let is_scalar = |part: &&Value| part.is_string() || part.is_number() || part.is_boolean();
    keys.iter().map(|key| item.get(key).filter(is_scalar)).collect()
}

/// Whether ratcheting takes `new` for the same as `old`. The order of a keyed list does not count. An object with a
/// member that no schema describes has always changed, unless it is inside a list that has no keys.
pub(crate) fn is_unchanged(schema: &CompiledSchema<'_>, new: &Value, old: &Value) -> bool {
    match (new, old, &schema.items) {
        (Value::Object(new), Value::Object(old), _) => {
            new.len() == old.len()
                && new.iter().all(|(name, member)| {
                    schema
                        .member(name)
                        .zip(old.get(name))
                        .is_some_and(|(schema, old)| is_unchanged(schema, member, old))
                })
        }
        (Value::Array(new_items), Value::Array(old_items), Some(item_schema)) if schema.list_type == ListType::Map => {
            let correlated = OldItems::new(schema, Some(old));
            new_items.len() == old_items.len()
                && new_items
                    .iter()
                    .all(|item| correlated.get(item).is_some_and(|old| is_unchanged(item_schema, item, old)))
        }
        _ => new == old,
    }
}
