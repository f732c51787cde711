//! The variants of an object. An enum's schema has the fields of all its variants, and the type reads each field only
//! under some of them.

use anyhow::Result;
use crdgen_core::crd::{FieldPath, Schema};
use serde_json::{Value, json};

use super::Reading;
use super::bench::Bench;
use super::readable::Specimen;
use crate::sample::{self, Demand, Sampler, edit, texts};

/// The most variants of one object that are made.
const MAX_VARIANTS: usize = 48;

/// How a type reacts to two odd values in a field. Where it reacts alike, it most likely has the same type there.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Reaction([Response; 2]);

#[derive(Clone, PartialEq, Eq)]
enum Response {
    Ignores,
    Takes,
    Refuses(String),
}

impl Reaction {
    /// The reaction at each of `members`, which lie in the object at `holder`.
    pub fn of_all(
        bench: &mut Bench<'_>,
        specimen: &Specimen,
        holder: &FieldPath,
        members: &[FieldPath],
    ) -> Result<Vec<Self>> {
        let odd = |member: &FieldPath| {
            [texts::ODD.into(), json!([true])].map(|it| edit::with(&specimen.resource, member, it))
        };
        let readings = bench.read(&members.iter().flat_map(odd).collect::<Vec<Value>>())?;
        let usual = specimen.reading.written().and_then(|written| holder.find(written));
        let response = |reading: &Reading| match reading {
            Reading::Read(written) if holder.find(written) == usual => Response::Ignores,
            Reading::Read(_) | Reading::Unwritable(_) => Response::Takes,
            Reading::Unreadable(unreadable) => Response::Refuses(unreadable.message.clone()),
        };
        Ok(readings.chunks_exact(2).map(|pair| Self([response(&pair[0]), response(&pair[1])])).collect())
    }

    /// Whether the type does not look at the field.
    pub fn is_ignored(&self) -> bool {
        self.0.iter().all(|response| *response == Response::Ignores)
    }
}

/// Whether `schema` says that its objects come in several shapes.
pub(super) fn has_junctors(schema: Schema<'_>) -> bool {
    schema.all_of().len() + schema.any_of().len() + schema.one_of().len() > 0
}

/// Resources like `base` in which the object at `field` takes each value of a possible tag, and each branch. Each comes
/// with the member that makes it that variant.
pub(super) fn of(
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
