//! Which versions are served and stored, and how objects get from one to another.

use std::collections::HashMap;

use crdgen_core::crd::{Crd, SchemaPath, Version};
use crdgen_core::server::Admission;
use crdgen_core::server::cel::Allowance;

use super::change::Changes;
use super::rules::{CONVERSION_CHANGED, UPDATE_REFUSED, VERSION_REMOVED};
use super::storage::Writer;
use super::wording::and_list;
use super::{fields, storage, subresources};
use crate::finding::Level;
use crate::proof::{Endpoint, Prover};

pub fn compare(old: Crd<'_>, new: Crd<'_>, prover: &Prover, changes: &mut Changes) {
    membership(old, new, changes);
    let allowance = Allowance::default();
    let [before, after] = [old, new].map(|crd| Admission::new(crd, prover.version).searching(&allowance));
    for (old, new) in in_use(old, new) {
        changes.version = Some(new.name().to_owned());
        fields::compare(Endpoint::new(&before, old), Endpoint::new(&after, new), prover, changes);
        subresources::compare(old, new, prover, changes);
        presentation(old, new, changes);
    }
    if conversion(old, new, changes) {
        through_storage(old, new, changes);
    }
}

/// Each version of `these`, with the version of the same name in `those`.
fn matched<'a>(these: Crd<'a>, those: Crd<'a>) -> impl Iterator<Item = (Version<'a>, Option<Version<'a>>)> {
    let by_name: HashMap<&str, Version<'a>> = those.versions().map(|version| (version.name(), version)).collect();
    these.versions().map(move |version| (version, by_name.get(version.name()).copied()))
}

/// The versions that clients could use and still can, before and after.
fn in_use<'a>(old: Crd<'a>, new: Crd<'a>) -> impl Iterator<Item = (Version<'a>, Version<'a>)> {
    let pairs = matched(old, new).filter_map(|(old, new)| Some((old, new?)));
    pairs.filter(|(old, new)| old.is_served() && new.is_served())
}

fn membership(old_crd: Crd<'_>, new_crd: Crd<'_>, changes: &mut Changes) {
    let list_path = SchemaPath::root().descend(&["spec", "versions"]);
    for (old, new) in matched(old_crd, new_crd) {
        changes.version = Some(old.name().to_owned());
        let was_stored = old.is_storage() || old_crd.stored_versions().any(|name| name == old.name());
        if new.is_none() && was_stored {
            let effect =
                "is gone though objects are stored in it, so every cluster that has the CRD refuses the upgrade";
            changes.add(&UPDATE_REFUSED, &list_path, effect).help =
                Some("keep it listed until its objects are migrated and `status.storedVersions` drops it".to_owned());
        } else if old.is_served() && !new.is_some_and(Version::is_served) {
            let path = new.map_or(list_path.clone(), |new| new.path().child("served"));
            changes.add(&VERSION_REMOVED, &path, "is no longer served, so manifests and clients that name it fail");
        } else if new.is_none() {
            let effect =
                "is gone, so clusters that once stored objects in it refuse the upgrade until those are migrated";
            changes.add(&VERSION_REMOVED, &list_path, effect).level = Level::Warning;
        }
    }
    for (new, old) in matched(new_crd, old_crd) {
        changes.version = Some(new.name().to_owned());
        if new.is_served() && !old.is_some_and(Version::is_served) {
            changes.compatible(&new.path(), "is now served");
        }
        if new.is_storage() && !old.is_some_and(Version::is_storage) {
            changes.compatible(&new.path().child("storage"), "is now the storage version");
        }
    }
}

/// What only people see.
fn presentation(old: Version<'_>, new: Version<'_>, changes: &mut Changes) {
    if new.is_deprecated() && !old.is_deprecated() {
        changes.compatible(&new.path().child("deprecated"), "is now deprecated");
    }
    let [before, after] = [old, new].map(|version| version.printer_columns().map(|column| column.value));
    if !before.eq(after) {
        changes.compatible(&new.path().child("additionalPrinterColumns"), "shows other columns in `kubectl get`");
    }
}

/// Reports objects that are converted in another way, and says whether they are converted as before. A webhook's
/// certificate and protocol versions do not change what it answers.
fn conversion(old: Crd<'_>, new: Crd<'_>, changes: &mut Changes) -> bool {
    let (Some(old_store), Some(new_store)) = (old.storage_version(), new.storage_version()) else { return true };
    let has_moved = old_store.name() != new_store.name();
    // An unserved version may still have objects stored in it, which are converted whenever they are read.
    let converted_before = old.versions().len() > 1;
    let how = match (old.webhook_address(), new.webhook_address()) {
        (Some(_), None) if converted_before => "no longer converts through its webhook",
        (None, Some(_)) if converted_before || has_moved => "now converts through a webhook",
        (Some(old), Some(new)) if old != new && converted_before => "converts through another webhook",
        (Some(_), Some(_)) if has_moved => "stores another version, so its webhook converts requests that it did not",
        _ => return true,
    };
    changes.version = None;
    let effect = format!("{how}, which cannot be shown safe: objects may be stored or read differently");
    changes.add(&CONVERSION_CHANGED, &SchemaPath::root().descend(&["spec", "conversion"]), effect);
    false
}

/// Follows an object from the version that a request names into storage, and back.
fn through_storage(old: Crd<'_>, new: Crd<'_>, changes: &mut Changes) {
    let (Some(old_store), Some(new_store)) = (old.storage_version(), new.storage_version()) else { return };
    let in_use: Vec<(Version<'_>, Version<'_>)> = in_use(old, new).collect();
    let converted = in_use.iter().map(|(version, _)| version.name().to_owned()).filter(|name| name != old_store.name());
    let converted = and_list(converted);
    // A webhook may put anything into the storage version. Without one, only what a served version lets in gets there.
    let writers: Vec<Writer<'_>> = match new.has_conversion_webhook() {
        true if converted.is_empty() => return,
        true => vec![Writer { version: &converted, slot: old_store.slot() }],
        false => {
            let served = old.versions().filter(|version| version.is_served());
            served.map(|version| Writer { version: version.name(), slot: version.slot() }).collect()
        }
    };

    if new_store.name() != old_store.name() && !in_use.is_empty() {
        storage::compare(&writers, old_store, new_store, changes);
    }
    // Objects stay in the old storage version until they are written again. What its own requests store has been compared.
    if let Some(still_read) = new.version(old_store.name()) {
        let others: Vec<Writer<'_>> = writers.iter().copied().filter(|it| it.version != old_store.name()).collect();
        storage::compare(&others, old_store, still_read, changes);
    }
    if !new.has_conversion_webhook() {
        for (before, after) in in_use.iter().filter(|(version, _)| version.name() != old_store.name()) {
            storage::revealed(&writers, old_store, [*before, *after], changes);
        }
    }
}
