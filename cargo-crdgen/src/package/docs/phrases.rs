//! Schema keywords in words. Every phrase is one line of Markdown.

use serde_json::Value;

use super::kinds::{self, BOUNDS};
use crate::markdown::{code, inline, joined, sentence};
use crdgen_core::crd::Located;
use crdgen_core::crd::{EMBEDDED, LIST_KEYS, LIST_TYPE, PRESERVE, VALIDATIONS, strings};
use crdgen_core::server::Format;

/// A pattern or rule that is longer than this is folded away.
const UNFOLDED_BYTES: usize = 60;

/// One of the kinds that `schema` takes, when there is nothing in it to link to.
pub fn plain_type(schema: &Value, kind: &str) -> String {
    match (kind, schema["format"].as_str().and_then(Format::named)) {
        ("object", _) if schema[EMBEDDED] == true => "Kubernetes resource".to_owned(),
        ("array", _) => "list".to_owned(),
        ("string", Some(format)) => format!("string ({})", format.name),
        _ => inline(kind),
    }
}

/// What a field's row says after its description. An object's [`conditions`] are under its own table instead.
pub fn limits(schema: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    lines.extend(schema.get("default").map(|default| format!("Default: {}.", literal(default))));
    lines.extend(demands(schema).into_iter().map(|demand| format!("Must {demand}.")));
    lines.extend(schema["pattern"].as_str().map(|pattern| with_source("Must match a pattern", pattern)));
    match schema[LIST_TYPE].as_str() {
        Some("set") => lines.push("Items are unique.".to_owned()),
        Some("map") => {
            lines.push(format!("Items are keyed by {}.", joined(strings(&schema[LIST_KEYS]).map(code), "and")))
        }
        _ => {}
    }
    if schema[PRESERVE] == true && schema["type"] == "object" {
        lines.push("Undeclared fields are kept.".to_owned());
    }
    if !schema["properties"].is_object() {
        lines.extend(conditions(schema));
    }
    for rule in Located::root(schema).list(VALIDATIONS) {
        let text = rule.text("rule").unwrap_or_default().split_whitespace().collect::<Vec<&str>>().join(" ");
        lines.push(match rule.text("message") {
            _ if text == "self == oldSelf" => "Cannot be changed once set.".to_owned(),
            Some(message) => with_source(&format!("Rule: {}", inline(message.trim_end_matches('.'))), &text),
            None => with_source("Rule", &text),
        });
    }
    for (keyword, label) in [("items", "Each item"), ("additionalProperties", "Each value")] {
        let inner = if schema[keyword].is_object() { limits(&schema[keyword]) } else { Vec::new() };
        lines.extend((!inner.is_empty()).then(|| format!("{label}: {}", inner.join(" "))));
    }
    lines
}

/// What `allOf`, `anyOf`, `oneOf` and `not` demand, a sentence each.
pub fn conditions(schema: &Value) -> Vec<String> {
    // What only repeats the type is left out.
    let is_kind =
        |branch: &Value| is_only(branch, "type") || (is_only(branch, "not") && kinds::tested(branch).is_some());
    let is_news = |(keyword, argument): &(String, Value)| match keyword.as_str() {
        "not" => kinds::tested(schema).is_none(),
        "anyOf" => !argument.as_array().is_some_and(|branches| branches.iter().all(is_kind)),
        _ => true,
    };
    let present = ["allOf", "anyOf", "oneOf", "not"]
        .into_iter()
        .filter_map(|keyword| Some((keyword.to_owned(), schema.get(keyword)?.clone())));
    junctors(&present.filter(is_news).collect(), "")
        .into_iter()
        .map(|clause| match clause.strip_prefix("it is ") {
            Some(rest) if !rest.starts_with("not ") => format!("Must be {rest}."),
            _ => sentence(clause) + ".",
        })
        .collect()
}

/// What the value itself must do, each worded to follow "must".
fn demands(schema: &Value) -> Vec<String> {
    let mut demands = Vec::new();
    if let Some(values) = schema["enum"].as_array() {
        demands.push(format!("be {}", joined(values.iter().map(literal), "or")));
    }
    demands.extend(BOUNDS.into_iter().filter_map(|(least, most, unit, _)| range(schema, least, most, unit)));
    demands.extend(
        schema["multipleOf"]
            .as_f64()
            .filter(|_| kinds::of(schema).len() < 2 || schema["multipleOf"] != 1)
            .map(|factor| format!("be a multiple of {factor}")),
    );
    demands
}

fn range(schema: &Value, least: &str, most: &str, unit: &str) -> Option<String> {
    // The ends of a 32-bit integer's range tell a reader nothing.
    let is_wide = |bound: &f64| [f64::from(i32::MIN), f64::from(i32::MAX), f64::from(u32::MAX)].contains(bound);
    let [low, high] = [least, most].map(|keyword| schema[keyword].as_f64().filter(|bound| !is_wide(bound)));
    let is_open = |keyword: &str| unit.is_empty() && schema[keyword] == true;
    let above = low.map(|low| format!("{} {low}", if is_open("exclusiveMinimum") { "more than" } else { "at least" }));
    let below =
        high.map(|high| format!("{} {high}", if is_open("exclusiveMaximum") { "less than" } else { "at most" }));
    let amount = match (low, high) {
        (Some(low), Some(high)) if low == high => format!("exactly {low}"),
        (None, None) => return None,
        _ => joined(above.into_iter().chain(below), "and"),
    };
    let plural = if high.or(low) == Some(1.0) { "" } else { "s" };
    Some(if unit.is_empty() { format!("be {amount}") } else { format!("have {amount} {unit}{plural}") })
}

/// What a part of a junctor says of `field`, which is empty for the value itself.
fn clauses(part: &Value, field: &str) -> Vec<String> {
    let subject = subject(field);
    let inner = |name: &str| if field.is_empty() { name.to_owned() } else { format!("{field}.{name}") };
    let third_person = |demand: String| match demand.strip_prefix("be ") {
        Some(rest) => format!("{subject} is {rest}"),
        None => format!("{subject} {}", demand.replacen("have", "has", 1)),
    };
    let mut said: Vec<String> = Vec::new();
    for (name, property) in Located::root(&part["properties"]).members() {
        said.extend(clauses(property.value, &inner(name)));
    }
    // A field whose value is named is plainly set.
    let required = strings(&part["required"]).filter(|name| part["properties"][*name]["enum"].is_null());
    let names: Vec<String> = required.map(|name| code(&inner(name))).collect();
    if !names.is_empty() {
        said.push(format!(
            "{} {} set",
            joined(names.iter().cloned(), "and"),
            if names.len() == 1 { "is" } else { "are" }
        ));
    }
    said.extend(demands(part).into_iter().map(third_person));
    said.extend(part["pattern"].as_str().map(|pattern| format!("{subject} matches {}", code(pattern))));
    said.extend(part["format"].as_str().map(|format| format!("{subject} has the format {}", code(format))));
    if part["items"].is_object() {
        said.extend(clauses(&part["items"], &format!("{field}[*]")));
    }
    said.extend(junctors(part, field));
    said
}

fn junctors(schema: &Value, field: &str) -> Vec<String> {
    let parts = |keyword: &str| schema[keyword].as_array().map_or(&[][..], Vec::as_slice);
    let phrase = |part: &Value| {
        Some(joined(clauses(part, field), "and")).filter(|text| !text.is_empty()).unwrap_or("anything".into())
    };
    let alternatives =
        |parts: &[Value]| Vec::from_iter(parts.iter().map(|part| format!("({})", phrase(part)))).join(", ");
    let mut said: Vec<String> = parts("allOf").iter().flat_map(|part| clauses(part, field)).collect();
    for (keyword, how_many) in [("anyOf", "at least one"), ("oneOf", "exactly one")] {
        let names: Option<Vec<String>> = parts(keyword).iter().map(|part| only_required(part).map(code)).collect();
        said.extend(match (parts(keyword), names) {
            ([], _) => None,
            ([only], _) => Some(phrase(only)),
            (_, Some(names)) if field.is_empty() => Some(format!("{how_many} of {} is set", joined(names, "and"))),
            ([unless, then] | [then, unless], _)
                if keyword == "anyOf" && is_only(unless, "not") && kinds::tested(unless).is_none() =>
            {
                Some(format!("if {}, then {}", phrase(&unless["not"]), phrase(then)))
            }
            (parts, _) => Some(format!("{how_many} of these holds: {}", alternatives(parts))),
        });
    }
    if let Some(negated) = schema.get("not") {
        said.push(match (kinds::tested(schema), only_required(negated)) {
            (Some(kind), _) => format!("{} is of type {kind}", subject(field)),
            (_, Some(name)) if field.is_empty() => format!("{} is not set", code(name)),
            _ => format!("it is not so that ({})", phrase(negated)),
        });
    }
    said
}

/// `label`, and then `source` in code, which is there to open if it is long.
fn with_source(label: &str, source: &str) -> String {
    match source.len() {
        ..=UNFOLDED_BYTES => format!("{label}: {}", code(source)),
        // A line that started with the tag would be raw HTML, in which nothing that follows is escaped.
        _ => format!("{label}. <details><summary>Show</summary>{}</details>", code(source)),
    }
}

fn is_only(part: &Value, keyword: &str) -> bool {
    part.as_object().is_some_and(|part| part.len() == 1 && part.contains_key(keyword))
}

/// The field that `part` requires, if that is all it says.
fn only_required(part: &Value) -> Option<&str> {
    (is_only(part, "required") && part["required"][1].is_null()).then(|| part["required"][0].as_str())?
}

fn subject(field: &str) -> String {
    if field.is_empty() { "it".to_owned() } else { code(field) }
}

/// A word as it is, and anything else as JSON.
fn literal(value: &Value) -> String {
    let mut value = value.clone();
    value.sort_all_objects();
    match value.as_str() {
        Some(word) if word.starts_with(char::is_alphabetic) && !word.contains(char::is_control) => code(word),
        _ => code(&value.to_string()),
    }
}
