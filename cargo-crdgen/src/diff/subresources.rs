//! The endpoints and selectors of one version.

use std::collections::BTreeSet;

use serde_json::Value;

use super::change::Changes;
use super::proof::{Formula, Kinds, PlaceId, Problem, Prover, Verdict};
use super::rules::{SELECTABLE_FIELD_REMOVED, SUBRESOURCE_CHANGED};
use super::slot::{Key, Slot, list};
use super::versions::Version;
use super::wording::show;

const REPLICA_PATHS: [&str; 2] = ["specReplicasPath", "statusReplicasPath"];
const SELECTOR_PATH: &str = "labelSelectorPath";

pub fn compare(old: &Version<'_>, new: &Version<'_>, prover: &Prover, changes: &mut Changes) {
    let (before, after) = (&old.node.value["subresources"], &new.node.value["subresources"]);
    let path = new.node.path.child("subresources");
    for name in ["status", "scale"] {
        if before[name].is_object() && !after[name].is_object() {
            let effect = format!("loses its `/{name}` endpoint, so the controllers that write there fail");
            changes.add(&SUBRESOURCE_CHANGED, &path.child(name), effect);
        }
    }
    if after["status"].is_object() && !before["status"].is_object() {
        if is_always(old.slot(), ".status", prover, |place| Formula::is(place, Kinds::ABSENT)) {
            changes.compatible(&path.child("status"), "gains a `/status` endpoint");
        } else {
            let effect =
                "gains a `/status` endpoint, so a status that a client writes with the rest of the object is discarded";
            changes.add(&SUBRESOURCE_CHANGED, &path.child("status"), effect);
        }
    }
    if after["scale"].is_object() {
        scale(old, new, prover, changes);
    }
    selectable_fields(old, new, changes);
}

fn scale(old: &Version<'_>, new: &Version<'_>, prover: &Prover, changes: &mut Changes) {
    let (before, after) = (&old.node.value["subresources"]["scale"], &new.node.value["subresources"]["scale"]);
    let path = new.node.path.descend(&["subresources", "scale"]);
    let known = changes.list.len();
    for key in REPLICA_PATHS.into_iter().chain([SELECTOR_PATH]).filter(|key| before[key] != after[key]) {
        let field = after[key].as_str().unwrap_or_default();
        let holds = |demand: &dyn Fn(PlaceId) -> Formula| is_always(old.slot(), field, prover, demand);
        let effect = if before[key].is_string() {
            format!(
                "changes its `{key}` from {} to {}, so autoscalers use another field",
                show(&before[key]),
                show(&after[key])
            )
        } else if key != SELECTOR_PATH {
            let is_count = |place| {
                Formula::is(place, Kinds::ABSENT | Kinds::INTEGER) & Problem::between(place, 0.0, i32::MAX.into())
            };
            if holds(&is_count) {
                continue;
            }
            format!(
                "gains a `/scale` endpoint, so manifests whose `{field}` is not an integer from 0 to {} are refused",
                i32::MAX
            )
        } else if before.is_object() && !holds(&|place| Formula::is(place, Kinds::BLANK)) {
            format!("gains a `{key}`, so `/scale` answers with a selector, which autoscalers act on")
        } else if !holds(&|place| Formula::is(place, Kinds::ABSENT | Kinds::STRING)) {
            format!("gains a `{key}`, so objects whose `{field}` is not a string are refused")
        } else {
            continue;
        };
        changes.add(&SUBRESOURCE_CHANGED, &path.child(key), effect);
    }
    if !before.is_object() && changes.list.len() == known {
        changes.compatible(&path, "gains a `/scale` endpoint");
    }
}

/// Whether `demand` is true of the field at a path such as `.spec.replicas` in every resource that is valid under `root`.
fn is_always(root: Slot<'_>, field: &str, prover: &Prover, demand: impl FnOnce(PlaceId) -> Formula) -> bool {
    let verdict = prover.prove(&[(Key::Other, Some(root))], |problem, root| {
        demand(field.split('.').skip(1).fold(root, |place, name| problem.child(place, Key::Field(name))))
    });
    verdict == Verdict::Holds
}

fn selectable_fields(old: &Version<'_>, new: &Version<'_>, changes: &mut Changes) {
    fn fields(version: &Value) -> BTreeSet<&str> {
        list(version, "selectableFields").iter().filter_map(|field| field["jsonPath"].as_str()).collect()
    }
    let (before, after) = (fields(old.node.value), fields(new.node.value));
    let path = new.node.path.child("selectableFields");
    for field in before.difference(&after) {
        let effect = format!("cannot be selected by `{field}` any more, so lists and watches with that selector fail");
        changes.add(&SELECTABLE_FIELD_REMOVED, &path, effect);
    }
    for field in after.difference(&before) {
        changes.compatible(&path, format!("can be selected by `{field}`"));
    }
}
