//! The `length` of a map, which schemars takes and then ignores.

use serde_json::{Map, Value, json};

use super::properties;
use super::source::{CONTENT, Candidates, Length, Source};
use crate::crd::items;
use crate::schema::field::{LENGTH, MISTAKE};
use crate::schema::read::definition_name;

/// References and `Option`s around a map are followed this far.
const MAX_WRAPPERS: usize = 8;

const UNKNOWN_BOUND: &str = "schemars ignores `length` on a map; use `#[schemars(transform = field::length(..=MAX))]`";

/// Bounds each field of the struct `schema` that is a map, or a list of maps, and declares a length.
pub fn bound_maps(schema: &mut Value, structs: &Candidates<'_>, definitions: &Map<String, Value>) {
    let is_declared = |name: &&String| structs.any(name, |field| field.length.or(field.inner_length).is_some());
    for name in Vec::from_iter(properties(schema).map(|(name, _)| name).filter(is_declared).cloned()) {
        bound_member(&mut schema["properties"][&name], &name, structs, definitions);
    }
}

/// The same for the definition `name`, if it is that of a newtype.
pub fn bound_definition(schema: &mut Value, name: &str, source: &Source, definitions: &Map<String, Value>) {
    // A struct may have the name of a newtype in another module.
    if schema.get("properties").is_none() || source.structs(schema, Some(name)).types().is_empty() {
        bound_member(schema, CONTENT, &source.newtypes(name), definitions);
    }
    if source.has_lost_length(name) && schema.is_object() {
        schema[MISTAKE] = UNKNOWN_BOUND.into();
    }
}

fn bound_member(schema: &mut Value, name: &str, types: &Candidates<'_>, definitions: &Map<String, Value>) {
    if types.any(name, |field| field.length.is_some()) {
        bound(schema, types.agreed(name, |field| field.length), definitions);
    }
    if let Some(items) = schema.get_mut("items").filter(|_| types.any(name, |field| field.inner_length.is_some())) {
        bound(items, types.agreed(name, |field| field.inner_length), definitions);
    }
}

fn bound(schema: &mut Value, length: Option<Length>, definitions: &Map<String, Value>) {
    if !is_object(schema, definitions, 0) || schema.get(LENGTH).is_some() {
        return;
    }
    match length.filter(|length| !length.is_computed) {
        Some(Length { min, max, .. }) => schema[LENGTH] = json!({"min": min, "max": max}),
        None => schema[MISTAKE] = UNKNOWN_BOUND.into(),
    }
}

fn is_object(schema: &Value, definitions: &Map<String, Value>, depth: usize) -> bool {
    let target = schema["$ref"].as_str().and_then(definition_name).and_then(|name| definitions.get(&name));
    let mut inner = target.into_iter().chain(items(&schema["anyOf"]).first());
    schema["type"] == "object"
        || schema["type"][0] == "object"
        || depth < MAX_WRAPPERS && inner.any(|inner| is_object(inner, definitions, depth + 1))
}
