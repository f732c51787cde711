//! How server-side apply merges a list or an object, and which items a list refuses as duplicates.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use super::fields::{Pair, Walk};
use super::proof::{Kinds, Verdict};
use super::rules::MERGE_CHANGED;
use super::slot::Key;
use super::wording::and_list;
use crdgen_core::crd::{LIST_KEYS, LIST_TYPE, MAP_TYPE, strings};

#[derive(PartialEq)]
enum List<'a> {
    Atomic,
    Set,
    Keyed(BTreeSet<&'a str>),
}

impl<'a> List<'a> {
    fn of(schema: &'a Value) -> Self {
        match schema[LIST_TYPE].as_str() {
            Some("set") => List::Set,
            Some("map") => List::Keyed(strings(&schema[LIST_KEYS]).collect()),
            _ => List::Atomic,
        }
    }

    /// Whether it may find duplicates in a list in which `old` found none.
    fn is_stricter_than(&self, old: &Self) -> bool {
        match (old, self) {
            (_, List::Atomic) | (List::Set | List::Keyed(_), List::Set) => false,
            (List::Keyed(old), List::Keyed(new)) => !new.is_superset(old),
            _ => true,
        }
    }

    fn words(&self) -> String {
        match self {
            List::Atomic => "an atomic list".to_owned(),
            List::Set => "a set".to_owned(),
            List::Keyed(keys) => format!("a list keyed by {}", and_list(keys.iter().map(|key| format!("`{key}`")))),
        }
    }
}

/// Whether both schemas replace `parent` whole, rather than merging its child at `key`.
pub fn is_atomic(parent: &Pair<'_>, key: Key<'_>) -> bool {
    [parent.old.schema, parent.new.schema].into_iter().all(|schema| match key {
        Key::Item => !matches!(List::of(schema), List::Keyed(_)),
        _ => schema[MAP_TYPE] == "atomic",
    })
}

pub fn compare(walk: &mut Walk<'_, '_>, pair: &Pair<'_>) {
    let (before, after) = (List::of(pair.old.schema), List::of(pair.new.schema));
    if before != after && walk.may_be(Kinds::ARRAY) {
        let has_no_pair = || {
            walk.prove(|problem, place| problem.keyword(place, &json!({"maxItems": 1}), "maxItems")) == Verdict::Holds
        };
        let duplicates = (after.is_stricter_than(&before) && !has_no_pair()).then_some("repeated items are refused");
        let apply = (!pair.in_atomic).then_some(match after {
            List::Atomic => "managers that shared it conflict",
            _ => "server-side apply adds items where it replaced them",
        });
        let what = format!("was {} and is now {}", before.words(), after.words());
        match and_list(duplicates.into_iter().chain(apply).map(str::to_owned)) {
            harm if harm.is_empty() => walk.changes.compatible(&pair.path.child(LIST_TYPE), what),
            harm => _ = walk.changes.add(&MERGE_CHANGED, &pair.path.child(LIST_TYPE), format!("{what}, so {harm}")),
        }
    }

    let [before, after] = [pair.old, pair.new].map(|slot| slot.schema[MAP_TYPE] == "atomic");
    if before != after && !pair.in_atomic && walk.may_be(Kinds::OBJECT) {
        let effect = match after {
            true => "is now atomic, so managers that shared its fields conflict",
            false => "is no longer atomic, so server-side apply merges it where it replaced it",
        };
        walk.changes.add(&MERGE_CHANGED, &pair.path.child(MAP_TYPE), effect);
    }
}
