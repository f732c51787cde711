//! The endpoints and selectors of one version.

use std::collections::BTreeSet;

use crdgen_core::crd::{Child, Scale, SchemaPath, Version};

use super::change::Changes;
use super::rules::{SELECTABLE_FIELD_REMOVED, SUBRESOURCE_CHANGED};
use crate::proof::{Formula, JsonKinds, PlaceId, Prover, Route};

pub fn compare(old: Version<'_>, new: Version<'_>, prover: &Prover, changes: &mut Changes) {
    let path = new.path().child("subresources");
    let stored = StoredResources { version: old, prover };
    let lost = |name: &str| format!("loses its `/{name}` endpoint, so the controllers that write there fail");

    let status = path.child("status");
    match (old.has_status_subresource(), new.has_status_subresource()) {
        (true, false) => _ = changes.add(&SUBRESOURCE_CHANGED, &status, lost("status")),
        (false, true) if stored.only_have(".status", JsonKinds::ABSENT) => {
            changes.compatible(&status, "gains a `/status` endpoint");
        }
        (false, true) => {
            let effect =
                "gains a `/status` endpoint, so a status that a client writes with the rest of the object is discarded";
            changes.add(&SUBRESOURCE_CHANGED, &status, effect);
        }
        _ => {}
    }

    let scale = path.child("scale");
    match (old.scale(), new.scale()) {
        (Some(_), None) => _ = changes.add(&SUBRESOURCE_CHANGED, &scale, lost("scale")),
        (None, Some(after)) => scale_added(after, &stored, &scale, changes),
        (Some(before), Some(after)) => scale_kept(before, after, &stored, &scale, changes),
        (None, None) => {}
    }
    selectable_fields(old, new, changes);
}

/// The resources that were valid in one version.
struct StoredResources<'a> {
    version: Version<'a>,
    prover: &'a Prover,
}

impl StoredResources<'_> {
    /// Whether `demand` is true of the field at a path such as `.spec.replicas` in all of them.
    fn all_meet(&self, field: &str, demand: impl FnOnce(PlaceId) -> Formula) -> bool {
        let exception = self.prover.refute(&Route::new(self.version.slot(), None), |question, root| {
            demand(field.split('.').skip(1).fold(root, |place, name| question.child(place, Child::Field(name))))
        });
        exception.is_none()
    }

    fn only_have(&self, field: &str, kinds: JsonKinds) -> bool {
        self.all_meet(field, |place| Formula::is(place, kinds))
    }
}

/// The fields behind `/scale`, by the keyword that names each.
const SPEC_REPLICAS: &str = "specReplicasPath";
const STATUS_REPLICAS: &str = "statusReplicasPath";
const SELECTOR: &str = "labelSelectorPath";

fn scale_added(scale: Scale<'_>, stored: &StoredResources<'_>, path: &SchemaPath, changes: &mut Changes) {
    let known = changes.list.len();
    let most = i32::MAX;
    let is_count =
        |place| Formula::is(place, JsonKinds::ABSENT | JsonKinds::INTEGER) & Formula::between(place, 0.0, most.into());
    for (keyword, field) in [(SPEC_REPLICAS, scale.spec_replicas), (STATUS_REPLICAS, scale.status_replicas)] {
        if !stored.all_meet(field, is_count) {
            let effect = format!(
                "gains a `/scale` endpoint, so manifests whose `{field}` is not an integer from 0 to {most} are refused"
            );
            changes.add(&SUBRESOURCE_CHANGED, &path.child(keyword), effect);
        }
    }
    if let Some(field) = scale.label_selector
        && !stored.only_have(field, JsonKinds::ABSENT | JsonKinds::STRING)
    {
        let effect = format!("gains a `{SELECTOR}`, so objects whose `{field}` is not a string are refused");
        changes.add(&SUBRESOURCE_CHANGED, &path.child(SELECTOR), effect);
    }
    if changes.list.len() == known {
        changes.compatible(path, "gains a `/scale` endpoint");
    }
}

fn scale_kept(old: Scale<'_>, new: Scale<'_>, stored: &StoredResources<'_>, path: &SchemaPath, changes: &mut Changes) {
    for (keyword, before, after) in [
        (SPEC_REPLICAS, Some(old.spec_replicas), Some(new.spec_replicas)),
        (STATUS_REPLICAS, Some(old.status_replicas), Some(new.status_replicas)),
        (SELECTOR, old.label_selector, new.label_selector),
    ] {
        let effect = match (before, after) {
            (Some(before), Some(after)) if before != after => {
                format!("changes its `{keyword}` from {before:?} to {after:?}, so autoscalers use another field")
            }
            (Some(_), None) => format!("loses its `{keyword}`, so autoscalers get no selector"),
            (None, Some(field)) if !stored.only_have(field, JsonKinds::ABSENT) => {
                format!("gains a `{keyword}`, so `/scale` answers with a selector, which autoscalers act on")
            }
            _ => continue,
        };
        changes.add(&SUBRESOURCE_CHANGED, &path.child(keyword), effect);
    }
}

fn selectable_fields(old: Version<'_>, new: Version<'_>, changes: &mut Changes) {
    let [before, after] = [old, new].map(|version| BTreeSet::from_iter(version.selectable_fields()));
    let path = new.path().child("selectableFields");
    for field in before.difference(&after) {
        let effect = format!("cannot be selected by `{field}` any more, so lists and watches with that selector fail");
        changes.add(&SELECTABLE_FIELD_REMOVED, &path, effect);
    }
    for field in after.difference(&before) {
        changes.compatible(&path, format!("can be selected by `{field}`"));
    }
}
