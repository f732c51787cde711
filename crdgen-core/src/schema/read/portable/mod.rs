//! Recognizes junctors that the server takes as they are, so that a handwritten one is kept as its author wrote it.

mod repeats;

use serde_json::Value;

pub use self::repeats::respell;
use crate::schema::check::{self, Check};
use crate::schema::text;

/// Keywords that mean the same to the server as in JSON Schema, and hold no schema.
const PLAIN: &str = "format maxItems maxLength maxProperties maximum minItems minLength minProperties minimum \
                     multipleOf required";

/// `branch` as a check beside the keywords of `parent`, unless it brings structure of its own.
pub fn check(branch: &Value, parent: &Value) -> Option<Check> {
    let is_declared =
        |name: &String| parent["properties"].get(name).is_some() || parent["additionalProperties"].is_object();
    let brings_fields = branch["properties"].as_object().is_some_and(|fields| !fields.keys().all(is_declared));
    let brings_items = branch.get("items").is_some() && parent.get("items").is_none();
    let lists_values = branch.get("enum").or(branch.get("const")).is_some() && !is_structural(parent);
    if brings_fields || brings_items || lists_values { None } else { convert(branch) }
}

/// A junctor of such checks.
pub fn junctor(keyword: &str, branches: &[Value], parent: &Value) -> Option<Check> {
    let checks: Vec<Check> = branches.iter().map(|branch| check(branch, parent)).collect::<Option<_>>()?;
    (!checks.is_empty()).then(|| check::keyword(keyword, checks))
}

/// `schema` as a check, if it only validates.
pub fn convert(schema: &Value) -> Option<Check> {
    let mut converted = Check::new();
    for (name, argument) in schema.as_object()? {
        let (name, argument) = match (name.as_str(), argument) {
            ("const", value) if !value.is_null() => ("enum", vec![value.clone()].into()),
            ("enum", Value::Array(values)) if !values.is_empty() && !values.contains(&Value::Null) => {
                ("enum", argument.clone())
            }
            (name @ ("not" | "items"), schema) => (name, convert(schema)?.into()),
            (name @ ("allOf" | "anyOf" | "oneOf"), Value::Array(branches)) if !branches.is_empty() => {
                (name, branches.iter().map(convert).collect::<Option<Vec<Check>>>()?.into())
            }
            ("properties", Value::Object(fields)) if !fields.contains_key("metadata") => {
                let field = |(name, schema): (&String, &Value)| Some((name.clone(), Value::from(convert(schema)?)));
                ("properties", fields.iter().map(field).collect::<Option<Check>>()?.into())
            }
            ("pattern", Value::String(pattern)) => ("pattern", text::pattern(pattern).into()),
            (name @ ("exclusiveMinimum" | "exclusiveMaximum"), Value::Bool(true)) => (name, argument.clone()),
            (name, _) if PLAIN.split_whitespace().any(|plain| plain == name) => (name, argument.clone()),
            _ => return None,
        };
        converted.insert(name.to_owned(), argument);
    }
    Some(converted)
}

/// Whether `schema` says by itself, in the server's terms, what kinds it has.
fn is_structural(schema: &Value) -> bool {
    ["type", "x-kubernetes-int-or-string", "x-kubernetes-preserve-unknown-fields"]
        .iter()
        .any(|keyword| schema.get(keyword).is_some())
}
