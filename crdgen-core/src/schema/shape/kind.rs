//! The kinds of JSON value, null aside.

use serde_json::Value;

/// A kind of JSON value. Null is none, because the server treats it apart from all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum JsonKind {
    Boolean,
    Number,
    String,
    List,
    Object,
}

impl JsonKind {
    pub const ALL: [JsonKind; 5] =
        [JsonKind::Boolean, JsonKind::Number, JsonKind::String, JsonKind::List, JsonKind::Object];
    pub const SCALARS: [JsonKind; 3] = [JsonKind::Boolean, JsonKind::Number, JsonKind::String];

    /// The kind of `value`, unless it is null.
    pub fn of(value: &Value) -> Option<JsonKind> {
        match value {
            Value::Null => None,
            Value::Bool(_) => Some(JsonKind::Boolean),
            Value::Number(_) => Some(JsonKind::Number),
            Value::String(_) => Some(JsonKind::String),
            Value::Array(_) => Some(JsonKind::List),
            Value::Object(_) => Some(JsonKind::Object),
        }
    }

    /// Its value of `type`.
    pub fn name(self) -> &'static str {
        match self {
            JsonKind::Boolean => "boolean",
            JsonKind::Number => "number",
            JsonKind::String => "string",
            JsonKind::List => "array",
            JsonKind::Object => "object",
        }
    }

    /// The keywords for its lower and upper bound.
    pub fn bounds(self) -> Option<[&'static str; 2]> {
        match self {
            JsonKind::Boolean => None,
            JsonKind::Number => Some(["minimum", "maximum"]),
            JsonKind::String => Some(["minLength", "maxLength"]),
            JsonKind::List => Some(["minItems", "maxItems"]),
            JsonKind::Object => Some(["minProperties", "maxProperties"]),
        }
    }
}
