//! Checking a value against a schema, with the server's own departures from JSON Schema.

use serde_json::{Map, Value};

use super::{Feature, Format, Violation, numbers, regex};
use crate::crd::{INT_OR_STRING, member_schema, strings};
use crate::crd::{KubeVersion, Located};

/// Checking costs the product of a value's size and its schema's. After this many steps the rest is taken as valid.
const MAX_STEPS: usize = 5_000_000;
/// What compiling a pattern afresh costs, which text beyond ASCII can cause.
const COMPILE_STEPS: usize = 1000;
/// A list of empty objects can lack each of many required fields.
const MAX_VIOLATIONS: usize = 100;
const SHOWN_CHOICES: usize = 8;

/// Why the server refuses `value` at `schema` in a custom resource. It does not prune, fill in defaults, look for
/// duplicate items or run CEL rules; see [`admit`](super::admit).
pub fn validate(schema: &Value, value: &Value, version: KubeVersion) -> Vec<Violation> {
    Validator::new(version, false).run(schema, &Located::root(value))
}

/// Why the server refuses `value` as the `default` of `schema`. Unlike in a resource, `x-kubernetes-int-or-string` is not
/// enforced, and a `format` that the server does not know still loosens the check of the type.
pub fn validate_default(schema: &Value, value: &Located<'_>, version: KubeVersion) -> Vec<Violation> {
    Validator::new(version, true).run(schema, value)
}

struct Validator {
    version: KubeVersion,
    is_default: bool,
    steps: usize,
    /// Inside a junctor's branch, where only the outcome matters: whether it has failed.
    branch_failed: Option<bool>,
    found: Vec<Violation>,
}

impl Validator {
    fn new(version: KubeVersion, is_default: bool) -> Self {
        Self { version, is_default, steps: 0, branch_failed: None, found: Vec::new() }
    }

    fn run(mut self, schema: &Value, node: &Located<'_>) -> Vec<Violation> {
        self.check(schema, node);
        self.found
    }

    fn fail(&mut self, node: &Located<'_>, message: impl Into<String>) {
        match self.branch_failed {
            Some(_) => self.branch_failed = Some(true),
            None if self.is_done() => {}
            None => self.found.push(Violation::new(&node.path, message)),
        }
    }

    fn is_done(&self) -> bool {
        self.steps > MAX_STEPS || self.found.len() >= MAX_VIOLATIONS || self.branch_failed == Some(true)
    }

    fn check(&mut self, schema: &Value, node: &Located<'_>) {
        self.steps += 1;
        if self.is_done() || !schema.is_object() {
            return;
        }
        self.kind(schema, node);
        self.choices(schema, node);
        match node.value {
            Value::Null => return,
            Value::Bool(_) => {}
            Value::Number(number) => {
                numbers::faults(schema, number, self.version).into_iter().for_each(|fault| self.fail(node, fault));
            }
            Value::String(text) => self.string(schema, node, text),
            Value::Array(items) => {
                self.count(schema, node, items.len(), ["minItems", "maxItems"], "items");
                node.items().for_each(|item| self.check(&schema["items"], &item));
            }
            Value::Object(members) => self.object(schema, node, members),
        }
        self.junctors(schema, node);
    }

    /// The string format that is checked here, if any.
    fn string_format(&self, schema: &Value) -> Option<Format> {
        let format = Format::named(schema["format"].as_str()?)?;
        let applies = if self.is_default {
            format.applies_to_defaults(self.version)
        } else {
            let fits_type = schema["type"].as_str().is_none_or(|kind| kind == "string");
            format.applies_to_resources(self.version) && (fits_type || !Feature::NumericFormats.is_in(self.version))
        };
        applies.then_some(format)
    }

    fn kind(&mut self, schema: &Value, node: &Located<'_>) {
        let declared = schema["type"].as_str().filter(|kind| !kind.is_empty());
        let kinds = if !self.is_default && schema[INT_OR_STRING] == true {
            &["integer", "string"]
        } else {
            declared.as_slice()
        };
        let has_format = match self.is_default {
            true => schema["format"].as_str().is_some_and(|format| !format.is_empty()),
            false => self.string_format(schema).is_some(),
        };
        let is_numeric = kinds.contains(&"number") || kinds.contains(&"integer");
        let fits = match node.value {
            Value::Null => kinds.is_empty() || schema["nullable"] == true,
            _ if kinds.is_empty() && !has_format => true,
            // With a format, the server lets any string or list stand for any type but a number.
            Value::String(_) | Value::Array(_) if has_format && !is_numeric => true,
            Value::Number(number) => kinds.contains(&"number") || (is_numeric && numbers::is_integer(number)),
            value => kinds.contains(&super::decode::kind_of(value)),
        };
        match kinds {
            _ if fits => {}
            [] => self.fail(node, "must be a string, as the schema has a `format` and no `type`"),
            _ => self.fail(
                node,
                format!("must be of type {}, not {}", kinds.join(" or "), super::decode::kind_of(node.value)),
            ),
        }
    }

    fn choices(&mut self, schema: &Value, node: &Located<'_>) {
        let Some(choices) = schema["enum"].as_array().filter(|choices| !choices.is_empty()) else { return };
        let position = choices.iter().position(|choice| is_choice(node.value, choice));
        self.steps += position.unwrap_or(choices.len());
        if position.is_none() {
            let shown: Vec<String> = choices.iter().take(SHOWN_CHOICES).map(super::decode::excerpt).collect();
            let more = if choices.len() > SHOWN_CHOICES { ", …" } else { "" };
            self.fail(node, format!("must be one of {}{more}", shown.join(", ")));
        }
    }

    fn count(&mut self, schema: &Value, node: &Located<'_>, count: usize, [min, max]: [&str; 2], unit: &str) {
        let count = i64::try_from(count).unwrap_or(i64::MAX);
        if let Some(min) = schema[min].as_i64().filter(|min| count < *min) {
            self.fail(node, format!("must have at least {min} {unit}, not {count}"));
        }
        if let Some(max) = schema[max].as_i64().filter(|max| count > *max) {
            self.fail(node, format!("must have at most {max} {unit}, not {count}"));
        }
    }

    fn string(&mut self, schema: &Value, node: &Located<'_>, text: &str) {
        self.steps += text.len() / 16;
        self.count(schema, node, text.chars().count(), ["minLength", "maxLength"], "characters");
        if let Some(pattern) = schema["pattern"].as_str() {
            self.steps += pattern.len() / 16 + if text.is_ascii() { 0 } else { COMPILE_STEPS };
            if regex::is_match(pattern, text) == Some(false) {
                self.fail(node, format!("must match {}", super::decode::excerpt(&schema["pattern"])));
            }
        }
        if let Some(format) = self.string_format(schema).filter(|format| !format.admits(text)) {
            self.fail(node, format!("must have the format `{}`", format.name));
        }
    }

    fn object(&mut self, schema: &Value, node: &Located<'_>, members: &Map<String, Value>) {
        self.count(schema, node, members.len(), ["minProperties", "maxProperties"], "fields");
        for name in strings(&schema["required"]) {
            self.steps += 1;
            if !members.contains_key(name) {
                self.fail(node, format!("must have the required field `{name}`"));
            }
        }
        for (name, member) in node.members() {
            match member_schema(schema, name) {
                Some(Value::Bool(false)) => self.fail(&member, "is not allowed, as `additionalProperties` is false"),
                declared => self.check(declared.unwrap_or(&Value::Null), &member),
            }
        }
    }

    fn junctors(&mut self, schema: &Value, node: &Located<'_>) {
        let branches = |keyword: &str| schema[keyword].as_array().map_or(&[][..], Vec::as_slice);
        branches("allOf").iter().for_each(|branch| self.check(branch, node));
        if !branches("anyOf").is_empty() && !branches("anyOf").iter().any(|branch| self.passes(branch, node)) {
            self.fail(node, "must match a branch of `anyOf`");
        }
        let matched = branches("oneOf").iter().filter(|branch| self.passes(branch, node)).count();
        if !branches("oneOf").is_empty() && matched != 1 {
            self.fail(node, format!("must match exactly one branch of `oneOf`, not {matched}"));
        }
        if schema["not"].is_object() && self.passes(&schema["not"], node) {
            self.fail(node, "must not match the schema under `not`");
        }
    }

    fn passes(&mut self, schema: &Value, node: &Located<'_>) -> bool {
        let outer = self.branch_failed.replace(false);
        self.check(schema, node);
        std::mem::replace(&mut self.branch_failed, outer) == Some(false)
    }
}

/// The server converts the value to the choice's Go type before it compares them. Null matches nothing.
fn is_choice(value: &Value, choice: &Value) -> bool {
    match (value, choice) {
        (Value::Null, _) => false,
        (Value::Number(number), Value::Number(choice)) => match choice.as_i64() {
            Some(choice) => number.as_i64().or_else(|| number.as_f64().map(numbers::to_integer)) == Some(choice),
            None => number.as_f64() == choice.as_f64(),
        },
        (Value::Number(number), Value::String(choice)) => {
            let character = number.as_u64().and_then(|code| char::from_u32(code.try_into().ok()?));
            character.is_some_and(|character| choice.chars().eq([character]))
        }
        _ => value == choice,
    }
}
