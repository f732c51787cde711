//! How server-side apply merges a list or an object, and which items a list refuses as duplicates.

use std::collections::BTreeSet;

use crdgen_core::crd::{Child, LIST_TYPE, ListType, MAP_TYPE, MapType, Schema};
use crdgen_core::server::Cause;

use super::comparison::{Comparison, is_from};
use super::fields::Pair;
use super::rules::MERGE_CHANGED;
use super::wording::and_list;
use crate::proof::{Formula, JsonKinds};

#[derive(PartialEq)]
enum ListMerge<'a> {
    Atomic,
    Set,
    Keyed(BTreeSet<&'a str>),
}

impl<'a> ListMerge<'a> {
    fn of(schema: Schema<'a>) -> Self {
        match schema.list_type() {
            ListType::Atomic => ListMerge::Atomic,
            ListType::Set => ListMerge::Set,
            ListType::Map => ListMerge::Keyed(schema.list_keys().collect()),
        }
    }

    /// Whether it may find duplicates in a list in which `old` found none.
    fn is_stricter_than(&self, old: &Self) -> bool {
        match (old, self) {
            (_, ListMerge::Atomic) | (ListMerge::Set | ListMerge::Keyed(_), ListMerge::Set) => false,
            (ListMerge::Keyed(old), ListMerge::Keyed(new)) => !new.is_superset(old),
            _ => true,
        }
    }

    fn words(&self) -> String {
        match self {
            ListMerge::Atomic => "an atomic list".to_owned(),
            ListMerge::Set => "a set".to_owned(),
            ListMerge::Keyed(keys) => {
                format!("a list keyed by {}", and_list(keys.iter().map(|key| format!("`{key}`"))))
            }
        }
    }
}

/// Whether both schemas replace `parent` whole, rather than merging its `child`.
pub fn is_atomic(parent: &Pair<'_>, child: Child<'_>) -> bool {
    [parent.old.schema, parent.new.schema].into_iter().all(|schema| match child {
        Child::Item => !matches!(ListMerge::of(schema), ListMerge::Keyed(_)),
        _ => schema.map_type() == MapType::Atomic,
    })
}

pub fn compare<'a>(comparison: &mut Comparison<'a, '_>, pair: &Pair<'a>) {
    let (before, after) = (ListMerge::of(pair.old.schema), ListMerge::of(pair.new.schema));
    if before != after && comparison.may_be(JsonKinds::ARRAY) {
        let mut harms = Vec::new();
        let mut example = None;
        if after.is_stricter_than(&before)
            && let Some(sketch) = comparison.refute(|question, place| {
                // A search makes the items equal by giving each its plainest value.
                question.two_items(place);
                Formula::at_most_items(place, 1)
            })
        {
            harms.push("repeated items are refused".to_owned());
            example =
                comparison.now_refused(&sketch, |it| it.cause == Cause::Duplicate && is_from(it, &pair.written_at));
        }
        if !pair.in_atomic {
            let harm = match after {
                ListMerge::Atomic => "managers that shared it conflict",
                _ => "server-side apply adds items where it replaced them",
            };
            harms.push(harm.to_owned());
        }
        let (path, what) = (pair.path.child(LIST_TYPE), format!("was {} and is now {}", before.words(), after.words()));
        if harms.is_empty() {
            comparison.changes.compatible(&path, what);
        } else {
            comparison.changes.add(&MERGE_CHANGED, &path, format!("{what}, so {}", and_list(harms))).example = example;
        }
    }

    let [before, after] = [pair.old, pair.new].map(|slot| slot.schema.map_type() == MapType::Atomic);
    if before != after && !pair.in_atomic && comparison.may_be(JsonKinds::OBJECT) {
        let effect = match after {
            true => "is now atomic, so managers that shared its fields conflict",
            false => "is no longer atomic, so server-side apply merges it where it replaced it",
        };
        comparison.changes.add(&MERGE_CHANGED, &pair.path.child(MAP_TYPE), effect);
    }
}
