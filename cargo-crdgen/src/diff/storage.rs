//! What the storage version's schema does to objects that were written through other versions.
//!
//! Only its pruning and defaults apply to them, never its validation.

use crdgen_core::crd::{Child, SchemaPath, Slot, Version};

use super::change::Changes;
use super::proof::{Filling, JsonKinds, children, stored_child};
use super::rules::STORAGE_CHANGED;

/// Reports what `writers` can send that `after` stores differently from `before`.
pub fn compare(writers: &[Slot<'_>], before: Version<'_>, after: Version<'_>, changes: &mut Changes) {
    report(writers, None, [before, after], difference, changes);
}

/// Reports fields that are already in `store`, and that the version `after` shows while `before` hid them.
pub fn revealed(
    writers: &[Slot<'_>],
    store: Version<'_>,
    before: Version<'_>,
    after: Version<'_>,
    changes: &mut Changes,
) {
    let is_revealed = |place: &WrittenField<'_>| {
        (place.is_stored && place.before.is_none() && place.after.is_some()).then_some(
            "is new in this version but already in stored objects, so its clients read a value that was hidden",
        )
    };
    report(writers, Some(store.slot()), [before, after], is_revealed, changes);
}

/// Records what `judge` says of each place, but for the fields that already have an error.
fn report(
    writers: &[Slot<'_>],
    store: Option<Slot<'_>>,
    [before, after]: [Version<'_>; 2],
    judge: impl Fn(&WrittenField<'_>) -> Option<&'static str>,
    changes: &mut Changes,
) {
    changes.version = Some(after.name().to_owned());
    let broken = changes.broken();
    walk(writers, store, [before.slot(), after.slot()], &after.schema_path(), &mut |place| {
        if let Some(effect) = judge(place)
            && !broken.contains(&(changes.version.clone(), Some(place.path.field().to_string())))
        {
            changes.add(&STORAGE_CHANGED, &place.path, effect);
        }
    });
}

/// A place that some writer keeps, whose parent both schemas keep.
struct WrittenField<'a> {
    key: Child<'a>,
    path: SchemaPath,
    before: Option<Slot<'a>>,
    after: Option<Slot<'a>>,
    is_stored: bool,
    may_be_absent: bool,
    may_be_null: bool,
}

fn difference(place: &WrittenField<'_>) -> Option<&'static str> {
    let key = place.key;
    match (place.before, place.after) {
        (Some(_), None) => Some("is not kept by this version, in which objects are stored, so other versions lose it"),
        (None, Some(_)) => Some("is now kept in storage, so requests to other versions store a value that was dropped"),
        (Some(before), Some(after))
            if place.may_be_absent && Filling::when_left_out(before) != Filling::when_left_out(after) =>
        {
            Some("has another default in storage, so objects that leave it out read differently in other versions")
        }
        (Some(before), Some(after))
            if place.may_be_null && Filling::when_null(before, key) != Filling::when_null(after, key) =>
        {
            Some("treats null differently in storage, so a null sent to another version reads differently")
        }
        _ => None,
    }
}

fn walk<'a>(
    writers: &[Slot<'a>],
    store: Option<Slot<'a>>,
    [before, after]: [Slot<'a>; 2],
    path: &SchemaPath,
    visit: &mut impl FnMut(&WrittenField<'a>),
) {
    if before.is_like(after) {
        return;
    }
    for key in children(&[writers, &[before, after]].concat()) {
        let holder = JsonKinds::holding(key);
        let parents = writers.iter().filter(|writer| JsonKinds::typed(writer.schema).meets(holder));
        let written: Vec<Slot<'a>> = parents.clone().filter_map(|writer| stored_child(*writer, key)).collect();
        if written.is_empty() {
            continue;
        }
        let store = store.and_then(|store| stored_child(store, key));
        let place = WrittenField {
            key,
            path: key.schema_path(path),
            before: stored_child(before, key),
            after: stored_child(after, key),
            is_stored: store.is_some(),
            may_be_absent: matches!(key, Child::Field(name) if parents.clone().any(|writer| !writer.always_has(name))),
            may_be_null: written.iter().any(|child| child.keeps_null(key)),
        };
        visit(&place);
        if let (Some(before), Some(after)) = (place.before, place.after) {
            walk(&written, store, [before, after], &place.path, visit);
        }
    }
}
