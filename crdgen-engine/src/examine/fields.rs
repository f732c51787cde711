//! Fields as the search spells them: a map's entry is a field like any other, as it is to serde.

use crdgen_core::crd::{FieldPath, FieldStep};
use serde_json::Value;

use crate::sample::Sampler;

/// `field` with each key spelled as a field.
pub(super) fn plain(field: &FieldPath) -> FieldPath {
    let respell = |step: &FieldStep| step.name().map_or_else(|| step.clone(), |name| FieldStep::Field(name.into()));
    field.steps().into_iter().map(respell).collect()
}

/// Where `resource` has `field`. A last step through every value stands for an entry under any key.
pub(super) fn locate(sampler: &Sampler<'_>, field: &FieldPath, resource: &Value) -> Option<FieldPath> {
    let (Some(FieldStep::EveryValue), Some(map)) = (field.last(), field.parent()) else {
        return field.find(resource).map(|_| field.clone());
    };
    let schema = sampler.slot(map)?.schema;
    let key = map.find(resource)?.as_object()?.keys().find(|key| schema.property(key).is_none())?;
    Some(map.field(key))
}

/// Whether the server keeps whatever is at `field`, with no schema for any part of it.
pub(super) fn is_unchecked(sampler: &Sampler<'_>, field: &FieldPath) -> bool {
    sampler.slot(field).is_some_and(|slot| {
        let schema = slot.schema;
        let describes_parts = schema.has_properties() || schema.values().is_some() || schema.items().is_some();
        slot.preserves_unknown_fields() && !describes_parts
    })
}

/// The place that `field` is an instance of: with every item for its items, and every value for its entries.
pub(super) fn place(sampler: &Sampler<'_>, field: &FieldPath) -> FieldPath {
    let Some((parent, step)) = field.parent().zip(field.last()) else { return FieldPath::root() };
    let is_entry = |name: &str| {
        sampler.slot(parent).is_some_and(|map| map.schema.values().is_some() && map.schema.property(name).is_none())
    };
    place(sampler, parent).push(match step {
        FieldStep::Index(_) => FieldStep::EveryItem,
        step if step.name().is_some_and(is_entry) => FieldStep::EveryValue,
        step => step.clone(),
    })
}
