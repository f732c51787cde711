//! Checking a value against the keywords of a schema, with the server's own departures from JSON Schema.

use serde_json::{Map, Number, Value};

use super::compiled::CompiledSchema;
use super::correlate::{OldItems, is_unchanged};
use super::excerpt::{excerpt, kind_of};
use super::verdict::Violations;
use super::{Cause, Feature, FieldTrail, Violation, numbers, regex};
use crate::crd::{Declaration, JsonType, KubeVersion, SizeBounds, StringFormat};

/// Checking costs the product of a value's size and its schema's. After this many steps the verdict is undecided.
const MAX_STEPS: usize = 20_000_000;
/// What compiling a pattern afresh costs, which text beyond ASCII can cause.
const COMPILE_STEPS: usize = 1000;
/// What wording a violation costs.
const VIOLATION_STEPS: usize = 100;
const BYTES_IN_A_STEP: usize = 16;
const SHOWN_CHOICES: usize = 8;

/// What a value is checked as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Subject {
    /// A resource, or a part of one.
    Resource,
    /// A `default`, when the CRD is created. `x-kubernetes-int-or-string` is not enforced, and a `format` that the server
    /// does not know still loosens the check of the type.
    Default,
}

/// What is wrong with `value`, which replaces no other.
pub(crate) fn validate(
    schema: &CompiledSchema<'_>,
    value: &Value,
    subject: Subject,
    version: KubeVersion,
) -> Violations {
    let mut found = Violations::default();
    Validation::new(version, subject, &mut found).check(schema, value, None, &FieldTrail::root());
    found
}

/// One check of one value.
pub(crate) struct Validation<'f> {
    version: KubeVersion,
    subject: Subject,
    steps: usize,
    /// How many objects and lists are around the value that is being checked.
    depth: usize,
    /// Inside a junctor's branch, where only the outcome matters: whether it has failed.
    branch_failed: Option<bool>,
    found: &'f mut Violations,
}

impl<'f> Validation<'f> {
    pub fn new(version: KubeVersion, subject: Subject, found: &'f mut Violations) -> Self {
        Self { version, subject, steps: 0, depth: 0, branch_failed: None, found }
    }

    /// Checks `value`. With an `old` one, the faults in each part that has not changed are ratcheted.
    pub fn check(&mut self, schema: &CompiledSchema<'_>, value: &Value, old: Option<&Value>, at: &FieldTrail<'_>) {
        self.steps += 1;
        if self.steps > MAX_STEPS && self.found.undecided.is_none() {
            self.give_up(schema, at, Cause::GaveUp, "was not checked: the checks before it took too many steps");
        }
        if self.is_done() {
            return;
        }
        let before = self.found.refusals.len();
        self.keywords(schema, value, old, at);

        // The server's copy of a whole resource has metadata that no schema describes, so it has always changed.
        let is_whole_resource = self.depth == 0 && schema.is_resource;
        let has_failed = self.found.refusals.len() > before;
        if has_failed && !is_whole_resource && old.is_some_and(|old| is_unchanged(schema, value, old)) {
            self.found.ratchet(before);
        }
    }

    fn keywords(&mut self, schema: &CompiledSchema<'_>, value: &Value, old: Option<&Value>, at: &FieldTrail<'_>) {
        if !self.has_type(schema, value) {
            // The other keywords would only say the same again.
            let types = self.types(schema);
            return self.fail(schema, at, Cause::WrongType, || wrong_type(types, value));
        }
        self.choices(schema, value, at);
        match value {
            Value::Null => return,
            Value::Bool(_) => {}
            Value::Number(number) => self.number(schema, number, at),
            Value::String(text) => self.string(schema, text, at),
            Value::Array(items) => self.list(schema, items, old, at),
            Value::Object(members) => self.object(schema, members, old, at),
        }
        self.junctors(schema, value, at);
    }

    fn is_done(&self) -> bool {
        self.branch_failed == Some(true) || self.found.is_full() || self.found.undecided.is_some()
    }

    /// Records a fault. The message is made only if it will be shown.
    fn fail(
        &mut self,
        schema: &CompiledSchema<'_>,
        at: &FieldTrail<'_>,
        cause: Cause,
        message: impl FnOnce() -> String,
    ) {
        if self.branch_failed.is_some() {
            self.branch_failed = Some(true);
        } else if !self.is_done() {
            self.steps += VIOLATION_STEPS;
            self.found.add(Violation::new(at.path(), cause, message()).by(&schema.path));
        }
    }

    fn give_up(&mut self, schema: &CompiledSchema<'_>, at: &FieldTrail<'_>, cause: Cause, message: &str) {
        self.found.add(Violation::new(at.path(), cause, message).by(&schema.path));
    }

    /// The string format that is checked here, if any.
    fn string_format(&self, schema: &CompiledSchema<'_>) -> Option<StringFormat> {
        let format = schema.format?;
        let applies = match self.subject {
            Subject::Default => format.applies_to_defaults(self.version),
            Subject::Resource => {
                let fits_type = schema.is_int_or_string || matches!(schema.json_type, None | Some(JsonType::String));
                format.applies_to_resources(self.version) && (fits_type || !Feature::NumericFormats.is_in(self.version))
            }
        };
        applies.then_some(format)
    }

    fn types<'s>(&self, schema: &'s CompiledSchema<'_>) -> &'s [JsonType] {
        if schema.is_int_or_string && self.subject == Subject::Resource {
            &[JsonType::Integer, JsonType::String]
        } else {
            schema.json_type.as_slice()
        }
    }

    fn has_type(&self, schema: &CompiledSchema<'_>, value: &Value) -> bool {
        let types = self.types(schema);
        let has_format = match self.subject {
            Subject::Default => schema.format_name.is_some(),
            Subject::Resource => self.string_format(schema).is_some(),
        };
        let is_numeric = types.contains(&JsonType::Number) || types.contains(&JsonType::Integer);
        match value {
            Value::Null => types.is_empty() || schema.is_nullable,
            _ if types.is_empty() && !has_format => true,
            // With a format, the server lets any string or list stand for any type but a number.
            Value::String(_) | Value::Array(_) if has_format && !is_numeric => true,
            Value::Number(number) => types.contains(&JsonType::Number) || (is_numeric && numbers::is_integer(number)),
            Value::Bool(_) => types.contains(&JsonType::Boolean),
            Value::String(_) => types.contains(&JsonType::String),
            Value::Array(_) => types.contains(&JsonType::Array),
            Value::Object(_) => types.contains(&JsonType::Object),
        }
    }

    fn choices(&mut self, schema: &CompiledSchema<'_>, value: &Value, at: &FieldTrail<'_>) {
        let choices = schema.choices;
        let position = choices.iter().position(|choice| is_choice(value, choice));
        self.steps += position.unwrap_or(choices.len());
        if position.is_none() && !choices.is_empty() {
            self.fail(schema, at, Cause::NotInEnum, || {
                let shown: Vec<String> = choices.iter().take(SHOWN_CHOICES).map(excerpt).collect();
                let more = if choices.len() > SHOWN_CHOICES { ", …" } else { "" };
                format!("must be one of {}{more}", shown.join(", "))
            });
        }
    }

    fn size(&mut self, schema: &CompiledSchema<'_>, bounds: SizeBounds, size: usize, unit: &str, at: &FieldTrail<'_>) {
        let size = i64::try_from(size).unwrap_or(i64::MAX);
        let counted = |count: i64| format!("{count} {unit}{}", if count == 1 { "" } else { "s" });
        if let Some(min) = bounds.min.filter(|min| size < *min) {
            self.fail(schema, at, Cause::TooShort, || format!("must have at least {}, not {size}", counted(min)));
        }
        if let Some(max) = bounds.max.filter(|max| size > *max) {
            self.fail(schema, at, Cause::TooLong, || format!("must have at most {}, not {size}", counted(max)));
        }
    }

    fn number(&mut self, schema: &CompiledSchema<'_>, number: &Number, at: &FieldTrail<'_>) {
        for fault in schema.number_bounds.faults(number) {
            self.fail(schema, at, Cause::Range, || fault);
        }
        if Feature::NumericFormats.is_in(self.version) {
            for fault in schema.number_bounds.format_faults(number, schema.json_type, schema.format_name) {
                self.fail(schema, at, Cause::Range, || fault);
            }
        }
    }

    fn string(&mut self, schema: &CompiledSchema<'_>, text: &str, at: &FieldTrail<'_>) {
        self.steps += text.len() / BYTES_IN_A_STEP;
        if schema.length != SizeBounds::default() {
            self.size(schema, schema.length, text.chars().count(), "character", at);
        }
        if let Some(pattern) = &schema.pattern {
            self.steps += pattern.source().len() / BYTES_IN_A_STEP;
            self.steps += if pattern.is_recompiled_for(text) { COMPILE_STEPS } else { 0 };
            match pattern.is_match(text) {
                Some(true) => {}
                Some(false) => {
                    self.fail(schema, at, Cause::Pattern, || {
                        format!("must match {}", excerpt(&pattern.source().into()))
                    });
                }
                None if regex::check(pattern.source(), self.version).is_err() => {
                    self.give_up(schema, at, Cause::InvalidCrd, "has a `pattern` that the server cannot compile");
                }
                None => self.give_up(schema, at, Cause::GaveUp, "has a `pattern` that is too large for crdgen"),
            }
        }
        if let Some(format) = self.string_format(schema).filter(|format| !format.admits(text)) {
            self.fail(schema, at, Cause::Format, || format!("must have the format `{}`", format.name()));
        }
    }

    fn list(&mut self, schema: &CompiledSchema<'_>, items: &[Value], old: Option<&Value>, at: &FieldTrail<'_>) {
        self.size(schema, schema.item_count, items.len(), "item", at);
        let Some(item_schema) = &schema.items else { return };
        let old_items = OldItems::new(schema, old);
        self.depth += 1;
        for (index, item) in items.iter().enumerate() {
            self.check(item_schema, item, old_items.get(item), &at.index(index));
        }
        self.depth -= 1;
    }

    fn object(
        &mut self,
        schema: &CompiledSchema<'_>,
        members: &Map<String, Value>,
        old: Option<&Value>,
        at: &FieldTrail<'_>,
    ) {
        self.size(schema, schema.member_count, members.len(), "field", at);
        self.steps += schema.required.len() + members.len();
        for name in schema.required.iter().filter(|name| !members.contains_key(**name)) {
            self.fail(schema, &at.child(name), Cause::Required, || "is required".to_owned());
        }
        let is_top = self.depth == 0;
        self.depth += 1;
        for (name, member) in members {
            if let Some(member_schema) = schema.member(name) {
                // Both objects are converted to one version first, so the server cannot see these two change.
                let old = old.filter(|_| !(is_top && matches!(name.as_str(), "apiVersion" | "kind")));
                self.check(member_schema, member, old.and_then(|old| old.get(name)), &at.child(name));
            } else if schema.other_members == Some(Declaration::Forbidden) {
                let message = || "is not allowed, as `additionalProperties` is false".to_owned();
                self.fail(schema, &at.child(name), Cause::Forbidden, message);
            }
        }
        self.depth -= 1;
    }

    /// Nothing inside a junctor is correlated, so its faults are ratcheted only if the whole value is unchanged.
    fn junctors(&mut self, schema: &CompiledSchema<'_>, value: &Value, at: &FieldTrail<'_>) {
        for branch in &schema.all_of {
            self.check(branch, value, None, at);
        }
        if !schema.any_of.is_empty() && !schema.any_of.iter().any(|branch| self.passes(branch, value, at)) {
            let cause = self.no_branch(&schema.any_of, value, at);
            self.fail(schema, at, cause, || "must match a branch of `anyOf`".to_owned());
        }
        if !schema.one_of.is_empty() {
            let positions = 0..schema.one_of.len();
            let matched: Vec<usize> =
                positions.filter(|index| self.passes(&schema.one_of[*index], value, at)).collect();
            let count = matched.len();
            let message = || format!("must match exactly one branch of `oneOf`, not {count}");
            if count == 0 {
                let cause = self.no_branch(&schema.one_of, value, at);
                self.fail(schema, at, cause, message);
            } else if count > 1 {
                self.fail(schema, at, Cause::SeveralBranches { matched }, message);
            }
        }
        if schema.negated.as_ref().is_some_and(|negated| self.passes(negated, value, at)) {
            self.fail(schema, at, Cause::Negated, || "must not match the schema under `not`".to_owned());
        }
    }

    fn passes(&mut self, branch: &CompiledSchema<'_>, value: &Value, at: &FieldTrail<'_>) -> bool {
        let outer = self.branch_failed.replace(false);
        self.check(branch, value, None, at);
        std::mem::replace(&mut self.branch_failed, outer) == Some(false)
    }

    /// Goes through failed branches again, this time to say why each fails.
    fn no_branch(&mut self, failed: &[CompiledSchema<'_>], value: &Value, at: &FieldTrail<'_>) -> Cause {
        let mut branches = Vec::new();
        if self.branch_failed.is_none() && !self.is_done() {
            for branch in failed {
                let mut found = Violations::default();
                let mut inner =
                    Validation { steps: self.steps, ..Validation::new(self.version, self.subject, &mut found) };
                inner.check(branch, value, None, at);
                self.steps = inner.steps;
                branches.push(found.refusals);
            }
        }
        Cause::NoBranch { branches }
    }
}

fn wrong_type(types: &[JsonType], value: &Value) -> String {
    if types.is_empty() {
        return "must be a string, as the schema has a `format` and no `type`".to_owned();
    }
    let names: Vec<&str> = types.iter().map(|json_type| json_type.name()).collect();
    format!("must be of type {}, not {}", names.join(" or "), kind_of(value))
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
