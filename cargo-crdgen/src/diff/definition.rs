//! What belongs to the CRD as a whole: its scope, its names, and whether the server takes it at all.

use std::collections::{BTreeSet, HashSet};

use serde_json::Value;

use super::change::Changes;
use super::rules::{FIELD_REMOVED, NAME_REMOVED, UPDATE_REFUSED};
use super::wording::show;
use crate::finding::{Finding, Level};
use crate::lint::{Options, lint_bytes};
use crdgen_core::crd::strings;
use crdgen_core::crd::{KubeVersion, SchemaPath};

pub fn compare(old: &Value, new: &Value, changes: &mut Changes) {
    for steps in [&["spec", "scope"][..], &["spec", "group"], &["spec", "names", "kind"], &["spec", "names", "plural"]]
    {
        let path = SchemaPath::root().descend(steps);
        if let (Some(before), Some(after)) = (path.find(old), path.find(new))
            && before != after
        {
            let (what, before, after) = (steps[steps.len() - 1], show(before), show(after));
            let effect = format!("changes its {what} from {before} to {after}, which no cluster that has it allows");
            changes.add(&UPDATE_REFUSED, &path, effect);
        }
    }
    names(&old["spec"]["names"], &new["spec"]["names"], changes);

    if old["spec"]["preserveUnknownFields"] == true && new["spec"]["preserveUnknownFields"] != true {
        let path = SchemaPath::root().descend(&["spec", "preserveUnknownFields"]);
        changes.add(&FIELD_REMOVED, &path, "now prunes unknown fields, so resources that have any lose them");
    }
}

fn names(old: &Value, new: &Value, changes: &mut Changes) {
    let path = SchemaPath::root().descend(&["spec", "names"]);
    let or_default = |names: &Value, key: &str, default: fn(&str) -> String| {
        let given = names[key].as_str().filter(|name| !name.is_empty());
        given.map_or_else(|| default(names["kind"].as_str().unwrap_or_default()), str::to_owned)
    };
    let [before, after] = [old, new].map(|names| or_default(names, "listKind", |kind| format!("{kind}List")));
    if before != after {
        let effect = format!("answers lists as `{after}` instead of `{before}`, which typed clients cannot decode");
        changes.add(&NAME_REMOVED, &path.child("listKind"), effect);
    }

    let aliases = |names: &Value| -> BTreeSet<String> {
        let singular = or_default(names, "singular", str::to_lowercase);
        strings(&names["shortNames"]).map(str::to_owned).chain([singular]).collect()
    };
    let categories = |names: &Value| strings(&names["categories"]).map(str::to_owned).collect::<BTreeSet<String>>();
    for (noun, key, before, after) in [
        ("name", "shortNames", aliases(old), aliases(new)),
        ("category", "categories", categories(old), categories(new)),
    ] {
        for name in before.difference(&after).filter(|name| new["plural"] != **name) {
            let effect = format!("loses the {noun} `{name}`, so `kubectl get {name}` no longer finds its resources");
            changes.add(&NAME_REMOVED, &path.child(key), effect);
        }
        for name in after.difference(&before) {
            changes.compatible(&path.child(key), format!("gains the {noun} `{name}`"));
        }
    }
}

/// Reports what the server refuses in the new CRD and did not in the old.
pub fn validity(old: &Value, new: &Value, kube_version: KubeVersion, changes: &mut Changes) {
    let errors = |crd: &Value| -> Vec<Finding> {
        let options = Options { profiles: Vec::new(), kube_version, ..Options::default() };
        let findings = lint_bytes(crd.to_string().as_bytes(), &options).findings;
        findings.into_iter().filter(|finding| finding.level == Level::Error).collect()
    };
    // Versions may have been reordered, so a place is known by its version's name.
    let version_of = |crd: &Value, path: &SchemaPath| {
        let version = path.steps().into_iter().take(3).fold(SchemaPath::root(), |path, step| path.push(step.clone()));
        version.find(crd).and_then(|version| version["name"].as_str()).map(str::to_owned)
    };
    let identity = |crd: &Value, finding: &Finding| {
        let path = finding.path.clone().unwrap_or_default();
        (finding.rule.name, version_of(crd, &path), path.field().to_string(), finding.message.clone())
    };
    let refusals = errors(new);
    if refusals.is_empty() {
        return;
    }
    let earlier: HashSet<_> = errors(old).iter().map(|finding| identity(old, finding)).collect();
    for finding in refusals.into_iter().filter(|finding| !earlier.contains(&identity(new, finding))) {
        let path = finding.path.unwrap_or_default();
        changes.version = version_of(new, &path);
        let effect = format!("makes the server refuse the upgrade ({}): {}", finding.rule.name, finding.message);
        changes.add(&UPDATE_REFUSED, &path, effect).help = finding.help;
    }
}
