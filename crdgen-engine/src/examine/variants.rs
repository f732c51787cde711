//! The variants of an object. An enum's schema has the fields of all its variants, and the type reads each field only
//! under some of them.

use std::collections::BTreeMap;

use anyhow::Result;
use crdgen_core::crd::{FieldPath, Schema};
use serde_json::{Value, json};

use super::Reading;
use super::bench::Bench;
use super::readable::Specimen;
use crate::sample::{self, Demand, Sampler, edit, texts};

/// The most variants of one object that are made.
const MAX_VARIANTS: usize = 48;

/// A resource in which an object is one of its variants.
pub(super) struct Variant<'a> {
    pub specimen: Specimen,
    /// The object.
    field: FieldPath,
    /// How the type reacts to two odd values in each property. Where it reacts alike, it most likely has one type.
    reactions: BTreeMap<&'a str, [Reaction; 2]>,
}

#[derive(PartialEq, Eq)]
enum Reaction {
    Ignores,
    Takes,
    Refuses(String),
}

impl<'a> Variant<'a> {
    /// Asks the type about the properties `names` of the object at `field`.
    pub fn new(bench: &mut Bench<'_>, specimen: Specimen, field: &FieldPath, names: &[&'a str]) -> Result<Self> {
        let with_odd_values = |name: &&str| {
            [texts::ODD.into(), json!([true])].map(|odd| edit::with(&specimen.resource, &field.field(name), odd))
        };
        let readings = bench.read(&names.iter().flat_map(with_odd_values).collect::<Vec<Value>>())?;
        let usual = specimen.reading.written().and_then(|written| field.find(written));
        let reaction = |reading: &Reading| match reading {
            Reading::Read(written) if field.find(written) == usual => Reaction::Ignores,
            Reading::Read(_) | Reading::Unwritable(_) => Reaction::Takes,
            Reading::Unreadable(unreadable) => Reaction::Refuses(unreadable.message.clone()),
        };
        let pairs = readings.chunks_exact(2).map(|pair| [reaction(&pair[0]), reaction(&pair[1])]);
        let reactions = names.iter().copied().zip(pairs).collect();
        Ok(Self { specimen, field: field.clone(), reactions })
    }

    /// Whether the type looks at the property `name` under this variant.
    pub fn reads(&self, name: &str) -> bool {
        self.reactions.get(name).is_some_and(|pair| *pair != [Reaction::Ignores, Reaction::Ignores])
    }
}

/// One variant for each way in which the property `name` is read. Those that already have it come first.
pub(super) fn readers_of<'v, 'a>(variants: &'v [Variant<'a>], name: &str) -> Vec<&'v Variant<'a>> {
    let mut reading: Vec<&Variant> = variants.iter().filter(|variant| variant.reads(name)).collect();
    reading.sort_by_key(|variant| variant.field.field(name).find(&variant.specimen.resource).is_none());
    let mut readers: Vec<&Variant> = Vec::new();
    for variant in reading {
        if readers.iter().all(|known| known.reactions.get(name) != variant.reactions.get(name)) {
            readers.push(variant);
        }
    }
    readers
}

/// Whether `schema` says that its objects come in several shapes.
pub(super) fn has_junctors(schema: Schema<'_>) -> bool {
    schema.all_of().len() + schema.any_of().len() + schema.one_of().len() > 0
}

/// Resources like `base` in which the object at `field` takes each value of a possible tag, and each branch. Each comes
/// with the member that makes it that variant.
pub(super) fn others(
    sampler: &Sampler<'_>,
    base: &Value,
    field: &FieldPath,
    schema: Schema<'_>,
) -> Vec<(Value, FieldPath)> {
    let mut wanted: Vec<(FieldPath, Vec<Demand>)> = Vec::new();
    let branches = branches(schema);
    for (name, property) in schema.properties().filter(|(_, property)| !property.choices().is_empty()) {
        if schema.requires(name) || branches.iter().any(|branch| branch.property(name).is_some()) {
            let tag = field.field(name);
            let values = sample::candidates(property).into_iter();
            wanted.extend(values.map(|value| (tag.clone(), vec![Demand::value(tag.clone(), value)])));
        }
    }
    for branch in branches {
        let members: Vec<FieldPath> = branch.required().map(|name| field.field(name)).collect();
        wanted
            .extend(members.first().cloned().map(|first| (first, members.into_iter().map(Demand::present).collect())));
    }

    // The members that only the variant of `base` has would be out of place in another.
    let mut bare = base.clone();
    if let Some(Value::Object(members)) = field.find_mut(&mut bare) {
        members.retain(|name, _| schema.requires(name) || field.is_root());
    }
    let mut variants: Vec<(Value, FieldPath)> = Vec::new();
    for (mark, demands) in wanted.into_iter().take(MAX_VARIANTS) {
        let variant = sampler.vary(&bare, &demands);
        let is_new = |variant: &Value| variant != base && variants.iter().all(|(known, _)| known != variant);
        variants.extend(variant.filter(is_new).map(|variant| (variant, mark)));
    }
    variants
}

/// The branches of its `anyOf` and `oneOf`, at any depth of junctors.
fn branches(schema: Schema<'_>) -> Vec<Schema<'_>> {
    let mut found: Vec<Schema> = schema.all_of().flat_map(branches).collect();
    for branch in schema.any_of().chain(schema.one_of()) {
        found.push(branch);
        found.extend(branches(branch));
    }
    found
}
