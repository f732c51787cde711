//! Follows a JSONPath into a custom resource, as far as its schema tells.

use std::fmt;

use crdgen_core::crd::{Declaration, JsonType, Schema, Slot};
use crdgen_core::server::suggest;

use super::jsonpath::Selector;

/// The type of the values at a place that does not allow just any.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ValueType {
    Only(JsonType),
    IntOrString,
}

impl ValueType {
    pub fn of(schema: Schema<'_>) -> Option<Self> {
        if schema.is_int_or_string() { Some(Self::IntOrString) } else { schema.json_type().map(Self::Only) }
    }

    /// Whether some values are of type `wanted`. A whole number is an integer.
    pub fn can_be(self, wanted: JsonType) -> bool {
        match self {
            Self::Only(JsonType::Number) => matches!(wanted, JsonType::Number | JsonType::Integer),
            Self::Only(only) => only == wanted,
            Self::IntOrString => matches!(wanted, JsonType::Integer | JsonType::String),
        }
    }
}

impl fmt::Display for ValueType {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Only(only) => only.fmt(out),
            Self::IntOrString => out.write_str("int-or-string"),
        }
    }
}

/// The schema of what `path` selects under `slot`: `None` if that could be anything, or why it selects nothing.
pub fn select<'a>(mut slot: Slot<'a>, path: &[Selector]) -> Result<Option<Schema<'a>>, String> {
    for selector in path {
        slot = match selector {
            Selector::Field(name) => field(slot, name)?,
            Selector::Items => item(slot)?,
            Selector::Filter { left, operator, right } => {
                let item = item(slot)?;
                check_filter(item, left, operator, right)?;
                item
            }
            Selector::Word(word) => return Err(format!("`{word}` is neither a field nor a quoted string")),
            Selector::Wildcard | Selector::Anything | Selector::Literal(_) => return Ok(None),
        };
        if !slot.is_described() {
            return Ok(None);
        }
    }
    Ok(Some(slot.schema))
}

fn field<'a>(slot: Slot<'a>, name: &str) -> Result<Slot<'a>, String> {
    // The server keeps only its own fields of `metadata`, whatever the schema says.
    let slot = if slot.is_metadata() { Slot::value(slot.built_in()) } else { slot };
    match ValueType::of(slot.schema) {
        None | Some(ValueType::Only(JsonType::Object)) => {}
        Some(ValueType::Only(JsonType::Array)) => {
            return Err(format!("`{name}` is looked up in a list; pick an item first, as with `[0]`"));
        }
        Some(other) => return Err(format!("`{name}` is looked up in a value of type {other}")),
    }
    let field = slot.field(name).filter(|field| field.declaration != Declaration::Forbidden);
    field.ok_or_else(|| match suggest::nearest_field(name, slot.schema.value) {
        Some(known) => format!("the schema has no field `{name}` there; did you mean `{known}`?"),
        None => format!("the schema has no field `{name}` there"),
    })
}

fn item(slot: Slot<'_>) -> Result<Slot<'_>, String> {
    match ValueType::of(slot.schema) {
        None | Some(ValueType::Only(JsonType::Array)) => Ok(slot.item()),
        Some(other) => Err(format!("an index or filter is applied to a value of type {other}")),
    }
}

fn check_filter(item: Slot<'_>, left: &[Selector], operator: &str, right: &[Selector]) -> Result<(), String> {
    if !matches!(operator, "" | "==" | "!=" | "<" | "<=" | ">" | ">=") {
        return Err(format!("`{operator}` is not a comparison; equality is `==`"));
    }
    let operand = |path: &[Selector]| match path {
        [Selector::Word(word), ..] => Err(format!("`{word}` needs quotes")),
        [.., Selector::Literal(its_type)] => Ok(Some(ValueType::Only(*its_type))),
        _ if item.is_described() => Ok(select(item, path)?.and_then(ValueType::of)),
        _ => Ok(None),
    };
    let left = operand(left)?;
    if operator.is_empty() {
        return Ok(());
    }
    match (left, operand(right)?) {
        (Some(left), Some(ValueType::Only(right))) if !left.can_be(right) => {
            Err(format!("the filter compares a value of type {left} with one of type {right}"))
        }
        _ => Ok(()),
    }
}
