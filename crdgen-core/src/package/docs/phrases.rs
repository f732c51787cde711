//! Schema keywords in words. Every phrase is one line of Markdown.

use serde_json::Value;

use crate::markdown::{code, inline, joined, sentence};
use crate::model::Node;
use crate::server::{EMBEDDED, Format, INT_OR_STRING, LIST_KEYS, LIST_TYPE, PRESERVE, VALIDATIONS, strings};

/// The pairs of bounds, with what they count and the kind of value that they apply to.
const BOUNDS: [(&str, &str, &str, &str); 4] = [
    ("minimum", "maximum", "", "a number"),
    ("minLength", "maxLength", "character", "a string"),
    ("minItems", "maxItems", "item", "a list"),
    ("minProperties", "maxProperties", "field", "an object"),
];

/// The type of a value with nothing in it to link to. Unless it `is_alone`, it stands beside the typed alternatives.
pub fn plain_type(schema: &Value, is_alone: bool) -> String {
    let kind = match schema["type"].as_str() {
        _ if schema[INT_OR_STRING] == true => "integer or string",
        _ if schema[EMBEDDED] == true => "Kubernetes resource",
        Some(kind) => kind,
        None if is_alone => "any",
        None => "other",
    };
    match schema["format"].as_str().and_then(Format::named) {
        Some(format) => format!("{} ({})", inline(kind), format.name),
        None => inline(kind),
    }
}

/// What a field's row says after its description. An object's [`conditions`] are under its own table instead.
pub fn limits(schema: &Value) -> Vec<String> {
    let mut lines = Vec::new();
    lines.extend(schema.get("default").map(|default| format!("Default: {}.", literal(default))));
    lines.extend(demands(schema).into_iter().map(|demand| format!("Must {demand}.")));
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
    for rule in Node::root(schema).list(VALIDATIONS) {
        let text = rule.text("rule").unwrap_or_default().split_whitespace().collect::<Vec<&str>>().join(" ");
        lines.push(match rule.text("message") {
            _ if text == "self == oldSelf" => "Cannot be changed once set.".to_owned(),
            Some(message) => format!("Rule: {} ({})", inline(message), code(&text)),
            None => format!("Rule: {}", code(&text)),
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
    // There the junctors only repeat the type.
    if schema[INT_OR_STRING] == true {
        return Vec::new();
    }
    junctors(schema, "")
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
    demands.extend(schema["multipleOf"].as_f64().map(|factor| format!("be a multiple of {factor}")));
    demands.extend(schema["pattern"].as_str().map(|pattern| format!("match {}", code(pattern))));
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
    let third_person = |demand: String| match demand.split_once(' ') {
        Some(("be", rest)) => format!("{subject} is {rest}"),
        Some(("have", rest)) => format!("{subject} has {rest}"),
        _ => format!("{subject} {}", demand.replacen("match", "matches", 1)),
    };
    let mut said: Vec<String> = Vec::new();
    for (name, property) in Node::root(&part["properties"]).members() {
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
            ([unless, then], _) if keyword == "anyOf" && is_only(unless, "not") && kind_test(unless).is_none() => {
                Some(format!("if {}, then {}", phrase(&unless["not"]), phrase(then)))
            }
            (parts, _) => Some(format!("{how_many} of these holds: {}", alternatives(parts))),
        });
    }
    if let Some(negated) = schema.get("not") {
        said.push(match (kind_test(schema), only_required(negated)) {
            (Some(kind), _) => format!("{} is {kind}", subject(field)),
            (_, Some(name)) if field.is_empty() => format!("{} is not set", code(name)),
            _ => format!("it is not so that ({})", phrase(negated)),
        });
    }
    said
}

/// A junctor cannot name a type, so it negates bounds that no value of that type meets.
fn kind_test(schema: &Value) -> Option<&'static str> {
    let negated = schema["not"].as_object()?;
    let is_empty_range = |least: &str, most: &str| {
        negated.len() == 2
            && schema["not"][least].as_f64().zip(schema["not"][most].as_f64()).is_some_and(|(low, high)| low > high)
    };
    let kind = BOUNDS.into_iter().find(|(least, most, ..)| is_empty_range(least, most)).map(|(.., kind)| kind);
    kind.or(negated.is_empty().then_some("null"))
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
