//! The bounds that schemars drops from a field whose type has a name.
//!
//! schemars applies `length`, `range` and `regex` only to a schema that has a `type`, and a reference has none. They are
//! there when types are inlined, which is how kube asks. So the schema is made that way too, and the two are compared.

use std::collections::HashSet;

use schemars::{Schema, SchemaGenerator};
use serde_json::{Map, Value};

use super::definition_name;

/// What those attributes write.
const KEYWORDS: [&str; 7] = ["maxItems", "maxLength", "maximum", "minItems", "minLength", "minimum", "pattern"];

/// Types that would inline to more JSON values than this are too large for a CRD, and are not inlined.
const MAX_INLINED: usize = 300_000;
/// Nor are those that nest deeper.
const MAX_DEPTH: usize = 200;

/// Adds those bounds to `root` and the generator's definitions, which `make` has just made.
pub fn restore_bounds(generator: &mut SchemaGenerator, root: &mut Value, make: fn(&mut SchemaGenerator) -> Schema) {
    let original = generator.definitions().clone();
    if !(Inlining { definitions: &original, open: Vec::new(), size: 0 }).is_bounded(root, 0) {
        return;
    }
    let mut settings = generator.settings().clone();
    settings.inline_subschemas = true;
    let inlined = make(&mut settings.into_generator());
    let mut comparison =
        Comparison { original: &original, definitions: generator.definitions_mut(), seen: HashSet::new() };
    comparison.compare(root, inlined.as_value());
}

/// Measures a schema with its references inlined.
struct Inlining<'a> {
    definitions: &'a Map<String, Value>,
    open: Vec<String>,
    size: usize,
}

impl Inlining<'_> {
    fn is_bounded(&mut self, value: &Value, depth: usize) -> bool {
        self.size += 1;
        if self.size > MAX_INLINED || depth > MAX_DEPTH {
            return false;
        }
        if let Some(name) = target(value).filter(|name| !self.open.contains(name))
            && let Some(definition) = self.definitions.get(&name)
        {
            self.open.push(name);
            if !self.is_bounded(definition, depth + 1) {
                return false;
            }
            self.open.pop();
        }
        let members = value.as_object().into_iter().flat_map(Map::values);
        members.chain(value.as_array().into_iter().flatten()).all(|inner| self.is_bounded(inner, depth + 1))
    }
}

struct Comparison<'a> {
    original: &'a Map<String, Value>,
    definitions: &'a mut Map<String, Value>,
    seen: HashSet<String>,
}

impl Comparison<'_> {
    /// Gives `schema` the bounds that only `inlined` has.
    fn compare(&mut self, schema: &mut Value, inlined: &Value) {
        // An `Option` of an inlined type has null in its `type`, unless that type has branches.
        let is_option = schema["anyOf"][1]["type"] == "null" && schema["anyOf"][0].get("$ref").is_some();
        if is_option && inlined["anyOf"][1]["type"] != "null" {
            return self.compare(&mut schema["anyOf"][0], inlined);
        }
        if let Some(name) = target(schema).filter(|_| inlined.get("$ref").is_none()) {
            self.restore(schema, &name, inlined);
        }
        let Some(keywords) = schema.as_object_mut() else { return };
        for (keyword, own) in keywords {
            let theirs = &inlined[keyword];
            match (keyword.as_str(), own) {
                ("items" | "additionalProperties" | "unevaluatedProperties", own) => self.compare(own, theirs),
                ("properties" | "patternProperties", Value::Object(own)) => {
                    own.iter_mut().for_each(|(name, member)| self.compare(member, &theirs[name]));
                }
                ("allOf" | "anyOf" | "oneOf" | "prefixItems", Value::Array(own)) => {
                    own.iter_mut().enumerate().for_each(|(index, branch)| self.compare(branch, &theirs[index]));
                }
                _ => {}
            }
        }
    }

    /// `schema` refers to the definition `name`.
    fn restore(&mut self, schema: &mut Value, name: &str, inlined: &Value) {
        let Some(definition) = self.original.get(name).filter(|_| inlined.is_object()) else { return };
        copy_bounds(inlined, definition, schema);
        // `inner(..)` on a type that wraps a list.
        let mut items = Value::from(Map::new());
        if definition.get("items").is_some_and(|items| items.get("type").is_some()) {
            copy_bounds(&inlined["items"], &definition["items"], &mut items);
        }
        if items.as_object().is_some_and(|bounds| !bounds.is_empty()) {
            schema["items"] = items;
        }
        if self.seen.insert(name.to_owned()) {
            // What this one field adds is no part of the definition.
            let mut shared = inlined.clone();
            if definition.get("$ref").is_some() {
                shared
                    .as_object_mut()
                    .into_iter()
                    .for_each(|keywords| keywords.retain(|key, _| !KEYWORDS.contains(&key.as_str())));
            }
            let mut restored = definition.clone();
            self.compare(&mut restored, &shared);
            self.definitions.insert(name.to_owned(), restored);
        }
    }
}

/// Copies to `schema` the bounds that `inlined` has and `definition` does not.
fn copy_bounds(inlined: &Value, definition: &Value, schema: &mut Value) {
    for keyword in KEYWORDS {
        if let Some(bound) = inlined.get(keyword).filter(|bound| definition[keyword] != **bound) {
            schema[keyword] = bound.clone();
        }
    }
}

fn target(schema: &Value) -> Option<String> {
    definition_name(schema["$ref"].as_str()?)
}
