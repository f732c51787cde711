//! What Terraform's `kubernetes_manifest` makes of a schema. The derive and the `terraform` profile both ask here.

use std::collections::HashSet;

use serde_json::Value;

use super::{JsonType, MapType, Schema};

/// How many levels of a schema the provider follows before it gives up.
pub const DEEPEST_LEVEL: usize = 50;

/// The type that the provider gives one schema. It goes by `type` alone, not by `x-kubernetes-preserve-unknown-fields`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TerraformType {
    /// Takes its type from the configuration. The provider does not look inside the schema.
    Untyped,
    /// A string, number or boolean.
    Scalar,
    /// Has exactly the declared fields.
    Object,
    /// Has values of one type.
    Map,
    /// Has items of one type.
    List,
}

impl TerraformType {
    /// The type of `schema`.
    pub fn of(schema: Schema<'_>) -> Self {
        match schema.json_type() {
            Some(JsonType::Array) => Self::List,
            Some(JsonType::Object) if schema.has_properties() => Self::Object,
            Some(JsonType::Object) if schema.values().is_some() => Self::Map,
            Some(JsonType::Object) => Self::Untyped,
            _ if schema.type_name().is_some() || schema.is_int_or_string() => Self::Scalar,
            _ => Self::Untyped,
        }
    }
}

/// Whether `is_wanted` holds for `schema`, or for a schema that is part of its type. Nobody configures
/// `managedFields`, so they do not count.
pub fn holds(schema: Schema<'_>, is_wanted: &impl Fn(Schema<'_>, TerraformType) -> bool) -> bool {
    let its_type = TerraformType::of(schema);
    if is_wanted(schema, its_type) {
        return true;
    }
    match its_type {
        TerraformType::Object => {
            schema.properties().any(|(name, field)| name != "managedFields" && holds(field, is_wanted))
        }
        TerraformType::Map => schema.values().is_some_and(|values| holds(values, is_wanted)),
        TerraformType::List => schema.items().is_some_and(|items| holds(items, is_wanted)),
        TerraformType::Untyped | TerraformType::Scalar => false,
    }
}

/// Whether any part of `schema`'s type is left to the configuration.
pub fn holds_untyped(schema: Schema<'_>) -> bool {
    holds(schema, &|_, its_type| its_type == TerraformType::Untyped)
}

/// Whether `schema` is a list that can have no default: the provider fails to create a resource that leaves it to the
/// server. Here `managedFields` do count, since it is the type that is at fault and not a configured value.
pub fn fails_on_default(schema: Schema<'_>) -> bool {
    TerraformType::of(schema) == TerraformType::List && has_untyped_part(schema)
}

fn has_untyped_part(schema: Schema<'_>) -> bool {
    match TerraformType::of(schema) {
        TerraformType::Untyped => true,
        TerraformType::Scalar => false,
        TerraformType::Object => schema.properties().any(|(_, field)| has_untyped_part(field)),
        TerraformType::Map => schema.values().is_some_and(has_untyped_part),
        TerraformType::List => schema.items().is_some_and(has_untyped_part),
    }
}

/// A key of `default` that stays in a resource when its user later sets the field without that key, because
/// server-side apply merges the two.
pub fn key_left_by_default<'a>(default: &'a Value, schema: Schema<'_>) -> Option<&'a str> {
    // An atomic map is replaced whole. An object's fields still stay, because Terraform sends them from its state.
    if schema.map_type() == MapType::Atomic && TerraformType::of(schema) != TerraformType::Object {
        return None;
    }
    let required: HashSet<&str> = schema.required().collect();
    let members = default.as_object()?.iter().filter(|(_, value)| !value.is_null());
    let left = members.filter_map(|(name, value)| {
        let field = schema.property(name).unwrap_or(Schema::EMPTY);
        let has_object_default = field.default().is_some_and(Value::is_object);
        if field.default() == Some(value) {
            None
        } else if required.contains(name.as_str()) || (value.is_object() && has_object_default) {
            key_left_by_default(value, field)
        } else {
            Some(name.as_str())
        }
    });
    left.min()
}
