//! The kinds of JSON value, null aside.

use serde_json::Value;

/// A kind of JSON value. Null is none, because the server treats it apart from all of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Boolean,
    Number,
    String,
    List,
    Object,
}

impl Kind {
    pub const ALL: [Kind; 5] = [Kind::Boolean, Kind::Number, Kind::String, Kind::List, Kind::Object];
    pub const SCALARS: [Kind; 3] = [Kind::Boolean, Kind::Number, Kind::String];

    /// The kind of `value`, unless it is null.
    pub fn of(value: &Value) -> Option<Kind> {
        match value {
            Value::Null => None,
            Value::Bool(_) => Some(Kind::Boolean),
            Value::Number(_) => Some(Kind::Number),
            Value::String(_) => Some(Kind::String),
            Value::Array(_) => Some(Kind::List),
            Value::Object(_) => Some(Kind::Object),
        }
    }

    /// Its value of `type`.
    pub fn name(self) -> &'static str {
        match self {
            Kind::Boolean => "boolean",
            Kind::Number => "number",
            Kind::String => "string",
            Kind::List => "array",
            Kind::Object => "object",
        }
    }

    /// The keywords for its lower and upper bound.
    pub fn bounds(self) -> Option<[&'static str; 2]> {
        match self {
            Kind::Boolean => None,
            Kind::Number => Some(["minimum", "maximum"]),
            Kind::String => Some(["minLength", "maxLength"]),
            Kind::List => Some(["minItems", "maxItems"]),
            Kind::Object => Some(["minProperties", "maxProperties"]),
        }
    }
}
