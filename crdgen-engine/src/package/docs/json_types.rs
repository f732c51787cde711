//! Which types of value a schema takes, also when it has no `type` and says so with bounds that nothing meets.

use crdgen_core::crd::{JsonType, Schema, SizeBounds};
use serde_json::Value;

/// The types. Empty if it takes any, or it is not plain which.
pub fn of(schema: Schema<'_>) -> Vec<JsonType> {
    if schema.is_int_or_string() {
        return vec![JsonType::Integer, JsonType::String];
    }
    if let Some(json_type) = schema.json_type().or_else(|| tested(schema)) {
        return vec![json_type];
    }
    let of_branch = |branch: Schema<'_>| match (tested(branch), branch.choices().first()) {
        (Some(JsonType::Number), _) if is_whole(schema) => Some(JsonType::Integer),
        (None, Some(Value::Bool(_))) => Some(JsonType::Boolean),
        (None, Some(Value::String(_))) => Some(JsonType::String),
        (json_type, _) => json_type,
    };
    let mut types: Vec<JsonType> = schema.any_of().map(of_branch).collect::<Option<_>>().unwrap_or_default();
    types.dedup();
    types
}

/// Whether `schema` has `multipleOf: 1`, which is how one without a `type` asks for an integer.
pub fn is_whole(schema: Schema<'_>) -> bool {
    schema.multiple_of().is_some_and(|factor| factor.as_f64() == Some(1.0))
}

/// The type that the `not` of `schema` tests for. A junctor cannot name a type, so it negates an empty range instead.
pub fn tested(schema: Schema<'_>) -> Option<JsonType> {
    refused(schema.negated()?)
}

/// The type that `schema` refuses, if an empty range is all that it has.
pub fn refused(schema: Schema<'_>) -> Option<JsonType> {
    let is_empty = |bounds: SizeBounds| bounds.min.zip(bounds.max).is_some_and(|(min, max)| min > max);
    let numbers = schema.minimum().zip(schema.maximum());
    let ranges = [
        (JsonType::Number, numbers.is_some_and(|(min, max)| min.value.as_f64() > max.value.as_f64())),
        (JsonType::String, is_empty(schema.length())),
        (JsonType::Array, is_empty(schema.item_count())),
        (JsonType::Object, is_empty(schema.member_count())),
    ];
    let (json_type, _) = ranges.into_iter().find(|(_, is_empty)| *is_empty)?;
    (keyword_count(schema) == 2).then_some(json_type)
}

/// Whether `schema` is `not: {}`, which only a null gets past.
pub fn takes_only_null(schema: Schema<'_>) -> bool {
    schema.negated().is_some_and(|negated| keyword_count(negated) == 0)
}

pub fn keyword_count(schema: Schema<'_>) -> usize {
    schema.value.as_object().map_or(0, |keywords| keywords.len())
}
