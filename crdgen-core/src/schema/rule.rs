//! CEL rules, and moving one to an enclosing schema without changing what it says.

use std::borrow::Cow;

use serde_json::{Map, Value};

use crate::crd::cel_names;

/// The rule of a value that may not change.
pub const UNCHANGED: &str = "self == oldSelf";

/// One entry of `x-kubernetes-validations`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CelRule {
    pub text: String,
    /// `message`, `reason` and the other keys.
    pub options: Map<String, Value>,
    /// Whether the field that has it may not be removed either.
    pub permanent: bool,
}

impl CelRule {
    pub fn new(text: impl Into<String>, message: impl Into<String>) -> Self {
        let options = Map::from_iter([("message".to_owned(), message.into().into())]);
        Self { text: text.into(), options, permanent: false }
    }

    /// The rule of `field::immutable`.
    pub fn immutable() -> Self {
        Self { permanent: true, ..Self::new(UNCHANGED, "is immutable") }
    }

    /// The rule in an entry, if it has one.
    pub fn read(entry: &Value) -> Option<Self> {
        let mut options = entry.as_object()?.clone();
        options.retain(|_, value| !value.is_null());
        Some(Self { text: options.remove("rule")?.as_str()?.to_owned(), options, permanent: false })
    }

    pub fn write(&self) -> Value {
        let mut entry = self.options.clone();
        entry.insert("rule".into(), self.text.clone().into());
        entry.into()
    }

    /// The names of variables, fields and functions in it.
    pub fn words(&self) -> impl Iterator<Item = &str> {
        let message = self.options.get("messageExpression").and_then(Value::as_str);
        std::iter::once(self.text.as_str()).chain(message).flat_map(tokens).filter(|token| token.starts_with(is_word))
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
        self.permanent = false;
        self.unless(&[format!("!has({new})")])
    }

    /// The same rule for the tuple that has this value at `index`.
    pub fn through_position(mut self, index: usize) -> Self {
        let (new, old) = (format!("self[{index}]"), format!("oldSelf[{index}]"));
        self.rewrite(|text| substitute(&substitute(text, "self", &new), "oldSelf", &old));
        self.options.remove("fieldPath");
        self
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
    fn rewrite(&mut self, change: impl Fn(&str) -> String) {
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

fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// `text` with each use of `from`, which is a variable or a field of one, replaced.
fn substitute(text: &str, from: &str, to: &str) -> String {
    let (all, wanted): (Vec<&str>, Vec<&str>) = (tokens(text).collect(), tokens(from).collect());
    let (mut out, mut at) = (String::new(), 0);
    while let Some(token) = all.get(at) {
        let is_use = all[at..].starts_with(&wanted) && !out.trim_end().ends_with('.');
        out.push_str(if is_use { to } else { token });
        at += if is_use { wanted.len() } else { 1 };
    }
    out
}

fn contains(text: &str, expression: &str) -> bool {
    substitute(text, expression, "") != tokens(text).collect::<String>()
}

/// Words, string literals and single characters. Comments are left out.
fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    let mut is_raw = false;
    std::iter::from_fn(move || {
        if text.starts_with("//") {
            text = &text[text.find('\n').unwrap_or(text.len())..];
        }
        let length = match text.chars().next()? {
            '\'' | '"' => literal_length(text, is_raw),
            c if is_word(c) => text.find(|c| !is_word(c)).unwrap_or(text.len()),
            c => c.len_utf8(),
        };
        let token;
        (token, text) = text.split_at(length);
        is_raw = ["r", "br"].iter().any(|prefix| token.eq_ignore_ascii_case(prefix));
        Some(token)
    })
}

fn literal_length(text: &str, is_raw: bool) -> usize {
    let quote = if text.starts_with("'''") || text.starts_with("\"\"\"") { &text[..3] } else { &text[..1] };
    let mut characters = text.char_indices().skip(quote.len());
    while let Some((at, c)) = characters.next() {
        if text[at..].starts_with(quote) {
            return at + quote.len();
        } else if c == '\\' && !is_raw {
            characters.next();
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn rule(text: &str) -> CelRule {
        CelRule::read(&json!({"rule": text})).unwrap()
    }

    #[test]
    fn only_the_variable_is_renamed() {
        let text = r#"self.self + 'self \' self' + r"\" + self + myself + '''it's self''' // self"#;
        assert_eq!(substitute(text, "self", "x"), r#"x.self + 'self \' self' + r"\" + x + myself + '''it's self''' "#);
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

    #[test]
    fn any_text_can_be_rewritten() {
        let mut random = fastrand::Rng::with_seed(1);
        let pieces = ["'", "\"", "\\", "r", "é", "self", ".", "/", "\n", " "];
        for _ in 0..2000 {
            let text: String = (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert!(text.contains("//") || substitute(&text, "self", "self") == text, "{text}");
        }
    }
}
