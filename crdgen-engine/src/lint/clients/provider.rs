//! Which schemas of a CRD matter to the Terraform provider. `crd::terraform` has the type that it gives each.

use crdgen_core::crd::terraform::{DEEPEST_LEVEL, TerraformType};
use crdgen_core::crd::{Edge, Schema, SchemaNode};

use crate::finding::{Level, Profile};
use crate::lint::{CrdUnderCheck, Draft};

/// Whether the server offers the version that `schema` belongs to.
pub fn is_served(crd: &CrdUnderCheck<'_>, schema: &SchemaNode<'_>) -> bool {
    let root = schema.lineage().last().unwrap_or(schema);
    root.path.version_index().is_some_and(|index| crd.served[index])
}

/// Whether the provider comes to `schema` while it builds the type.
pub fn is_reached(crd: &CrdUnderCheck<'_>, schema: &SchemaNode<'_>) -> bool {
    let is_followed = |child: &SchemaNode<'_>| {
        let Some(parent) = child.parent() else { return true };
        matches!(
            (TerraformType::of(parent.schema), child.edge),
            (TerraformType::Object, Edge::Property(_))
                | (TerraformType::Map, Edge::Values)
                | (TerraformType::List, Edge::Items)
        )
    };
    schema.depth <= DEEPEST_LEVEL + 1 && schema.lineage().all(is_followed) && is_served(crd, schema)
}

/// Whether users write the values of `schema`. The server and the operator write the root's `status` and `metadata`,
/// and an object's `managedFields` at any depth.
pub fn is_configured(crd: &CrdUnderCheck<'_>, schema: &SchemaNode<'_>) -> bool {
    let is_written_by_others = |schema: &SchemaNode<'_>| match schema.edge {
        Edge::Property("status" | "metadata") => schema.depth == 2,
        Edge::Property("managedFields") => {
            schema.parent().is_some_and(|parent| parent.edge == Edge::Property("metadata"))
        }
        _ => false,
    };
    !schema.in_junctor
        && schema.depth <= DEEPEST_LEVEL
        && !schema.lineage().any(is_written_by_others)
        && is_served(crd, schema)
}

/// Whether `schema` gives the type of something in a user's `manifest`.
pub fn is_managed(crd: &CrdUnderCheck<'_>, schema: &SchemaNode<'_>) -> bool {
    is_configured(crd, schema) && is_reached(crd, schema)
}

/// Whether the provider comes to `schema` through the values of a map.
pub fn is_in_map(schema: &SchemaNode<'_>) -> bool {
    schema.lineage().any(|schema| schema.edge == Edge::Values)
}

/// The maps in a user's `manifest` that hold more than scalars and are inside no other map, each with its values.
pub fn outermost_maps<'s, 'a>(crd: &'s CrdUnderCheck<'a>) -> impl Iterator<Item = (&'s SchemaNode<'a>, Schema<'a>)> {
    crd.schemas.with("additionalProperties").filter_map(|map| {
        let values = map.values()?;
        let is_wanted = TerraformType::of(map.schema) == TerraformType::Map
            && TerraformType::of(values) != TerraformType::Scalar
            && is_managed(crd, map)
            && !is_in_map(map);
        is_wanted.then_some((map, values))
    })
}

/// The level of a fault of the provider that every conventional CRD meets. It is a warning only to those who have
/// asked about Terraform.
pub fn level_of_common_fault(crd: &CrdUnderCheck<'_>) -> Level {
    if crd.options.names(Profile::Terraform) { Level::Warning } else { Level::Note }
}

/// What messages call `schema`: the field of a resource that it describes.
pub fn describe(schema: &SchemaNode<'_>) -> String {
    let field = schema.field();
    if field.is_root() { "the resource".to_owned() } else { format!("`{field}`") }
}

/// The spelling that hides a schema from the provider and not from the server, with its price.
pub const TYPELESS_HELP: &str = "drop its `type` and add `x-kubernetes-preserve-unknown-fields: true`, which keeps the \
    checks inside it and needs provider 2.33";

/// [`TYPELESS_HELP`] in Rust's terms, where an attribute can stand only on a field.
pub fn typeless_help_in_rust(schema: &SchemaNode<'_>) -> String {
    let field = schema.lineage().find(|schema| matches!(schema.edge, Edge::Property(_))).unwrap_or(schema);
    format!("put `#[schemars(transform = field::typeless)]` on {}, which needs provider 2.33", describe(field))
}

impl Draft {
    /// Advises the typeless spelling for `schema`.
    pub(in crate::lint) fn help_typeless(&mut self, schema: &SchemaNode<'_>) -> &mut Self {
        self.help(TYPELESS_HELP).help_in_rust(typeless_help_in_rust(schema))
    }
}
