//! From a JSON Schema to a shape: follows references, and stops where inlining them would never end or would explode.

mod bounds;
mod builtin;
mod formats;
mod keywords;
mod options;
mod portable;
mod references;

use std::collections::HashMap;
use std::rc::Rc;

use serde_json::{Map, Value};

pub use super::builtin::is_builtin;
pub use bounds::restore_bounds;
pub use builtin::QUANTITY;
pub use formats::{base64, integer_range};
pub use portable::respell;
pub use references::definition_name;

use self::references::References;
use super::algebra::{merge, union};
use super::field::OPAQUE;
use super::shape::{JsonKind, Junction, Object, OtherMembers, TypeShape};
use crate::crd::terraform;

/// The level at which a struct or list is kept whole, the root being 1. Terraform gives up beyond level 50, and a list
/// needs one more for its items.
const MAX_DEPTH: usize = terraform::DEEPEST_LEVEL - 1;
/// How often a recursive type appears inside itself, at most.
const MAX_REPEATS: usize = 3;
/// The weight of a schema of the author's. A built-in one weighs 1, as it needs no checks and loses its description.
const OWN_WEIGHT: usize = 3;
/// The weight beyond which etcd would not store the CRD.
const MAX_WEIGHT: usize = 30_000;
/// The weight that unrolling recursion may add.
const UNROLLING_WEIGHT: usize = 1_800;
/// What a type beyond [`MAX_WEIGHT`] is cut down to: about what a client-side apply takes.
const CUT_WEIGHT: usize = 6_000;

/// The shape of `root`, whose references lead to `definitions`.
pub fn read(root: &Value, definitions: &Map<String, Value>) -> TypeShape {
    let attempt = |depth, repeats, limit| {
        let references = References::new(root, definitions);
        let mut reader = Reader { references, depth, repeats, limit, ..Reader::default() };
        let shape = reader.child(root);
        (reader.weight <= limit).then_some((shape, reader))
    };
    let best = match attempt(MAX_DEPTH, 0, MAX_WEIGHT) {
        Some(first) if !first.1.met_recursion => Some(first),
        Some(first) => {
            let limit = first.1.weight + UNROLLING_WEIGHT;
            (1..=MAX_REPEATS).map_while(|repeats| attempt(MAX_DEPTH, repeats, limit)).last().or(Some(first))
        }
        None => {
            let deepest = (3..MAX_DEPTH).map_while(|depth| attempt(depth, 0, CUT_WEIGHT)).last();
            deepest.or_else(|| attempt(2, 0, usize::MAX))
        }
    };
    best.map_or_else(TypeShape::any, |(shape, _)| shape)
}

/// One attempt to read a schema within limits.
#[derive(Default)]
struct Reader<'a> {
    references: References<'a>,
    depth: usize,
    repeats: usize,
    limit: usize,
    /// The definitions being read, outermost first.
    open: Vec<(String, &'a Value)>,
    level: usize,
    weight: usize,
    met_recursion: bool,
    /// The outline of each definition that has been cut.
    outlines: HashMap<&'a Value, TypeShape>,
    /// The number of definitions whose outlines are being worked out.
    outlining: usize,
}

impl<'a> Reader<'a> {
    /// The shape of a field, an item or a map's value.
    fn child(&mut self, schema: &'a Value) -> TypeShape {
        self.level += 1;
        let outline = (self.level >= self.depth).then(|| self.outline(schema));
        let shape = match outline.filter(|outline| outline.object.is_some() || !outline.lists.is_empty()) {
            Some(outline) => self.cut(schema, outline),
            None => keywords::infer_type(schema, self.part(schema)),
        };
        self.level -= 1;
        kept_if_unconstrained(shape)
    }

    /// The shape of a child or of a branch. Past the limit it reads nothing more, and the attempt is void.
    fn part(&mut self, schema: &'a Value) -> TypeShape {
        self.weight += if self.is_in_builtin() { 1 } else { OWN_WEIGHT };
        if self.weight > self.limit { TypeShape::default() } else { self.schema(schema) }
    }

    fn schema(&mut self, schema: &'a Value) -> TypeShape {
        if schema[OPAQUE] == true {
            return merge(keywords::annotations(schema), self.outline(schema));
        }
        let scopes = self.references.enter(schema);
        let mut shape = self.keywords(schema);
        let takes_objects_only = shape.kind() == Some(JsonKind::Object);
        if let Some(reference) = schema["$ref"].as_str() {
            let target = self.reference(reference);
            shape = merge(shape, if takes_objects_only { flattened(target) } else { target });
        }
        for part in branches(schema, "allOf").unwrap_or_default() {
            match portable::check(part, schema) {
                Some(check) => keywords::require(&mut shape, &keywords::nested(check)),
                None => shape = merge(shape, self.part(part)),
            }
        }
        for (keyword, junction) in [("oneOf", Junction::One), ("anyOf", Junction::Any)] {
            let Some(branches) = branches(schema, keyword) else { continue };
            if let Some(check) = portable::junctor(keyword, branches, schema) {
                keywords::require(&mut shape, &check);
                continue;
            }
            let variants = branches.iter().map(|branch| self.variant(branch, takes_objects_only)).collect();
            shape = merge(shape, union(variants, junction));
        }
        self.references.leave(scopes);
        keywords::finish(schema, &mut shape);
        if !self.is_in_builtin() {
            builtin::recognize(schema, &mut shape);
        }
        shape
    }

    fn is_in_builtin(&self) -> bool {
        self.open.last().is_some_and(|(name, _)| is_builtin(name))
    }

    fn variant(&mut self, branch: &'a Value, takes_objects_only: bool) -> TypeShape {
        let shape = self.part(branch);
        // schemars writes `{}` for the `None` of a flattened `Option`, and `true` for a `Value`.
        let is_absence = takes_objects_only && branch.as_object().is_some_and(Map::is_empty);
        let shape = if is_absence { shape } else { kept_if_unconstrained(shape) };
        closed_if_wrapping(if takes_objects_only { flattened(shape) } else { shape })
    }

    fn reference(&mut self, reference: &str) -> TypeShape {
        let Some((name, target)) = self.references.resolve(reference) else {
            let mut shape = TypeShape::any();
            shape.about.loose(format!("`{reference}` leads to no schema, so any value is admitted"));
            return shape;
        };
        let repeats = self.open.iter().filter(|(open_name, open)| *open_name == name && *open == target).count();
        self.met_recursion |= repeats > 0;
        let mut shape = if repeats > self.repeats {
            let mut shape = merge(keywords::annotations(target), self.outline(target));
            shape
                .about
                .loose(format!("`{name}` is recursive: from this level down its values are kept but not checked"));
            shape
        } else if self.open.len() >= 2 * self.depth {
            let outline = self.outline(target);
            self.cut(target, outline)
        } else {
            self.open.push((name.clone(), target));
            let shape = keywords::infer_type(target, self.schema(target));
            self.open.pop();
            builtin::correct(&name, target, shape)
        };
        shape.about.origins.insert(0, name);
        shape
    }

    fn cut(&mut self, schema: &Value, outline: TypeShape) -> TypeShape {
        self.weight += OWN_WEIGHT;
        let reason = match self.depth {
            MAX_DEPTH => "Terraform cannot read a schema of more than 50 levels",
            _ => "the whole type is too large for a CRD",
        };
        let mut shape = merge(keywords::annotations(schema), outline);
        shape.about.loose(format!("{reason}: from this level down values are kept but not checked"));
        shape
    }

    fn outline_of_definition(&mut self, definition: &'a Value) -> TypeShape {
        if let Some(known) = self.outlines.get(definition) {
            return known.clone();
        } else if self.outlining >= MAX_DEPTH {
            return TypeShape::any();
        }
        // A definition that is one of its own variants adds no kind to itself.
        self.outlines.insert(definition, TypeShape::default());
        self.outlining += 1;
        let outline = self.outline(definition);
        self.outlining -= 1;
        self.outlines.insert(definition, outline.clone());
        outline
    }

    /// Every value of the kinds that `schema` has.
    fn outline(&mut self, schema: &'a Value) -> TypeShape {
        let mut shape = keywords::kinds(schema);
        if let Some((_, target)) = schema["$ref"].as_str().and_then(|reference| self.references.resolve(reference)) {
            shape = merge(shape, self.outline_of_definition(target));
        }
        for part in branches(schema, "allOf").unwrap_or_default() {
            shape = merge(shape, self.outline(part));
        }
        if shape.kind() != Some(JsonKind::Object) {
            for variants in ["oneOf", "anyOf"].into_iter().filter_map(|keyword| branches(schema, keyword)) {
                shape =
                    merge(shape, union(variants.iter().map(|variant| self.outline(variant)).collect(), Junction::Any));
            }
        }
        TypeShape::opaque(&shape.kinds(), shape.null || schema["nullable"] == true)
    }
}

fn branches<'a>(schema: &'a Value, keyword: &str) -> Option<&'a [Value]> {
    schema[keyword].as_array().map(Vec::as_slice)
}

/// A schema that says nothing of objects' fields and admits every kind is a `Value`, which keeps them all.
fn kept_if_unconstrained(mut shape: TypeShape) -> TypeShape {
    if shape.kinds() == JsonKind::ALL && shape.object.as_ref().is_some_and(|object| object.names().is_empty()) {
        shape.keep_unknown_fields();
    }
    shape
}

/// An internally tagged variant that wraps an externally tagged enum has two members and no more, which schemars forgets.
fn closed_if_wrapping(mut shape: TypeShape) -> TypeShape {
    let is_tag = |field: &Rc<TypeShape>| field.words().is_some_and(|words| words.len() == 1);
    let is_wrapping = shape.object.as_deref().is_some_and(|object| {
        let wraps = matches!(&object.choices[..], [only] if only.keys().is_some());
        wraps && object.rest == OtherMembers::Ignored && object.fields.len() == 1 && object.fields.values().all(is_tag)
    });
    if let Some(object) = is_wrapping.then(|| shape.object_mut()).flatten() {
        object.rest = OtherMembers::Denied;
    }
    shape
}

/// What serde makes of a value that is written among an object's fields: a unit variant becomes a key whose value is
/// null, and a unit becomes nothing.
fn flattened(shape: TypeShape) -> TypeShape {
    let words = shape.hull(JsonKind::String).values.unwrap_or_default();
    let unit_variant = |name: &str| {
        let fields = [(name.to_owned(), Rc::new(TypeShape::of(&[], true)))].into();
        Rc::new(Object { fields, required: [name.to_owned()].into(), rest: OtherMembers::Ignored, ..Object::default() })
    };
    let mut variants: Vec<Rc<Object>> = words.iter().filter_map(Value::as_str).map(unit_variant).collect();
    variants.extend(shape.object.clone().or_else(|| shape.null.then(Rc::default)));
    let variants: Vec<TypeShape> =
        variants.into_iter().map(|one| TypeShape { object: Some(one), ..TypeShape::default() }).collect();
    let junction = if words.is_empty() { Junction::Any } else { Junction::One };
    let object = union(variants, junction).object;
    TypeShape { null: false, scalars: Default::default(), lists: Vec::new(), object, ..shape }
}
