//! Finds out what a type reads that schemars does not say, and writes that into the schema.
//!
//! schemars gives a `SocketAddr` as any string, a `u16` key as any digits, and an alias not at all. There are two ways
//! to know better:
//!
//! - Asking `Deserialize`. Offered a value that it cannot use, serde says what it expected. Each question is a `probe`,
//!   a tiny document that follows a `route` to one value, with a `filler` for each field that serde needs on the way.
//! - The attributes that the derive read in the type's `source`. They say what to ask where serde lists no names, and
//!   decide only where it cannot be asked.
//!
//! Asking runs in the operator, so it must be harmless. A type is given no text that its schema forbids, a function of
//! the author's is given none unless it only hands it to a parser, and one that may panic is never run.

mod aliases;
mod cases;
mod fields;
mod filler;
mod guesses;
mod keys;
mod lengths;
mod probe;
mod route;
mod source;
mod strings;
mod variants;
pub mod volatile;

use std::collections::HashMap;

use serde_json::{Map, Value};

pub use self::aliases::other_names;
pub use self::probe::{Reader, reader};

use self::filler::Fillers;
use self::route::{Route, Siblings};
use self::source::{Candidates, Source};
use super::read::{QUANTITY, definition_name, is_builtin};
use super::written::is_closed;
use crate::crd::items;

/// On a field or an externally tagged variant, under the name that serde writes: its other names.
pub const ALIASES: &str = "x-crdgen-aliases";

/// On the copy under each of those other names: the name that serde writes.
pub const ALIAS_OF: &str = "x-crdgen-alias-of";

/// On a unit enum, a tag, or a map with enum keys: each variant's name that is an alias, with the one that it stands for.
pub const VALUE_ALIASES: &str = "x-crdgen-value-aliases";

/// On a field for which serde writes no null, and reads null as it reads absence.
pub const SKIPS_NULL: &str = "x-crdgen-skips-null";

/// On a field that is in the schema for writing only.
pub const WRITTEN_ONLY: &str = "x-crdgen-written-only";

/// On the rule of a struct that is flattened as an `Option`: the fields without which it does not apply.
pub const APPLIES_WITH: &str = "x-crdgen-applies-with";

/// A remark on something that could not be found out here.
pub const UNKNOWN: &str = "x-crdgen-unknown";

/// On a map: the schemars format of its integer keys.
pub const KEY_FORMAT: &str = "x-crdgen-key-format";

/// On a `Quantity` that reads a fraction, as it does from k8s-openapi 0.27 on. The schemas do not differ.
pub const READS_FRACTIONS: &str = "x-crdgen-reads-fractions";

/// On a string: a text that its parser is known to read.
const FILLER: &str = "x-crdgen-filler";

/// Nothing deeper than this is asked about, since nothing deeper is written.
const MAX_DEPTH: usize = 100;

/// Improves `root` and the `definitions` that it uses. `source` is the derive's JSON, and may be empty.
pub fn consult(read: Reader, source: &str, root: &mut Value, definitions: &mut Map<String, Value>) {
    let source = &Source::parse(source);
    let mut session = Session { source, definitions, visited: HashMap::new(), depth: 0, in_builtin: false };
    session.visit(root, &Visit::new(Route::root(read)));
}

struct Session<'a> {
    source: &'a Source,
    /// A definition that is being visited has been taken, and is null.
    definitions: &'a mut Map<String, Value>,
    /// The definitions that have been visited, each with the best view that was had of it.
    visited: HashMap<String, View>,
    depth: usize,
    /// Whether a built-in type is being visited, which hides nothing but what its quantities read.
    in_builtin: bool,
}

/// How much a type gives away at one of the places where it is used, worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum View {
    Unreachable,
    Shared,
    Buffered,
    Direct,
}

/// Where a schema is met.
#[derive(Clone)]
struct Visit {
    route: Route,
    /// What the schemas around this one need in the same object.
    siblings: Siblings,
    /// The name of the definition or variant that this is the schema of.
    label: Option<String>,
    /// Whether it is a branch of `oneOf` or `anyOf`.
    is_branch: bool,
    /// Whether it is that of an externally tagged variant, whose one member is no field.
    is_keyed_variant: bool,
    /// Whether a function of the author's reads the value.
    is_handwritten: bool,
    /// Whether the value is read through `FromStr`, which does not say what it expects.
    uses_from_str: bool,
}

impl Visit {
    fn new(route: Route) -> Self {
        let siblings = Siblings::default();
        Self {
            route,
            siblings,
            label: None,
            is_branch: false,
            is_keyed_variant: false,
            is_handwritten: false,
            uses_from_str: false,
        }
    }

    /// The visit of something that this value holds, other than a struct's field.
    fn inner(&self, route: Route) -> Self {
        Self { is_handwritten: self.is_handwritten, uses_from_str: self.uses_from_str, ..Self::new(route) }
    }

    fn view(&self) -> View {
        match self.route.reach() {
            None => View::Unreachable,
            Some(_) if self.route.is_shared || self.is_handwritten => View::Shared,
            Some(reached) if reached.heard.is_direct && self.siblings.is_empty() && !self.is_branch => View::Direct,
            Some(_) => View::Buffered,
        }
    }
}

impl Session<'_> {
    fn fillers(&self) -> Fillers<'_> {
        Fillers::new(self.definitions, self.source)
    }

    fn visit(&mut self, schema: &mut Value, visit: &Visit) {
        if !schema.is_object() || self.depth >= MAX_DEPTH {
            return;
        }
        self.depth += 1;
        let is_own = !self.in_builtin;
        let structs = if is_own && !visit.is_keyed_variant && schema.get("properties").is_some() {
            self.source.structs(schema, tag_value(schema).or(visit.label.as_deref()))
        } else if let Some(label) = visit.label.as_deref().filter(|_| is_own && schema["type"] == "object") {
            self.source.empty_structs(label)
        } else {
            Candidates::default()
        };
        self.visit_fields(schema, visit, &structs);
        self.visit_parts(schema, visit);
        self.visit_items(schema, visit);
        let key = if is_own { keys::guard(schema, visit, self.source) } else { Some("a") };
        self.visit_values(schema, visit, key);
        if is_own {
            strings::guard(schema, visit);
            let siblings = self.fillers().siblings(&visit.siblings, schema, None);
            lengths::bound_maps(schema, &structs, self.definitions);
            fields::correct(schema, &visit.route, &siblings, &structs);
            aliases::add(schema, visit, &siblings, &structs, &self.fillers());
            variants::correct(schema, visit, &self.fillers());
        }
        self.depth -= 1;
    }

    fn visit_definition(&mut self, name: String, visit: &Visit) {
        let before = self.visited.get(&name).copied();
        if before == Some(View::Direct) || self.definitions.get(&name).is_none_or(Value::is_null) {
            return;
        }
        let view = visit.view();
        if Some(view) <= before {
            return;
        }
        self.visited.insert(name.clone(), view);
        let mut definition = self.definitions[&name].take();
        if name == QUANTITY && definition.is_object() && visit.route.reach().is_some_and(|reached| reached.reads(0.5)) {
            definition[READS_FRACTIONS] = true.into();
        }
        let outside = std::mem::replace(&mut self.in_builtin, is_builtin(&name));
        self.visit(&mut definition, &Visit { label: Some(name.clone()), ..visit.clone() });
        lengths::bound_definition(&mut definition, &name, self.source, self.definitions);
        self.in_builtin = outside;
        self.definitions[&name] = definition;
    }

    /// Visits the schemas that describe the same value: its reference and its variants.
    fn visit_parts(&mut self, schema: &mut Value, visit: &Visit) {
        if let Some(name) = schema["$ref"].as_str().and_then(definition_name) {
            let siblings = self.fillers().siblings(&visit.siblings, schema, Some(("$ref", 0)));
            self.visit_definition(name, &Visit { siblings, is_keyed_variant: false, ..visit.clone() });
        }
        for keyword in ["allOf", "anyOf", "oneOf"] {
            let branches = items(&schema[keyword]);
            let is_something =
                |branch: &&Value| branch["type"] != "null" && branch.as_object().is_none_or(|own| !own.is_empty());
            let is_choice = keyword != "allOf" && branches.iter().filter(is_something).count() > 1;
            for position in 0..branches.len() {
                let siblings = self.fillers().siblings(&visit.siblings, schema, Some((keyword, position)));
                let is_branch = visit.is_branch || is_choice || keyword == "oneOf";
                let branch = &schema[keyword][position];
                // In `anyOf` it may as well be an untagged struct that denies unknown fields.
                let is_no_struct = || is_closed(branch) && self.source.structs(branch, None).types().is_empty();
                let is_keyed_variant = variants::key(branch).is_some() && (keyword == "oneOf" || is_no_struct());
                let mut part = Visit { siblings, is_branch, is_keyed_variant, label: None, ..visit.clone() };
                part.route.is_shared |= is_choice && keyword == "anyOf";
                self.visit(&mut schema[keyword][position], &part);
            }
        }
    }

    fn visit_fields(&mut self, schema: &mut Value, visit: &Visit, structs: &Candidates<'_>) {
        let mut waiting: Vec<String> = properties(schema).map(|(name, _)| name.clone()).collect();
        waiting.sort();
        // The fields of a flattened struct are reached only when the parsers of the others have been recognised.
        while !waiting.is_empty() {
            let siblings = self.fillers().siblings(&visit.siblings, schema, None);
            let mut unreached = Vec::new();
            let mut has_new_filler = false;
            for name in waiting {
                let mut own = Visit::new(fields::route(&visit.route, &name, &siblings, structs));
                if visit.is_keyed_variant {
                    own = Visit { label: Some(name.clone()), ..visit.inner(visit.route.variant(&name, &siblings)) };
                } else if structs.knows(&name) {
                    own.is_handwritten = structs.any(&name, |field| field.is_handwritten);
                    own.uses_from_str = structs.any(&name, |field| field.uses_from_str);
                } else {
                    own = Visit { label: tag_value(schema).map(str::to_owned), ..visit.inner(own.route) };
                }
                let field = &mut schema["properties"][&name];
                let had_filler = field.get(FILLER).is_some();
                self.visit(field, &own);
                has_new_filler |= !had_filler && field.get(FILLER).is_some();
                if field.get(FILLER).is_none() {
                    unreached.push((name, own.route));
                }
            }
            unreached.retain(|(_, route)| has_new_filler && route.reach().is_none());
            waiting = unreached.into_iter().map(|(name, _)| name).collect();
        }
    }

    fn visit_items(&mut self, schema: &mut Value, visit: &Visit) {
        if let Some(items) = schema.get_mut("items") {
            self.visit(items, &visit.inner(visit.route.item(&[])));
        }
        let mut before = Some(Vec::new());
        for position in schema.get_mut("prefixItems").and_then(Value::as_array_mut).into_iter().flatten() {
            let route = before.as_ref().map_or_else(|| visit.route.closed(), |before| visit.route.item(before));
            self.visit(position, &visit.inner(route));
            let filler = self.fillers().value(position, 0).filter(|_| !visit.is_handwritten);
            before = before.zip(filler).map(|(before, filler)| [before, vec![filler]].concat());
        }
    }

    /// Visits the values of a map that reads `key`.
    fn visit_values(&mut self, schema: &mut Value, visit: &Visit, key: Option<&str>) {
        let keywords = ["additionalProperties", "unevaluatedProperties", "patternProperties"];
        if !keywords.iter().any(|keyword| schema[keyword].is_object()) {
            return;
        }
        let siblings = self.fillers().siblings(&visit.siblings, schema, None);
        let values = visit.inner(key.map_or_else(|| visit.route.closed(), |key| visit.route.member(key, &siblings)));
        for keyword in keywords {
            match schema.get_mut(keyword) {
                Some(Value::Object(patterns)) if keyword == "patternProperties" => {
                    patterns.values_mut().for_each(|schema| self.visit(schema, &values));
                }
                Some(schema) => self.visit(schema, &values),
                None => {}
            }
        }
    }
}

fn properties(schema: &Value) -> impl Iterator<Item = (&String, &Value)> {
    schema["properties"].as_object().into_iter().flatten()
}

/// Whether `field` has one value, apart from aliases, as the tag of a variant does.
fn is_tag(field: &Value) -> bool {
    field["const"].is_string()
        || field[VALUE_ALIASES]
            .as_object()
            .is_some_and(|aliases| field["enum"].as_array().is_some_and(|values| values.len() == aliases.len() + 1))
}

/// The name of the tag, if `schema` is that of an internally or adjacently tagged variant. schemars requires it first.
fn tag_name(schema: &Value) -> Option<&str> {
    schema["required"][0].as_str().filter(|name| is_tag(&schema["properties"][name]))
}

fn tag_value(schema: &Value) -> Option<&str> {
    let tag = &schema["properties"][tag_name(schema)?];
    tag["const"].as_str().or(tag["enum"][0].as_str())
}

/// Appends `item` to the list under `keyword`.
fn append(schema: &mut Value, keyword: &str, item: Value) {
    match schema.get_mut(keyword).and_then(Value::as_array_mut) {
        Some(list) => list.push(item),
        None => schema[keyword] = vec![item].into(),
    }
}
