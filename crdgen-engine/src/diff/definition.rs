//! What belongs to the CRD as a whole: its scope, its names, and whether the server takes it at all.

use std::collections::{BTreeSet, HashSet};

use crdgen_core::crd::{Crd, KubeVersion, SchemaPath};

use super::change::Changes;
use super::rules::{FIELD_REMOVED, NAME_REMOVED, UPDATE_REFUSED};
use super::wording::show;
use crate::finding::Finding;
use crate::lint::refusals;

/// What the server lets no update change.
const IMMUTABLE: [&[&str]; 4] =
    [&["spec", "scope"], &["spec", "group"], &["spec", "names", "kind"], &["spec", "names", "plural"]];

pub fn compare(old: Crd<'_>, new: Crd<'_>, changes: &mut Changes) {
    for steps in IMMUTABLE {
        let path = SchemaPath::root().descend(steps);
        if let (Some(before), Some(after)) = (path.find(old.value), path.find(new.value))
            && before != after
        {
            let (what, before, after) = (steps[steps.len() - 1], show(before), show(after));
            let effect = format!("changes its {what} from {before} to {after}, which no cluster that has it allows");
            changes.add(&UPDATE_REFUSED, &path, effect);
        }
    }
    names(old, new, changes);

    if old.preserves_unknown_fields() && !new.preserves_unknown_fields() {
        let path = SchemaPath::root().descend(&["spec", "preserveUnknownFields"]);
        changes.add(&FIELD_REMOVED, &path, "now prunes unknown fields, so resources that have any lose them");
    }
}

fn names(old: Crd<'_>, new: Crd<'_>, changes: &mut Changes) {
    let path = SchemaPath::root().descend(&["spec", "names"]);
    let (before, after) = (old.list_kind(), new.list_kind());
    if before != after {
        let effect = format!("answers lists as `{after}` instead of `{before}`, which typed clients cannot decode");
        changes.add(&NAME_REMOVED, &path.child("listKind"), effect);
    }

    let aliases = |crd: Crd<'_>| BTreeSet::from_iter(crd.short_names().map(str::to_owned).chain([crd.singular()]));
    let categories = |crd: Crd<'_>| BTreeSet::from_iter(crd.categories().map(str::to_owned));
    for (noun, key, before, after) in [
        ("name", "shortNames", aliases(old), aliases(new)),
        ("category", "categories", categories(old), categories(new)),
    ] {
        for name in before.difference(&after).filter(|name| new.plural() != *name) {
            let effect = format!("loses the {noun} `{name}`, so `kubectl get {name}` no longer finds its resources");
            changes.add(&NAME_REMOVED, &path.child(key), effect);
        }
        for name in after.difference(&before) {
            changes.compatible(&path.child(key), format!("gains the {noun} `{name}`"));
        }
    }
}

/// Reports what the server refuses in the new CRD and did not in the old.
pub fn validity(old: Crd<'_>, new: Crd<'_>, kube_version: KubeVersion, changes: &mut Changes) {
    // Versions may have been reordered, so a place is known by its version's name.
    let identity = |crd: Crd<'_>, finding: &Finding| {
        let path = finding.path.clone().unwrap_or_default();
        (finding.rule.name, version_at(crd, &path), path.field(), finding.message.clone())
    };
    let refused = refusals(new.value, kube_version);
    if refused.is_empty() {
        return;
    }
    let earlier: HashSet<_> = refusals(old.value, kube_version).iter().map(|finding| identity(old, finding)).collect();
    for finding in refused.into_iter().filter(|finding| !earlier.contains(&identity(new, finding))) {
        let path = finding.path.unwrap_or_default();
        changes.version = version_at(new, &path);
        let effect = format!("makes the server refuse the upgrade ({}): {}", finding.rule.name, finding.message);
        changes.add(&UPDATE_REFUSED, &path, effect).help = finding.help;
    }
}

/// The name of the version that `path` leads into.
fn version_at(crd: Crd<'_>, path: &SchemaPath) -> Option<String> {
    let version = crd.versions().nth(path.version_index()?)?;
    Some(version.name().to_owned())
}
