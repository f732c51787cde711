//! The values that are tried at a field. They are guesses: only the server and the type say what becomes of them.

use std::collections::BTreeSet;

use crdgen_core::crd::{FieldPath, JsonType, Slot};
use serde_json::{Value, json};

use super::fault::Aspect;
use crate::sample::{self, edit, texts};

/// The most words that are taken from what a type or its description says.
const MAX_WORDS: usize = 64;
/// More items than a small fixed-size collection holds.
const MANY_ITEMS: usize = 70;

/// Members that Kubernetes' own types have, for a type that gives away none of its names.
pub(super) const USUAL_MEMBERS: [&str; 6] = ["metadata", "spec", "name", "key", "limits", "matchLabels"];

/// An integer that few enums have, and that every integer type holds.
pub(super) const ODD_INTEGER: i64 = 97;

/// A resource that differs at one field from one that the type reads.
pub(super) struct Probe {
    pub resource: Value,
    pub field: FieldPath,
    pub aspect: Aspect,
}

impl Probe {
    pub fn new(base: &Value, field: &FieldPath, value: Value, aspect: Aspect) -> Self {
        Self { resource: edit::with(base, field, value), field: field.clone(), aspect }
    }

    /// One for each value.
    pub fn of_values(base: &Value, field: &FieldPath, values: impl IntoIterator<Item = Value>) -> Vec<Self> {
        values.into_iter().map(|value| Self::new(base, field, value, Aspect::Value)).collect()
    }
}

/// One value of each JSON type but null.
pub(super) fn of_each_type() -> [Value; 6] {
    [texts::PLAIN.into(), 1.into(), 0.5.into(), true.into(), json!([]), json!({})]
}

/// Strings that nearly every parser or check fails on some of. A type that gives them all back takes any string.
pub(super) fn edge_texts() -> [Value; 5] {
    ["".into(), "30".into(), "/a".into(), texts::ODD.into(), "a".repeat(300).into()]
}

/// The values that every field is tried with.
pub(super) fn first_values(slot: Slot<'_>) -> Vec<Value> {
    let schema = slot.schema;
    let mut values = of_each_type().to_vec();
    if schema.has_properties() {
        // Each field is left out in its own turn.
        values.retain(|value| !value.is_object());
    }
    if schema.format().is_some() && schema.is(JsonType::String) {
        // Kubernetes takes any list for a string with a format, in its own CRDs too.
        values.retain(|value| !value.is_array());
    }
    if schema.json_type().is_none_or(|declared| declared == JsonType::String) {
        values.extend(edge_texts());
    }
    if schema.is(JsonType::Integer) {
        values.push(ODD_INTEGER.into());
    }
    values
}

/// The strings, numbers and booleans that fit `slot`.
pub(super) fn scalars(slot: Slot<'_>) -> Vec<Value> {
    let mut values = sample::candidates(slot.schema);
    values.retain(|value| value.is_string() || value.is_number() || value.is_boolean());
    values
}

/// The words of some texts, each as a string and, if it is one, as a number. A refusal often lists what it expected,
/// and a description often has an example.
pub(super) fn words<'t>(texts: impl IntoIterator<Item = &'t str>) -> Vec<Value> {
    let (mut values, mut seen) = (Vec::new(), BTreeSet::new());
    for text in texts {
        let plain = text.split(|symbol: char| symbol.is_whitespace() || "`'\",;()[]".contains(symbol));
        for word in quoted(text).chain(plain.map(|word| word.trim_end_matches(['.', ':']))) {
            if !word.is_empty() && seen.len() < MAX_WORDS && seen.insert(word) {
                values.push(word.into());
                values.extend(word.parse::<i64>().ok().map(Value::from));
            }
        }
    }
    values
}

/// The parts of `text` between backticks, which is how serde quotes names.
pub(super) fn quoted(text: &str) -> impl Iterator<Item = &str> {
    text.split('`').skip(1).step_by(2)
}

/// `name` in snake case and in camel case, for a schema that spells it differently from serde.
pub(super) fn respellings(name: &str) -> [String; 2] {
    let (mut snake, mut camel, mut starts_word) = (String::new(), String::new(), false);
    for letter in name.chars() {
        if matches!(letter, '_' | '-') {
            snake.push('_');
            starts_word = true;
            continue;
        }
        if letter.is_ascii_uppercase() && !snake.is_empty() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
        camel.push(if std::mem::take(&mut starts_word) { letter.to_ascii_uppercase() } else { letter });
    }
    [snake, camel]
}

/// Values for a member that has no schema. They are not empty, as serde often leaves an empty value out.
pub(super) fn undescribed_values() -> [Value; 6] {
    [texts::PLAIN.into(), 1.into(), true.into(), json!([texts::PLAIN]), json!({texts::PLAIN: texts::PLAIN}), json!({})]
}

/// `base` with the map entry at `entry` under another key.
pub(super) fn rekeyed(base: &Value, entry: &FieldPath, key: &str) -> Option<Value> {
    let moved = entry.parent()?.field(key);
    Some(edit::with(&edit::without(base, entry), &moved, entry.find(base)?.clone()))
}

/// Lists of the same `items`: reversed, and with the first repeated.
pub(super) fn lists(items: &[Value]) -> Vec<Value> {
    let mut lists: Vec<Value> = Vec::new();
    if items.len() > 1 {
        lists.push(items.iter().rev().cloned().collect());
    }
    for length in [1, 2, 3, 4, MANY_ITEMS].into_iter().filter(|length| *length != items.len()) {
        lists.extend(items.first().map(|item| vec![item.clone(); length].into()));
    }
    lists
}
