//! CEL rules, and moving one to an enclosing schema without changing what it says.
//!
//! An operator does not compile the model of the server, so this reads only as much CEL as the passes need: `syntax` has
//! its grammar, `references` finds the values that a rule reads, and `fold` tells whether a default surely passes.

mod fold;
mod references;
mod syntax;
mod tokens;

use std::borrow::Cow;

use serde_json::{Map, Value};

pub use fold::{Constant, all as all_hold};
pub use references::{Reference, Selection, Step, Usage, references};

use self::tokens::{contains, is_word, substitute, tokens};
use crate::crd::cel_names;

/// The rule of a value that may not change.
pub const UNCHANGED: &str = "self == oldSelf";

/// One entry of `x-kubernetes-validations`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CelRule {
    pub text: String,
    /// `message`, `reason` and the other keys.
    pub options: Map<String, Value>,
    pub origin: RuleOrigin,
    /// The value that it keeps from changing, until a pass has also kept that value from being removed.
    pub immutable: Option<ImmutableValue>,
}

/// Who wrote a rule.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleOrigin {
    /// The author, who wrote it for the Rust type.
    Author,
    /// The author, and it has been restated for the schema.
    Restated,
    /// A pass, to refuse what serde cannot read. Whatever serde writes passes it.
    Pass,
}

/// Where an immutable value is, seen from a rule.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ImmutableValue {
    /// The fields that lead to it.
    pub path: Vec<String>,
    /// Expressions about `self` that all hold when it is set. There are none if it always is.
    pub conditions: Vec<String>,
}

impl ImmutableValue {
    /// The same value, seen from the object that has this one as its field `name`, which must have an [`identifier`].
    pub fn through_field(mut self, name: &str, is_optional: bool) -> Self {
        let field = format!("self.{}", identifier(name).unwrap_or_default());
        let inner = self.conditions.iter().map(|condition| substitute(condition, "self", &field));
        self.conditions = is_optional.then(|| format!("has({field})")).into_iter().chain(inner).collect();
        self.path.insert(0, name.to_owned());
        self
    }

    /// The rule that it stays set.
    pub fn removal_rule(&self) -> CelRule {
        let is_set = self.conditions.join(" && ");
        let was_set = substitute(&is_set, "self", "oldSelf");
        let text = match &self.conditions[..] {
            [only] if only.starts_with("has(") => format!("!{was_set} || {is_set}"),
            _ => format!("!({was_set}) || {is_set}"),
        };
        let name = if self.path.is_empty() { "it".to_owned() } else { self.path.join(".") };
        CelRule { origin: RuleOrigin::Author, ..CelRule::new(text, format!("{name} cannot be removed once set")) }
    }
}

impl CelRule {
    /// A rule of our own.
    pub fn new(text: impl Into<String>, message: impl Into<String>) -> Self {
        let options = Map::from_iter([("message".to_owned(), message.into().into())]);
        Self { text: text.into(), options, origin: RuleOrigin::Pass, immutable: None }
    }

    /// The rule of `field::immutable`.
    pub fn immutable() -> Self {
        let immutable = Some(ImmutableValue::default());
        Self { origin: RuleOrigin::Author, immutable, ..Self::new(UNCHANGED, "is immutable") }
    }

    /// The rule in an entry, if it has one.
    pub fn read(entry: &Value) -> Option<Self> {
        let mut options = entry.as_object()?.clone();
        options.retain(|_, value| !value.is_null());
        let text = options.remove("rule")?.as_str()?.to_owned();
        Some(Self { text, options, origin: RuleOrigin::Author, immutable: None })
    }

    pub fn write(&self) -> Value {
        let mut entry = self.options.clone();
        entry.insert("rule".into(), self.text.clone().into());
        entry.into()
    }

    /// Its expression, and that of its message.
    pub fn expressions(&self) -> impl Iterator<Item = &str> {
        std::iter::once(self.text.as_str()).chain(self.options.get("messageExpression").and_then(Value::as_str))
    }

    /// The names of variables, fields and functions in it.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        self.expressions().flat_map(tokens).filter(|token| token.starts_with(is_word))
    }

    /// Whether it is sure to hold for a `default`, which the server tries both as a new value and as an unchanged one.
    pub fn holds_for_default(&self, default: &Constant) -> Option<bool> {
        let holds = |old: Constant| fold::evaluate(&self.text, default.clone(), old);
        if !self.old_is_optional() {
            return holds(default.clone());
        }
        fold::all([holds(Constant::Optional(None)), holds(Constant::Optional(Some(default.clone().into())))])
    }

    /// Whether it compares with the stored object.
    pub fn is_transition(&self) -> bool {
        self.words().any(|word| word == "oldSelf")
    }

    fn old_is_optional(&self) -> bool {
        self.options.get("optionalOldSelf") == Some(&Value::Bool(true))
    }

    /// The same rule, waived wherever one of `escapes` holds. Each is an expression about `self`, and a transition is
    /// also waived where one held before.
    pub fn unless(mut self, escapes: &[String]) -> Self {
        if let Some(immutable) = &mut self.immutable {
            immutable.conditions.extend(escapes.iter().map(|escape| format!("!({escape})")));
        }
        let mut clauses = escapes.to_vec();
        if self.is_transition() && !self.old_is_optional() {
            clauses.extend(escapes.iter().map(|escape| substitute(escape, "self", "oldSelf")));
        }
        if !clauses.is_empty() {
            self.rewrite(str::to_owned);
            self.text = format!("{} || ({})", clauses.join(" || "), tokens(&self.text).collect::<String>().trim());
        }
        self
    }

    /// The same rule for the object that has this value as its field `name`. `seen_as` spells that object, given the
    /// variable. The name must have an [`identifier`].
    pub fn through_field(mut self, name: &str, seen_as: fn(&str) -> String) -> Self {
        let field = identifier(name).unwrap_or_default();
        let new = format!("{}.{field}", seen_as("self"));
        let old = match self.old_is_optional() {
            true => format!("oldSelf.?{field}"),
            false => format!("{}.{field}", seen_as("oldSelf")),
        };
        self.rewrite(|text| substitute(&substitute(text, "self", &new), "oldSelf", &old));
        let inner = self.options.remove("fieldPath");
        if seen_as("self") == "self" && field == name {
            let path = format!(".{name}{}", inner.as_ref().and_then(Value::as_str).unwrap_or_default());
            self.options.insert("fieldPath".into(), path.into());
        }
        let immutable = self.immutable.take().map(|immutable| immutable.through_field(name, true));
        Self { immutable, ..self.unless(&[format!("!has({new})")]) }
    }

    /// The same rule for the tuple that has this value at `index`.
    pub fn through_position(mut self, index: usize) -> Self {
        let (new, old) = (format!("self[{index}]"), format!("oldSelf[{index}]"));
        self.rewrite(|text| substitute(&substitute(text, "self", &new), "oldSelf", &old));
        self.options.remove("fieldPath");
        Self { immutable: None, ..self }
    }

    /// The same rule for the list or map that holds this value. It must be no transition.
    pub fn through_each(mut self, is_map: bool, nullable: bool) -> Self {
        let variable = (0..).map(|n| format!("v{n}")).find(|name| self.words().all(|word| word != name));
        let variable = variable.unwrap_or_default();
        self.options.retain(|key, _| key != "fieldPath" && key != "messageExpression");
        self = self.unless(&Vec::from_iter(nullable.then(|| "dyn(self) == null".to_owned())));
        let value = if is_map { format!("self[{variable}]") } else { variable.clone() };
        self.rewrite(|text| format!("self.all({variable}, {})", substitute(text, "self", &value)));
        self
    }

    /// The same rule where the server no longer fills in the field `name`. `default` is a CEL literal; without one, the
    /// rule is waived when the field is absent.
    pub fn assuming(mut self, name: &str, default: Option<&str>) -> Self {
        let Some(field) = identifier(name) else { return self };
        for variable in ["self", "oldSelf"].into_iter().take(if self.old_is_optional() { 1 } else { 2 }) {
            let select = format!("{variable}.{field}");
            if self.text.contains(&format!("has({select})")) || !contains(&self.text, &select) {
                continue;
            }
            match default {
                Some(default) => {
                    self.rewrite(|text| substitute(text, &select, &format!("(has({select}) ? {select} : {default})")))
                }
                None => return self.unless(&[format!("!has(self.{field})")]),
            }
        }
        self
    }

    /// Changes its expressions. A refusal goes on quoting the rule that the author wrote.
    pub fn rewrite(&mut self, change: impl Fn(&str) -> String) {
        let quoted = format!("failed rule: {}", self.text.split_whitespace().collect::<Vec<_>>().join(" "));
        self.options.entry("message").or_insert(quoted.into());
        self.text = change(&self.text);
        if let Some(Value::String(expression)) = self.options.get_mut("messageExpression") {
            *expression = change(expression);
        }
    }
}

/// A string as a CEL literal.
pub fn quoted(text: &str) -> String {
    let escape = |c: char| match c {
        '\\' | '\'' => format!("\\{c}"),
        c if c.is_control() => format!("\\u{:04x}", u32::from(c)),
        c => c.to_string(),
    };
    format!("'{}'", text.chars().map(escape).collect::<String>())
}

/// A scalar as a CEL literal.
pub fn literal(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), quoted)
}

/// What a rule calls the field `name`, unless no rule can reach it.
pub fn identifier(name: &str) -> Option<String> {
    cel_names::escape(name).map(Cow::into_owned)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn rule(text: &str) -> CelRule {
        CelRule::read(&json!({"rule": text})).unwrap()
    }

    #[test]
    fn a_moved_rule_still_quotes_the_original() {
        let moved = rule("self >\n 0").through_each(false, false).through_field("ports", str::to_owned).write();
        let expected = json!({
            "rule": "!has(self.ports) || (self.ports.all(v0, v0 >\n 0))",
            "message": "failed rule: self > 0",
            "fieldPath": ".ports",
        });
        assert_eq!(moved, expected);
    }

    #[test]
    fn a_transition_needs_the_field_on_both_sides() {
        assert_eq!(
            rule(UNCHANGED).through_field("a-b", str::to_owned).text,
            "!has(self.a__dash__b) || !has(oldSelf.a__dash__b) || (self.a__dash__b == oldSelf.a__dash__b)"
        );
    }

    #[test]
    fn a_default_is_written_into_the_rule() {
        let assumed = rule("self.port > self.portal").assuming("port", Some("80")).assuming("port", Some("80"));
        assert_eq!(assumed.text, "(has(self.port) ? self.port : 80) > self.portal");
    }
}
