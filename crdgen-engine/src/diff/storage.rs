//! What the storage version's schema does to objects that were written through other versions.
//!
//! Only its pruning and defaults apply to them, never its validation.

use crdgen_core::crd::{Child, SchemaPath, Slot, Version};

use super::change::Changes;
use super::rules::STORAGE_CHANGED;
use super::wording::and_list;
use crate::proof::{Difference, Filling, JsonKinds, children, stored_child, sure_fields, takes_null};

/// What the requests to one version can put into storage.
#[derive(Clone, Copy)]
pub struct Writer<'a> {
    pub version: &'a str,
    pub slot: Slot<'a>,
}

/// A field that some writer keeps, and that the two schemas treat differently.
struct WrittenField<'a, 'f> {
    child: Child<'a>,
    path: SchemaPath,
    difference: &'f Difference<'a>,
    /// The writers that keep it.
    writers: &'f [Writer<'a>],
    /// The versions in which a request may leave it out.
    left_out_in: Vec<&'a str>,
    is_stored: bool,
}

/// Reports what `writers` can send that `after` stores differently from `before`.
pub fn compare(writers: &[Writer<'_>], before: Version<'_>, after: Version<'_>, changes: &mut Changes) {
    report(writers, None, [before, after], stored_differently, changes);
}

/// Reports fields that are already in `store`, and that the version `after` shows while `before` hid them.
pub fn revealed(writers: &[Writer<'_>], store: Version<'_>, [before, after]: [Version<'_>; 2], changes: &mut Changes) {
    let is_revealed = |field: &WrittenField<'_, '_>| {
        if !field.is_stored || field.difference.old.is_some() {
            return None;
        }
        Some("is new in this version but already in stored objects, so its clients read a value that was hidden".into())
    };
    report(writers, Some(store.slot()), [before, after], is_revealed, changes);
}

/// Records what `judge` says of each field, but for those that already have an error.
fn report(
    writers: &[Writer<'_>],
    store: Option<Slot<'_>>,
    [before, after]: [Version<'_>; 2],
    judge: impl Fn(&WrittenField<'_, '_>) -> Option<String>,
    changes: &mut Changes,
) {
    let Some(difference) = Difference::between(Some(before.slot()), Some(after.slot())) else { return };
    changes.version = Some(after.name().to_owned());
    let broken = changes.broken_fields();
    walk(writers, store, &difference, &after.schema_path(), &mut |field| {
        if let Some(effect) = judge(field)
            && !broken.contains(&field.path.field())
        {
            changes.add(&STORAGE_CHANGED, &field.path, effect);
        }
    });
}

fn stored_differently(field: &WrittenField<'_, '_>) -> Option<String> {
    let named = |versions: &mut dyn Iterator<Item = &str>| and_list(versions.map(str::to_owned));
    let writers = named(&mut field.writers.iter().map(|writer| writer.version));
    let (before, after) = match (field.difference.old, field.difference.new) {
        (Some(before), Some(after)) => (before, after),
        (Some(_), None) => {
            return Some(format!(
                "is not kept by this version, in which objects are stored, so requests to {writers} lose it"
            ));
        }
        (None, _) => {
            return Some(format!("is now kept in storage, so requests to {writers} store a value that was dropped"));
        }
    };

    let left_out_in = named(&mut field.left_out_in.iter().copied());
    if !left_out_in.is_empty() && Filling::when_left_out(before) != Filling::when_left_out(after).as_known_to(before) {
        return Some(format!(
            "has another default in storage, so requests to {left_out_in} that leave it out store something else"
        ));
    }
    let sends_null = |writer: &&Writer<'_>| writer.slot.keeps_null(field.child) && takes_null(writer.slot.schema);
    let null_in = named(&mut field.writers.iter().filter(sends_null).map(|writer| writer.version));
    let [was, is] = [before, after].map(|slot| Filling::when_null(slot, field.child));
    if !null_in.is_empty() && was != is.as_known_to(before) {
        return Some(format!(
            "treats null differently in storage, so a null that is sent to {null_in} reads differently"
        ));
    }
    None
}

fn walk<'a>(
    parents: &[Writer<'a>],
    store: Option<Slot<'a>>,
    difference: &Difference<'a>,
    path: &SchemaPath,
    visit: &mut impl FnMut(&WrittenField<'a, '_>),
) {
    let (Some(before), Some(after)) = (difference.old, difference.new) else { return };
    let sure: Vec<_> = parents.iter().map(|parent| sure_fields(parent.slot)).collect();
    let slots: Vec<Slot<'a>> = parents.iter().map(|parent| parent.slot).chain([before, after]).collect();
    for child in children(&slots) {
        let Some(difference) = difference.child(child) else { continue };
        let (mut writers, mut left_out_in) = (Vec::new(), Vec::new());
        for (parent, sure) in parents.iter().zip(&sure) {
            let holds_child = JsonKinds::typed(parent.slot.schema).meets(JsonKinds::holding(child));
            let Some(slot) = stored_child(parent.slot, child).filter(|_| holds_child) else { continue };
            writers.push(Writer { slot, ..*parent });
            if matches!(child, Child::Field(name) if !sure.contains(name)) {
                left_out_in.push(parent.version);
            }
        }
        if writers.is_empty() {
            continue;
        }
        let (store, path) = (store.and_then(|store| stored_child(store, child)), child.schema_path(path));
        let is_stored = store.is_some();
        visit(&WrittenField { child, path: path.clone(), difference, writers: &writers, left_out_in, is_stored });
        walk(&writers, store, difference, &path, visit);
    }
}
