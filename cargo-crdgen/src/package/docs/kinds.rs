//! Which kinds of JSON value a schema takes, also when it has no `type` and says so with bounds that nothing meets.

use serde_json::Value;

use crdgen_core::crd::INT_OR_STRING;

/// The pairs of bounds, with what they count and the kind of value that they apply to.
pub const BOUNDS: [(&str, &str, &str, &str); 4] = [
    ("minimum", "maximum", "", "number"),
    ("minLength", "maxLength", "character", "string"),
    ("minItems", "maxItems", "item", "array"),
    ("minProperties", "maxProperties", "field", "object"),
];

/// The kinds by their names in `type`. Empty if it takes any, or it is not plain which.
pub fn of(schema: &Value) -> Vec<&str> {
    if schema[INT_OR_STRING] == true {
        return vec!["integer", "string"];
    }
    if let Some(kind) = schema["type"].as_str().or_else(|| tested(schema)) {
        return vec![kind];
    }
    let kind = |branch: &Value| match (tested(branch), &branch["enum"][0]) {
        (Some("number"), _) if schema["multipleOf"] == 1 => Some("integer"),
        (None, Value::Bool(_)) => Some("boolean"),
        (None, Value::String(_)) => Some("string"),
        (kind, _) => kind,
    };
    let mut kinds: Vec<&str> =
        schema["anyOf"].as_array().and_then(|all| all.iter().map(kind).collect()).unwrap_or_default();
    kinds.dedup();
    kinds
}

/// The kind that the `not` of `schema` tests for. A junctor cannot name a type, so it negates an empty range instead.
pub fn tested(schema: &Value) -> Option<&'static str> {
    let negated = schema["not"].as_object()?;
    let bound = |keyword: &str| schema["not"][keyword].as_f64();
    let is_empty =
        |least, most| negated.len() == 2 && bound(least).zip(bound(most)).is_some_and(|(low, high)| low > high);
    let kind = BOUNDS.into_iter().find(|(least, most, ..)| is_empty(least, most)).map(|(.., kind)| kind);
    kind.or(negated.is_empty().then_some("null"))
}
