//! Follows a path into a custom resource through the resource's schema.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::jsonpath::Selector;
use crdgen_core::server::suggest;

/// The fields that every resource has, whatever its schema says of them.
static IMPLICIT: LazyLock<Value> = LazyLock::new(|| {
    let (text, whole, time) =
        (json!({"type": "string"}), json!({"type": "integer"}), json!({"type": "string", "format": "date-time"}));
    let map = json!({"type": "object", "additionalProperties": text});
    let objects = json!({"type": "array", "items": {"x-kubernetes-preserve-unknown-fields": true}});
    let metadata = json!({"type": "object", "properties": {
        "name": text, "generateName": text, "namespace": text, "uid": text, "resourceVersion": text,
        "generation": whole, "deletionGracePeriodSeconds": whole, "creationTimestamp": time, "deletionTimestamp": time,
        "labels": map, "annotations": map, "finalizers": {"type": "array", "items": text},
        "ownerReferences": objects, "managedFields": objects,
    }});
    json!({"apiVersion": text, "kind": text, "metadata": metadata})
});

/// The schema of what `path` selects in a resource whose schema is `root`: `None` if that could be anything, or why
/// it selects nothing.
pub fn select<'a>(root: &'a Value, path: &[Selector]) -> Result<Option<&'a Value>, String> {
    follow(root, true, path)
}

fn follow<'a>(mut schema: &'a Value, mut is_root: bool, path: &[Selector]) -> Result<Option<&'a Value>, String> {
    for selector in path {
        let is_resource = std::mem::take(&mut is_root) || schema["x-kubernetes-embedded-resource"] == true;
        let next = match selector {
            Selector::Field(name) if is_resource && IMPLICIT.get(name).is_some() => IMPLICIT.get(name),
            Selector::Field(name) => field(schema, name)?,
            Selector::Items => items(schema)?,
            Selector::Filter { left, operator, right } => {
                let items = items(schema)?;
                check_filter(items, left, operator, right)?;
                items
            }
            Selector::Word(word) => return Err(format!("`{word}` is neither a field nor a quoted string")),
            Selector::Wildcard | Selector::Anything | Selector::Literal(_) => None,
        };
        let Some(next) = next else { return Ok(None) };
        schema = next;
    }
    Ok(Some(schema))
}

/// The type of `schema`'s values, unless it allows any.
pub fn type_of(schema: &Value) -> Option<&str> {
    if schema["x-kubernetes-int-or-string"] == true { Some("int-or-string") } else { schema["type"].as_str() }
}

fn field<'a>(schema: &'a Value, name: &str) -> Result<Option<&'a Value>, String> {
    match type_of(schema) {
        None | Some("object") => {}
        Some("array") => return Err(format!("`{name}` is looked up in a list; pick an item first, as with `[0]`")),
        Some(other) => return Err(format!("`{name}` is looked up in a value of type {other}")),
    }
    let values = &schema["additionalProperties"];
    if let Some(field) = schema["properties"].get(name).or(Some(values).filter(|values| values.is_object())) {
        return Ok(Some(field));
    }
    if schema["x-kubernetes-preserve-unknown-fields"] == true || values == true {
        return Ok(None);
    }
    Err(match suggest::nearest_field(name, schema) {
        Some(known) => format!("the schema has no field `{name}` there; did you mean `{known}`?"),
        None => format!("the schema has no field `{name}` there"),
    })
}

fn items(schema: &Value) -> Result<Option<&Value>, String> {
    match type_of(schema) {
        None | Some("array") => Ok(schema.get("items").filter(|items| items.is_object())),
        Some(other) => Err(format!("an index or filter is applied to a value of type {other}")),
    }
}

fn check_filter(item: Option<&Value>, left: &[Selector], operator: &str, right: &[Selector]) -> Result<(), String> {
    if !matches!(operator, "" | "==" | "!=" | "<" | "<=" | ">" | ">=") {
        return Err(format!("`{operator}` is not a comparison; equality is `==`"));
    }
    let operand = |path: &[Selector]| match (path, item) {
        ([.., Selector::Literal(kind)], _) if !matches!(path[0], Selector::Word(_)) => Ok(Some(*kind)),
        ([Selector::Word(word), ..], _) => Err(format!("`{word}` needs quotes")),
        (_, Some(item)) => follow(item, false, path).map(|found| found.and_then(type_of)),
        (_, None) => Ok(None),
    };
    let left = operand(left)?;
    if operator.is_empty() {
        return Ok(());
    }
    let can_be = |kind: &str, other: &str| {
        kind == other || matches!((kind, other), ("int-or-string", "integer" | "string") | ("number", "integer"))
    };
    match (left, operand(right)?) {
        (Some(left), Some(right)) if !can_be(left, right) && right != "int-or-string" => {
            Err(format!("the filter compares a value of type {left} with one of type {right}"))
        }
        _ => Ok(()),
    }
}
