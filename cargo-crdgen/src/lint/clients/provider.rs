//! The type that the Terraform provider builds for a custom resource from its schema.

use std::collections::HashSet;

use serde_json::Value;

use crate::lint::CrdUnderCheck;
use crdgen_core::crd::{Edge, SchemaNode, Step};

/// How many levels of a schema the provider follows before it gives up.
pub const DEEPEST_LEVEL: usize = 50;

/// The spelling that hides a schema from the provider and not from the server.
pub const TYPELESS_HELP: &str = "drop its `type` and add `x-kubernetes-preserve-unknown-fields: true`, which keeps the \
    checks inside it; `SafeCrd` does so unless a rule or default needs the type";

/// What the provider makes of one schema. It goes by `type` alone, not by `x-kubernetes-preserve-unknown-fields`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    /// Takes its type from the configuration. The provider does not look inside the schema.
    Untyped,
    Scalar,
    /// Has exactly the declared fields.
    Object,
    Map,
    List,
}

impl Shape {
    pub fn of(schema: &Value) -> Self {
        match schema["type"].as_str() {
            Some("array") => Shape::List,
            Some("object") if fields(schema).next().is_some() => Shape::Object,
            Some("object") if schema["additionalProperties"].is_object() => Shape::Map,
            None | Some("") if schema["x-kubernetes-int-or-string"] == true => Shape::Scalar,
            None | Some("" | "object") => Shape::Untyped,
            Some(_) => Shape::Scalar,
        }
    }
}

/// The declared fields of `schema`.
pub fn fields(schema: &Value) -> impl Iterator<Item = (&str, &Value)> {
    schema["properties"].as_object().into_iter().flatten().map(|(name, field)| (name.as_str(), field))
}

/// The schemas of a CRD's required fields, by address, so that asking about one does not search its siblings.
pub struct Required(HashSet<*const Value>);

impl Required {
    pub fn of(crd: &CrdUnderCheck<'_>) -> Self {
        let holders = crd.schemas.with("required").map(|schema| schema.value);
        let fields = holders.flat_map(|holder| required(holder).filter_map(|name| holder["properties"].get(name)));
        Self(fields.map(std::ptr::from_ref).collect())
    }

    pub fn contains(&self, field: &Value) -> bool {
        self.0.contains(&std::ptr::from_ref(field))
    }
}

/// The names of the fields that `schema` requires.
pub fn required(schema: &Value) -> impl Iterator<Item = &str> {
    schema["required"].as_array().into_iter().flatten().filter_map(Value::as_str)
}

/// Whether `is_wanted` holds for `schema`, or for a schema that is part of its type. Nobody configures
/// `managedFields`, so they do not count.
pub fn holds(schema: &Value, is_wanted: &impl Fn(&Value, Shape) -> bool) -> bool {
    let shape = Shape::of(schema);
    is_wanted(schema, shape)
        || match shape {
            Shape::Object => fields(schema).any(|(name, field)| name != "managedFields" && holds(field, is_wanted)),
            Shape::Map => holds(&schema["additionalProperties"], is_wanted),
            Shape::List => schema["items"].is_object() && holds(&schema["items"], is_wanted),
            Shape::Untyped | Shape::Scalar => false,
        }
}

/// Whether any part of `schema`'s type is left to the configuration.
pub fn holds_untyped(schema: &Value) -> bool {
    holds(schema, &|_, shape| shape == Shape::Untyped)
}

/// Whether the server offers the version that `schema` belongs to.
pub fn is_served(crd: &CrdUnderCheck<'_>, schema: &SchemaNode<'_>) -> bool {
    let root = schema.ancestors().last().unwrap_or(schema);
    let version = root.path.parent().and_then(|holder| holder.parent()?.find(crd.root.value));
    version.is_some_and(|version| version["served"] == true)
}

/// Whether the provider comes to `schema` while it builds the type.
pub fn is_reached(crd: &CrdUnderCheck<'_>, schema: &SchemaNode<'_>) -> bool {
    let follows = |child: &SchemaNode<'_>| {
        child.parent().is_none_or(|parent| {
            matches!(
                (Shape::of(parent.value), child.edge),
                (Shape::Object, Edge::Property(_)) | (Shape::Map, Edge::Values) | (Shape::List, Edge::Items)
            )
        })
    };
    schema.depth <= DEEPEST_LEVEL + 1 && follows(schema) && schema.ancestors().all(follows) && is_served(crd, schema)
}

/// Whether users write the values of `schema`. The server and the operator write the root's `status` and `metadata`,
/// and an object's `managedFields` at any depth.
pub fn is_configured(crd: &CrdUnderCheck<'_>, schema: &SchemaNode<'_>) -> bool {
    let is_kept_by_others = |schema: &SchemaNode<'_>| match schema.edge {
        Edge::Property("status" | "metadata") => schema.depth == 2,
        Edge::Property("managedFields") => schema.parent().is_some_and(|parent| name(parent) == "metadata"),
        _ => false,
    };
    !schema.in_junctor
        && schema.depth <= DEEPEST_LEVEL
        && !std::iter::once(schema).chain(schema.ancestors()).any(is_kept_by_others)
        && is_served(crd, schema)
}

/// Whether `schema` gives the type of something in a user's `manifest`.
pub fn is_managed(crd: &CrdUnderCheck<'_>, schema: &SchemaNode<'_>) -> bool {
    is_configured(crd, schema) && is_reached(crd, schema)
}

/// The maps in a user's `manifest` that hold more than scalars, and are inside no other map.
pub fn outermost_maps<'s, 'a>(crd: &'s CrdUnderCheck<'a>) -> impl Iterator<Item = &'s SchemaNode<'a>> {
    let is_map = |schema: &SchemaNode<'_>| Shape::of(schema.value) == Shape::Map;
    let maps = crd.schemas.with("additionalProperties").filter(move |schema| is_map(schema));
    let of_more_than_scalars = maps.filter(|map| Shape::of(&map.value["additionalProperties"]) != Shape::Scalar);
    of_more_than_scalars.filter(move |map| is_managed(crd, map) && !map.ancestors().any(is_map))
}

/// What messages call `schema`: the field of a resource that it describes.
pub fn describe(schema: &SchemaNode<'_>) -> String {
    match schema.path.child("type").field().to_string() {
        field if field.is_empty() => "the resource".to_owned(),
        field => format!("`{field}`"),
    }
}

fn name<'s>(schema: &'s SchemaNode<'_>) -> &'s str {
    schema.path.last().and_then(Step::name).unwrap_or_default()
}
