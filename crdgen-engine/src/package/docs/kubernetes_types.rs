//! Recognises Kubernetes' own types, which a page links to and does not describe again.
//!
//! A CRD does not say where a schema came from, so this goes by its fields and by how their descriptions begin.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crdgen_core::crd::Schema;
use crdgen_core::server::regex;

use super::json_types;

/// The reference of the newest release in the table.
const REFERENCE: &str = "https://kubernetes.io/docs/reference/generated/kubernetes-api/v1.37/";

/// Where quantities are explained.
pub const QUANTITY_PAGE: &str =
    "https://kubernetes.io/docs/concepts/configuration/manage-resources-containers/#resource-units-in-kubernetes";

/// With fewer fields in all, a type is as quickly read in place.
const FEWEST_FIELDS: usize = 3;

/// An object with no descriptions could be the author's own, unless it has this many fields of its own.
const FEWEST_UNDESCRIBED_FIELDS: usize = 5;

/// Generators write some of the fields of an embedded `metadata`, or none.
const PARTIAL_TYPE: &str = "ObjectMeta";

/// A type of the Kubernetes API.
pub struct KubernetesType {
    pub name: &'static str,
    /// None if the newest release no longer has it.
    anchor: Option<&'static str>,
    fields: BTreeMap<&'static str, TypeField>,
}

struct TypeField {
    is_in_every_release: bool,
    /// The names of the types that it holds in some release, inside any lists and maps.
    holds: Vec<&'static str>,
    /// The first words of its description.
    opening: &'static str,
}

static TYPES: LazyLock<BTreeMap<&str, KubernetesType>> = LazyLock::new(|| {
    let mut types: Vec<KubernetesType> = Vec::new();
    for row in include_str!("kubernetes_types.tsv").lines() {
        match (&row.split('\t').collect::<Vec<&str>>()[..], types.last_mut()) {
            (&["", name, holds, opening], Some(holder)) => {
                let holds = holds.split(',').filter(|name| *name != "-").collect();
                let field = TypeField { is_in_every_release: !name.ends_with('?'), holds, opening };
                holder.fields.insert(name.trim_end_matches('?'), field);
            }
            (&[name, anchor], _) => {
                types.push(KubernetesType { name, anchor: (anchor != "-").then_some(anchor), fields: BTreeMap::new() })
            }
            _ => {}
        }
    }
    types.into_iter().map(|known| (known.name, known)).collect()
});

/// The type that the object `schema`, in a field called `field_name`, plainly is.
pub fn recognise(schema: Schema<'_>, field_name: &str) -> Option<&'static KubernetesType> {
    let described = schema.properties().filter(|(_, field)| field.description().is_some()).count();
    // A compound name such as `matchExpressions` is no coincidence, where `name` and `selector` may be.
    let is_distinctive = schema.property_count() >= FEWEST_UNDESCRIBED_FIELDS
        || (schema
            .properties()
            .any(|(name, field)| name.contains(char::is_uppercase) && innermost(field).has_properties()));
    let mut candidates = Vec::new();
    for known in TYPES.values().filter(|known| known.anchor.is_some()) {
        if known.is_complete_in(schema) && known.fields_matched(schema).is_some_and(|count| count >= FEWEST_FIELDS) {
            let alike = known.descriptions_matched(schema);
            // An author who has described the fields has something of their own to say.
            if 2 * alike > described || (described == 0 && is_distinctive) {
                candidates.push(((alike, known.name.eq_ignore_ascii_case(field_name)), known));
            }
        }
    }
    candidates.sort_by_key(|(likeness, _)| *likeness);
    match candidates[..] {
        [.., (second, _), (best, _)] if second == best => None,
        _ => candidates.last().map(|(_, known)| *known),
    }
}

impl KubernetesType {
    /// Where Kubernetes describes it.
    pub fn address(&self) -> String {
        format!("{REFERENCE}#{}", self.anchor.unwrap_or_default())
    }

    fn is_complete_in(&self, schema: Schema<'_>) -> bool {
        self.fields.iter().all(|(name, field)| !field.is_in_every_release || schema.property(name).is_some())
    }

    /// How many fields `schema` has at any depth, if each is one of this type's and has no rule of the author's.
    fn fields_matched(&self, schema: Schema<'_>) -> Option<usize> {
        let mut count = 0;
        for (name, property) in schema.properties() {
            let (holds, inner) = (&self.fields.get(name)?.holds, innermost(property));
            if property.rules().len() + inner.rules().len() > 0 {
                return None;
            }
            if holds.is_empty() && !inner.has_properties() {
                count += 1;
                continue;
            }
            let held = holds.iter().filter_map(|name| TYPES.get(name));
            let mut whole = held.filter(|held| held.name == PARTIAL_TYPE || held.is_complete_in(inner));
            count += 1 + whole.find_map(|held| held.fields_matched(inner))?;
        }
        Some(count)
    }

    fn descriptions_matched(&self, schema: Schema<'_>) -> usize {
        let begins_alike = |(name, property): &(&str, Schema<'_>)| {
            let (Some(field), Some(description)) = (self.fields.get(name), property.description()) else {
                return false;
            };
            let mut words = description.split(|it: char| !it.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
            field.opening.split(' ').all(|expected| words.next().is_some_and(|it| it.eq_ignore_ascii_case(expected)))
        };
        schema.properties().filter(begins_alike).count()
    }
}

fn innermost(mut schema: Schema<'_>) -> Schema<'_> {
    while let Some(inner) = schema.items().or(schema.values()) {
        schema = inner;
    }
    schema
}

/// Whether `schema` is that of a `Quantity`. Each generator spells the pattern in its own way, so this tries it out.
pub fn is_quantity(schema: Schema<'_>) -> bool {
    let Some(pattern) = schema.pattern().filter(|_| json_types::of(schema).len() > 1) else { return false };
    let matches = |text: &&str| regex::is_match(pattern, text) == Some(true);
    ["2", "0.5", "500m", "2Gi", "1e3"].iter().all(matches) && !["5s", "5%", "2GB", "two"].iter().any(matches)
}
