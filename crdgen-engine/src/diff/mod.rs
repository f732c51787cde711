//! Finds the changes between two releases of some CRDs that break their users.
//!
//! A change is breaking when the server refuses the update, or when a request that worked is now refused or stores
//! something else. "Worked" means under strict field validation; otherwise every new field would be breaking, as someone
//! may have been sending it as junk. A value that a new field gains by default does not count, since no client could set
//! or read it before. What cannot be shown safe is an error too.
//!
//! ```
//! use crdgen_core::crd::KubeVersion;
//!
//! let crd = |short_names: &[&str]| {
//!     serde_json::json!({"metadata": {"name": "widgets.example.com"}, "spec": {"names": {"shortNames": short_names}}})
//! };
//! let changes = crdgen_engine::diff::diff(&[&crd(&["wd"])], &[&crd(&[])], KubeVersion::default());
//! assert_eq!(changes[0].rule.name, "name-removed");
//! ```

mod change;
mod comparison;
mod constraints;
mod defaults;
mod definition;
mod fields;
mod integers;
mod merging;
mod names;
mod rules;
mod storage;
mod subresources;
mod summary;
#[cfg(test)]
mod tests;
mod validations;
mod versions;
mod wording;

use std::collections::{BTreeMap, BTreeSet};

use crdgen_core::crd::{Crd, KubeVersion, SchemaPath};
use serde_json::Value;

pub use change::Change;
pub use rules::RULES;
pub use summary::{incomplete_summary, summary};

use crate::proof::Prover;
use change::Changes;

/// The changes from the CRDs `old` to the CRDs `new`, which are matched by name, on a server of that version.
pub fn diff<'a>(old: &[&'a Value], new: &[&'a Value], version: KubeVersion) -> Vec<Change> {
    let by_name = |crds: &[&'a Value]| -> BTreeMap<&'a str, Crd<'a>> {
        crds.iter().map(|value| Crd::new(value)).map(|crd| (crd.name(), crd)).collect()
    };
    let (old, new) = (by_name(old), by_name(new));
    let names: BTreeSet<&str> = old.keys().chain(new.keys()).copied().collect();
    let mut clashes = names::clashes(&old, &new);
    let mut changes = Vec::new();
    for name in names {
        changes.extend(compare(name, old.get(name).copied(), new.get(name).copied(), version));
        changes.extend(clashes.remove(name).into_iter().flat_map(|clash| clash.list));
    }
    changes
}

fn compare(name: &str, old: Option<Crd<'_>>, new: Option<Crd<'_>>, version: KubeVersion) -> Vec<Change> {
    let mut changes = Changes::new(name);
    match (old, new) {
        (Some(old), Some(new)) if old == new => {}
        (Some(old), Some(_)) if old.is_v1beta1() => {
            let effect = "was written for `apiextensions.k8s.io/v1beta1`, so the upgrade cannot be shown safe";
            changes.add(&rules::INCOMPARABLE, &SchemaPath::root().child("apiVersion"), effect);
        }
        (Some(old), Some(new)) => {
            definition::compare(old, new, &mut changes);
            versions::compare(old, new, &Prover::new(version), &mut changes);
            definition::validity(old, new, version, &mut changes);
        }
        (Some(_), None) => {
            let effect =
                "is gone, so its resources cannot be created on new clusters, and are deleted wherever it is pruned";
            changes.add(&rules::CRD_REMOVED, &SchemaPath::root(), effect);
        }
        (None, _) => changes.compatible(&SchemaPath::root(), "is new"),
    }
    changes.list
}
