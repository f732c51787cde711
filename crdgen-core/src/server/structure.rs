//! What the server makes of a schema's place in its tree when it decides whether the schema is structural.

use serde_json::Value;

use super::{Feature, decode};
use crate::crd::{
    Crd, EMBEDDED, Edge, INT_OR_STRING, JsonType, KubeVersion, RESOURCE_FIELDS, Schema, SchemaNode, SchemaPath, Step,
    walk_mut,
};

/// Whether `schema` describes a whole resource: the root, or an embedded one.
fn is_resource(schema: &SchemaNode<'_>) -> bool {
    schema.edge == Edge::Root || (schema.is_embedded_resource() && !schema.in_junctor)
}

/// The resource whose `apiVersion`, `kind` or `metadata` is described by `schema`, or by a schema around it.
pub fn enclosing_resource<'s, 'a>(schema: &'s SchemaNode<'a>) -> Option<&'s SchemaNode<'a>> {
    let fields = std::iter::once(schema).chain(schema.ancestors());
    fields
        .filter(|field| matches!(field.edge, Edge::Property(name) if RESOURCE_FIELDS.contains(&name)))
        .find_map(|field| field.parent().filter(|parent| is_resource(parent)))
}

/// Whether the keyword differs from the zero value of its Go field. An empty list or map does, as it is not nil.
pub fn is_set(keyword: &str, value: &Value) -> bool {
    let is_pointer = !matches!(
        keyword,
        "id" | "$schema"
            | "description"
            | "type"
            | "format"
            | "title"
            | "pattern"
            | "nullable"
            | "uniqueItems"
            | "exclusiveMinimum"
            | "exclusiveMaximum"
            | EMBEDDED
            | INT_OR_STRING
    );
    decode::is_keyword(keyword) && !value.is_null() && (is_pointer || (value != "" && value != false))
}

/// The keywords of `schema` that are left when the server turns it into its structural form, sorted. Where the server
/// demands a schema of an exact shape, these are what it compares.
pub fn structural_keywords(schema: &Value, in_junctor: bool, version: KubeVersion) -> Vec<&str> {
    let survives = |keyword: &str, value: &Value| match keyword {
        "example" | "externalDocs" => Feature::StructuralExamples.is_in(version),
        "enum" | "allOf" | "anyOf" | "oneOf" | "items" => value.is_object() || value.get(0).is_some(),
        "properties" => in_junctor || value.as_object().is_some_and(|properties| !properties.is_empty()),
        "additionalProperties" => !(in_junctor && value == false && Feature::ClosedObjectInJunctor.is_in(version)),
        "definitions" | "patternProperties" => false,
        _ => true,
    };
    let keywords = schema.as_object().into_iter().flatten();
    let mut kept: Vec<&str> = keywords
        .filter(|(keyword, value)| is_set(keyword, value) && survives(keyword, value))
        .map(|(keyword, _)| keyword.as_str())
        .collect();
    kept.sort_unstable();
    kept
}

/// Whether `branch` belongs to `anyOf: [{type: integer}, {type: string}]`, written exactly so and standing directly in
/// a field or in the first branch of its `allOf`. That is the one place where a junctor may name a type.
pub fn is_int_or_string_branch(branch: &SchemaNode<'_>, version: KubeVersion) -> bool {
    let Some(holder) = branch.parent().filter(|_| branch.edge == Edge::AnyOf) else { return false };
    let is_first_of_field = holder.edge == Edge::AllOf
        && holder.path.last() == Some(&Step::Index(0))
        && holder.parent().is_some_and(|field| !field.in_junctor);
    let is_only = |schema: Schema<'_>, json_type| {
        schema.is(json_type) && structural_keywords(schema.value, true, version) == ["type"]
    };
    let branches: Vec<Schema<'_>> = holder.any_of().take(3).collect();
    let is_the_pair = matches!(branches[..], [a, b] if is_only(a, JsonType::Integer) && is_only(b, JsonType::String));
    is_the_pair && (!holder.in_junctor || is_first_of_field)
}

/// Whether all versions of `crd` have the same schema, in which case the server keeps it once, apart from the versions.
pub fn shares_one_schema(crd: Crd<'_>) -> bool {
    let schemas: Vec<&Value> = crd.root_schemas().map(|root| root.value).collect();
    schemas.windows(2).all(|pair| pair[0] == pair[1] || as_compared(pair[0]) == as_compared(pair[1]))
}

/// A schema without the differences that the server's comparison does not see.
fn as_compared(schema: &Value) -> Value {
    let mut schema = schema.clone();
    walk_mut(&mut schema, &SchemaPath::root(), &mut |keywords, _| {
        keywords.retain(|keyword, value| {
            if matches!(keyword.as_str(), "minimum" | "maximum" | "multipleOf") {
                *value = value.as_f64().into();
            }
            let is_empty = match value {
                Value::Array(items) => items.is_empty() && !matches!(keyword.as_str(), "default" | "example" | "items"),
                Value::Object(members) => members.is_empty() && keyword == "properties",
                _ => false,
            };
            is_set(keyword, value) && !is_empty
        });
    });
    schema
}
