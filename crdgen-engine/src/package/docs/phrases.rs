//! Schema keywords in words. Every phrase is one line of Markdown.

use std::collections::HashSet;

use crdgen_core::crd::{Bound, JsonType, ListType, Schema, SizeBounds, ValidationRule};
use serde_json::Value;

use super::{conditions, json_types, kubernetes_types};
use crate::markdown::{code, inline, joined};

/// A pattern or rule that is longer than this is folded away.
const UNFOLDED_BYTES: usize = 60;

/// The ends of the range of a 32-bit integer, which tell a reader nothing.
const WIDE_BOUNDS: [f64; 3] = [i32::MIN as f64, i32::MAX as f64, u32::MAX as f64];

/// One of the types that `schema` takes, when there is nothing in it to link to.
pub fn plain_type(schema: Schema<'_>, json_type: JsonType) -> String {
    match (json_type, schema.string_format()) {
        (JsonType::Object, _) if schema.is_embedded_resource() => "Kubernetes resource".to_owned(),
        (JsonType::Array, _) => "list".to_owned(),
        (JsonType::String, Some(format)) => format!("string ({})", format.name()),
        _ => json_type.to_string(),
    }
}

/// What a field's row says after its description. An object's [`conditions`] are under its own table instead.
pub fn limits(schema: Schema<'_>) -> Vec<String> {
    limits_beside(schema, schema.description().unwrap_or_default())
}

/// [`limits`], less what the `description` that is shown with them says already.
fn limits_beside(schema: Schema<'_>, description: &str) -> Vec<String> {
    let mut lines = Vec::from_iter(schema.default().map(|default| format!("Default: {}.", literal(default))));
    let choices = choices(schema);
    if kubernetes_types::is_quantity(schema) {
        lines.push("A number, or a string with a suffix such as `500m` (0.5) or `2Gi` (2 × 1024³).".to_owned());
    } else if choices.is_empty() {
        lines.extend(demands(schema).into_iter().map(|demand| format!("Must {demand}.")));
        lines.extend(schema.pattern().map(|pattern| with_source("Must match a pattern", pattern)));
    } else if !lists_each(description, choices) {
        lines.push(format!("Must {}.", one_of(choices)));
    }
    match schema.list_type() {
        ListType::Set => lines.push("Items are unique.".to_owned()),
        ListType::Map => lines.push(format!("Items are keyed by {}.", joined(schema.list_keys().map(code), "and"))),
        ListType::Atomic => {}
    }
    if schema.preserves_unknown_fields() && schema.is(JsonType::Object) {
        lines.push("Undeclared fields are kept.".to_owned());
    }
    if !schema.has_properties() && choices.is_empty() {
        lines.extend(conditions::sentences(schema));
    }
    lines.extend(schema.rules().map(rule));
    for (inner, label) in [(schema.items(), "Each item"), (schema.values(), "Each value")] {
        let inner = inner.map(|inner| limits_beside(inner, description)).unwrap_or_default();
        if !inner.is_empty() {
            lines.push(format!("{label}: {}", inner.join(" ")));
        }
    }
    lines
}

/// The values that `schema` is limited to. A nullable one has them in a junctor, which lets the null by.
fn choices(schema: Schema<'_>) -> &[Value] {
    let only_branch = schema.any_of().next().filter(|_| schema.any_of().len() == 1);
    let mut demanded = [schema].into_iter().chain(schema.all_of()).chain(only_branch).map(Schema::choices);
    demanded.find(|choices| !choices.is_empty()).unwrap_or_default()
}

/// Whether `description` has a list item for each of `choices`, as that of a documented enum does.
fn lists_each(description: &str, choices: &[Value]) -> bool {
    let items = description.lines().filter_map(|line| line.trim_start().strip_prefix(['-', '*']));
    let first_words = items.filter_map(|item| item.split_whitespace().next());
    let listed: HashSet<&str> = first_words.map(|word| word.trim_matches(['`', '"', ':'])).collect();
    choices.iter().all(|choice| choice.as_str().is_some_and(|choice| listed.contains(choice)))
}

fn one_of(choices: &[Value]) -> String {
    format!("be {}", joined(choices.iter().map(literal), "or"))
}

fn rule(rule: ValidationRule<'_>) -> String {
    let text = Vec::from_iter(rule.expression().split_whitespace()).join(" ");
    match rule.message() {
        _ if text == "self == oldSelf" => "Cannot be changed once set.".to_owned(),
        Some(message) => with_source(&format!("Rule: {}", inline(message.trim_end_matches('.'))), &text),
        None => with_source("Rule", &text),
    }
}

/// What the value itself must do, each worded to follow "must".
pub fn demands(schema: Schema<'_>) -> Vec<String> {
    let mut demands = Vec::new();
    if !schema.choices().is_empty() {
        demands.push(one_of(schema.choices()));
    }
    demands.extend(number_range(schema).map(|amount| format!("be {amount}")));
    let sizes = [(schema.length(), "character"), (schema.item_count(), "item"), (schema.member_count(), "field")];
    demands.extend(sizes.into_iter().filter_map(|(bounds, unit)| size_range(bounds, unit)));
    let only_means_integer = json_types::is_whole(schema) && json_types::of(schema).len() > 1;
    if let Some(factor) = schema.multiple_of().and_then(|factor| factor.as_f64()).filter(|_| !only_means_integer) {
        demands.push(format!("be a multiple of {factor}"));
    }
    demands
}

fn number_range(schema: Schema<'_>) -> Option<String> {
    let end = |bound: Option<Bound<'_>>| {
        let (value, is_exclusive) = (bound?.value.as_f64()?, bound?.exclusive);
        (!WIDE_BOUNDS.contains(&value)).then_some((value, is_exclusive))
    };
    amount(end(schema.minimum()), end(schema.maximum()))
}

fn size_range(bounds: SizeBounds, unit: &str) -> Option<String> {
    let end = |size: Option<i64>| size.map(|size| (size as f64, false));
    let plural = if bounds.max.or(bounds.min) == Some(1) { "" } else { "s" };
    Some(format!("have {} {unit}{plural}", amount(end(bounds.min), end(bounds.max))?))
}

/// A range in words. Each end comes with whether it is outside the range.
fn amount(low: Option<(f64, bool)>, high: Option<(f64, bool)>) -> Option<String> {
    let above = low.map(|(low, outside)| format!("{} {low}", if outside { "more than" } else { "at least" }));
    let below = high.map(|(high, outside)| format!("{} {high}", if outside { "less than" } else { "at most" }));
    match (low, high) {
        (None, None) => None,
        (Some((low, false)), Some((high, false))) if low == high => Some(format!("exactly {low}")),
        _ => Some(joined(above.into_iter().chain(below), "and")),
    }
}

/// `label`, and then `source` in code, which is there to open if it is long.
fn with_source(label: &str, source: &str) -> String {
    match source.len() {
        ..=UNFOLDED_BYTES => format!("{label}: {}", code(source)),
        // A line that started with the tag would be raw HTML, in which nothing that follows is escaped.
        _ => format!("{label}. <details><summary>Show</summary>{}</details>", code(source)),
    }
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
