//! Which versions are served and stored, and how objects get from one to another.

use serde_json::Value;

use super::change::Changes;
use super::proof::Prover;
use super::rules::{CONVERSION_CHANGED, UPDATE_REFUSED, VERSION_REMOVED};
use super::slot::{Slot, list};
use super::{fields, storage, subresources};
use crate::finding::Level;
use crdgen_core::crd::strings;
use crdgen_core::crd::{Located, SchemaPath};

/// An entry of `spec.versions`.
#[derive(Clone)]
pub struct Version<'a> {
    pub name: &'a str,
    pub node: Located<'a>,
}

impl<'a> Version<'a> {
    fn all(crd: &'a Value) -> Vec<Self> {
        crdgen_core::crd::Crd::new(crd)
            .versions()
            .map(crdgen_core::crd::Version::located)
            .map(|node| Self { name: node.text("name").unwrap_or_default(), node })
            .collect()
    }

    pub fn slot(&self) -> Slot<'a> {
        Slot::root(self.node.value)
    }

    pub fn schema_path(&self) -> SchemaPath {
        self.node.path.descend(&["schema", "openAPIV3Schema"])
    }

    fn is_served(&self) -> bool {
        self.node.flag("served")
    }

    fn is_stored(&self) -> bool {
        self.node.flag("storage")
    }
}

/// The versions of one CRD, before and after.
struct Versions<'a> {
    old: Vec<Version<'a>>,
    new: Vec<Version<'a>>,
}

impl<'a> Versions<'a> {
    fn successor(&self, old: &Version<'_>) -> Option<&Version<'a>> {
        self.new.iter().find(|new| new.name == old.name)
    }

    /// The versions that clients could use and still can.
    fn in_use(&self) -> impl Iterator<Item = (&Version<'a>, &Version<'a>)> {
        let pairs = self.old.iter().filter_map(|old| Some((old, self.successor(old)?)));
        pairs.filter(|(old, new)| old.is_served() && new.is_served())
    }
}

pub fn compare(old: &Value, new: &Value, prover: &Prover, changes: &mut Changes) {
    let versions = Versions { old: Version::all(old), new: Version::all(new) };
    membership(&versions, &old["status"]["storedVersions"], changes);
    for (old, new) in versions.in_use() {
        changes.version = Some(new.name.to_owned());
        fields::compare(old.slot(), new.slot(), &new.schema_path(), prover, changes);
        subresources::compare(old, new, prover, changes);
        presentation(old, new, changes);
    }
    conversion(&versions, &old["spec"]["conversion"], &new["spec"]["conversion"], changes);
}

fn membership(versions: &Versions<'_>, stored_versions: &Value, changes: &mut Changes) {
    let list_path = SchemaPath::root().descend(&["spec", "versions"]);
    for old in &versions.old {
        changes.version = Some(old.name.to_owned());
        let new = versions.successor(old);
        let was_stored = old.is_stored() || strings(stored_versions).any(|name| name == old.name);
        if new.is_none() && was_stored {
            let effect =
                "is gone though objects are stored in it, so every cluster that has the CRD refuses the upgrade";
            changes.add(&UPDATE_REFUSED, &list_path, effect).help =
                Some("keep it listed until its objects are migrated and `status.storedVersions` drops it".to_owned());
        } else if old.is_served() && !new.is_some_and(Version::is_served) {
            let path = new.map_or(list_path.clone(), |new| new.node.path.child("served"));
            changes.add(&VERSION_REMOVED, &path, "is no longer served, so manifests and clients that name it fail");
        } else if new.is_none() {
            let effect =
                "is gone, so clusters that once stored objects in it refuse the upgrade until those are migrated";
            changes.add(&VERSION_REMOVED, &list_path, effect).level = Level::Warning;
        }
    }
    for new in &versions.new {
        changes.version = Some(new.name.to_owned());
        let old = versions.old.iter().find(|old| old.name == new.name);
        if new.is_served() && !old.is_some_and(Version::is_served) {
            changes.compatible(&new.node.path, "is now served");
        }
        if new.is_stored() && !old.is_some_and(Version::is_stored) {
            changes.compatible(&new.node.path.child("storage"), "is now the storage version");
        }
    }
}

/// What only people see.
fn presentation(old: &Version<'_>, new: &Version<'_>, changes: &mut Changes) {
    if new.node.flag("deprecated") && !old.node.flag("deprecated") {
        changes.compatible(&new.node.path.child("deprecated"), "is now deprecated");
    }
    let columns = "additionalPrinterColumns";
    if list(old.node.value, columns) != list(new.node.value, columns) {
        changes.compatible(&new.node.path.child(columns), "shows other columns in `kubectl get`");
    }
}

/// Follows an object from the version that a request names into storage, and back.
fn conversion(versions: &Versions<'_>, old: &Value, new: &Value, changes: &mut Changes) {
    let Some(old_store) = versions.old.iter().find(|version| version.is_stored()) else { return };
    let Some(new_store) = versions.new.iter().find(|version| version.is_stored()) else { return };
    let has_moved = old_store.name != new_store.name;
    let crosses = |store: &Version<'_>| versions.in_use().any(|(version, _)| version.name != store.name);
    let (old_hook, new_hook) = (webhook(old), webhook(new));

    // An unserved version may still have objects stored in it, which are converted whenever they are read.
    let converted_before = versions.old.len() > 1;
    let how = match (&old_hook, &new_hook) {
        (Some(_), None) if converted_before => Some("no longer converts through its webhook"),
        (None, Some(_)) if converted_before || has_moved => Some("now converts through a webhook"),
        (Some(old), Some(new)) if old != new && converted_before => Some("converts through another webhook"),
        (Some(_), Some(_)) if has_moved => {
            Some("stores another version, so its webhook converts requests that it did not")
        }
        _ => None,
    };
    if let Some(how) = how {
        changes.version = None;
        let effect = format!("{how}, which cannot be shown safe: objects may be stored or read differently");
        changes.add(&CONVERSION_CHANGED, &SchemaPath::root().descend(&["spec", "conversion"]), effect);
        return;
    }
    if !crosses(old_store) && !crosses(new_store) {
        return;
    }

    // A webhook may put anything into the storage version. Without one, only what a served version lets in gets there.
    let writers: Vec<Slot<'_>> = match new_hook {
        Some(_) => vec![old_store.slot()],
        None => versions.old.iter().filter(|version| version.is_served()).map(Version::slot).collect(),
    };
    storage::compare(&writers, old_store, new_store, changes);
    if let Some(still_read) = versions.successor(old_store).filter(|_| has_moved) {
        storage::compare(&writers, old_store, still_read, changes);
    }
    if new_hook.is_none() {
        for (old, new) in versions.in_use().filter(|(version, _)| version.name != old_store.name) {
            storage::revealed(&writers, old_store, old, new, changes);
        }
    }
}

/// Which webhook converts, if one does. Its certificate and protocol versions do not change what it answers.
fn webhook(conversion: &Value) -> Option<[Value; 5]> {
    let client = &conversion["webhook"]["clientConfig"];
    let service = &client["service"];
    let port = if service["port"].is_null() { &Value::from(443) } else { &service["port"] };
    let address = [&client["url"], &service["namespace"], &service["name"], &service["path"], port];
    (conversion["strategy"] == "Webhook").then(|| address.map(Value::clone))
}
