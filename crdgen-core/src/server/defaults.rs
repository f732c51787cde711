//! What the server asks of each `default` when a CRD is created. [`cel::check`](super::cel::check) runs the rules on them.

use serde_json::{Value, json};

use super::{Violation, object_meta, prune, structure};
use crate::crd::{Edge, KubeVersion, Schema, SchemaNode, SchemaNodes, SchemaPath, Slot};
use crate::values::{CompiledSchema, FieldTrail, Subject, Validation, Violations, list_types, validate};

/// A fault in a default.
#[derive(Clone, Debug)]
pub struct InvalidDefault {
    /// Where the default is.
    pub path: SchemaPath,
    /// What the fault leads to.
    pub effect: Effect,
    /// The fault.
    pub violation: Violation,
}

/// What an [`InvalidDefault`] leads to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The server refuses the CRD. The violation's path starts at the default.
    CrdRefused,
    /// The server refuses the CRD, as the default is for the metadata of a resource and makes that invalid. The
    /// violation's path starts at that resource.
    MetadataRefused,
    /// The server misses the fault, and then refuses each resource that takes the default.
    ResourcesRefused,
    /// crdgen could not check the default.
    Unknown,
}

/// The faults in the defaults of `schemas`.
pub fn check(schemas: &SchemaNodes<'_>, version: KubeVersion) -> Vec<InvalidDefault> {
    let mut faults = Vec::new();
    // A schema is compiled with all that is inside it, so the defaults further down reuse it.
    let mut outermost: Option<(usize, CompiledSchema<'_>)> = None;
    for node in schemas.with("default").filter(|node| !node.in_junctor) {
        let Some(default) = node.default() else { continue };
        if outermost.as_ref().and_then(|(depth, outer)| find(node, outer, *depth)).is_none() {
            let slot = if node.edge == Edge::Root { Slot::resource(node.schema) } else { Slot::value(node.schema) };
            outermost = Some((node.depth, CompiledSchema::new(slot, node.path.clone())));
        }
        if let Some(schema) = outermost.as_ref().and_then(|(depth, outer)| find(node, outer, *depth)) {
            let found = check_default(node, schema, default, version).into_iter();
            let path = node.path.child("default");
            faults.extend(found.map(|(effect, violation)| InvalidDefault { path: path.clone(), effect, violation }));
        }
    }
    faults
}

/// The compiled form of `node`, if it is inside `outer`, which is at that depth.
fn find<'c, 'a>(node: &SchemaNode<'_>, outer: &'c CompiledSchema<'a>, depth: usize) -> Option<&'c CompiledSchema<'a>> {
    if node.depth <= depth {
        return (node.path == outer.path).then_some(outer);
    }
    let parent = find(node.parent()?, outer, depth)?;
    match node.edge {
        Edge::Property(name) => parent.property(name),
        Edge::Values => parent.values.as_deref(),
        _ => parent.items.as_deref(),
    }
}

fn check_default(
    node: &SchemaNode<'_>,
    schema: &CompiledSchema<'_>,
    default: &Value,
    version: KubeVersion,
) -> Vec<(Effect, Violation)> {
    let mut faults = Vec::new();
    let mut add = |effect: Effect, found: Violations| {
        faults.extend(found.refusals.into_iter().map(|violation| (effect, violation)));
        faults.extend(found.undecided.map(|violation| (Effect::Unknown, violation)));
        faults.is_empty()
    };
    let is_checked = std::iter::once(node).chain(node.ancestors()).all(|each| each.edge != Edge::Values);
    let is_worth_more = match structure::enclosing_resource(node) {
        // The default of an object may be completed by those of its fields, so only scalars are judged.
        _ if !is_checked => !default.is_object() && !default.is_array(),
        Some(resource) => {
            add(Effect::MetadataRefused, as_metadata(node, default, resource));
            add(Effect::CrdRefused, validate(schema, default, Subject::Default, version))
        }
        None => add(Effect::CrdRefused, as_written(schema, default, version)),
    };
    if is_worth_more {
        let mut found = validate(schema, default, Subject::Resource, version);
        list_types::check(schema, default, &FieldTrail::root(), &mut found);
        add(Effect::ResourcesRefused, found);
    }
    faults
}

/// A default must have nothing to prune, and pass its schema before the defaults of its own fields are filled in.
fn as_written(schema: &CompiledSchema<'_>, default: &Value, version: KubeVersion) -> Violations {
    let (mut value, mut found, root) = (default.clone(), Violations::default(), FieldTrail::root());
    let pruned = prune::prune(schema, &mut value);
    for field in pruned.unknown.iter().filter(|field| !field.is_in_metadata()) {
        if !found.is_full() {
            found.add(field.violation());
        }
    }
    found.extend(pruned.malformed);
    if schema.is_resource && !schema.is_embedded && value.is_object() {
        object_meta::check_resource(&value, &root, &mut found);
    }
    object_meta::check_embedded(schema, &value, &root, &mut found);
    Validation::new(version, Subject::Default, &mut found).check(schema, &value, None, &root);
    found
}

/// What is wrong with a resource that holds nothing but this default for a part of its metadata.
fn as_metadata(node: &SchemaNode<'_>, default: &Value, resource: &SchemaNode<'_>) -> Violations {
    let within = std::iter::once(node).chain(node.ancestors()).take_while(|inner| inner.depth > resource.depth);
    let held = within.fold(default.clone(), |value, inner| match inner.edge {
        Edge::Property(name) => json!({name: value}),
        _ => json!([value]),
    });
    let mut object = json!({"apiVersion": "v1", "kind": "Kind"});
    for (name, value) in held.as_object().into_iter().flatten() {
        object[name] = value.clone();
    }
    let (bare, mut found) =
        (CompiledSchema::new(Slot::resource(Schema::EMPTY), SchemaPath::root()), Violations::default());
    found.extend(prune::prune(&bare, &mut object).malformed);
    object_meta::check_resource(&object, &FieldTrail::root(), &mut found);
    found
}
