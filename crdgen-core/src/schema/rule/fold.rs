//! Works out a rule for a value that is known in advance, as far as the plainest part of CEL goes.
//!
//! An answer is the one that the server would give. There is none where the server would fail, or where the rule needs a
//! function that is not here.

use std::cmp::Ordering;
use std::collections::BTreeMap;

use serde_json::Value;

use super::syntax::{Expression, Form, parse};
use crate::values::regex;

/// A value as a rule sees it.
#[derive(Clone, Debug, PartialEq)]
pub enum Constant {
    Bool(bool),
    Int(i64),
    Double(f64),
    Text(String),
    List(Vec<Constant>),
    /// An object or a map.
    Members(BTreeMap<String, Constant>),
    Optional(Option<Box<Constant>>),
    /// A timestamp, bytes, or anything else that is only known to equal itself.
    Opaque(Value),
}

/// Whether the rule `text` holds, if that can be told.
pub fn evaluate(text: &str, new: Constant, old: Constant) -> Option<bool> {
    let mut scope = Scope(vec![("self".to_owned(), new), ("oldSelf".to_owned(), old)]);
    scope.truth(&parse(text)?)
}

/// CEL's `&&`, for which one false outweighs any failure.
pub fn all(truths: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    let mut outcome = Some(true);
    for truth in truths {
        match truth {
            Some(false) => return Some(false),
            Some(true) => {}
            None => outcome = None,
        }
    }
    outcome
}

fn any(truths: impl IntoIterator<Item = Option<bool>>) -> Option<bool> {
    all(truths.into_iter().map(|truth| Some(!truth?))).map(|none| !none)
}

/// The variables, innermost last.
struct Scope(Vec<(String, Constant)>);

impl Scope {
    fn truth(&mut self, expression: &Expression) -> Option<bool> {
        match self.value(expression)? {
            Constant::Bool(truth) => Some(truth),
            _ => None,
        }
    }

    fn value(&mut self, expression: &Expression) -> Option<Constant> {
        match &expression.form {
            Form::Literal(literal) => Constant::of_scalar(literal),
            Form::Variable(name) => {
                self.0.iter().rfind(|(variable, _)| variable == name).map(|(_, value)| value.clone())
            }
            Form::List(items) => self.values(items).map(Constant::List),
            Form::Select { operand, field, is_optional } => select(self.value(operand)?, field, *is_optional),
            Form::Call { function, arguments } => self.call(function, arguments),
            Form::Comprehension { function, range, variables, bodies } => match (&variables[..], &bodies[..]) {
                ([variable], [body]) => self.comprehension(function, range, variable, body),
                _ => None,
            },
            Form::Other(_) => None,
        }
    }

    fn values(&mut self, expressions: &[Expression]) -> Option<Vec<Constant>> {
        expressions.iter().map(|expression| self.value(expression)).collect()
    }

    fn call(&mut self, function: &str, arguments: &[Expression]) -> Option<Constant> {
        match (function, arguments) {
            ("&&", _) => all(arguments.iter().map(|argument| self.truth(argument))).map(Constant::Bool),
            ("||", _) => any(arguments.iter().map(|argument| self.truth(argument))).map(Constant::Bool),
            ("?:", [condition, if_true, if_false]) => {
                let chosen = if self.truth(condition)? { if_true } else { if_false };
                self.value(chosen)
            }
            ("has", [Expression { form: Form::Select { operand, field, .. }, .. }]) => {
                apply("hasValue", &[select(self.value(operand)?, field, true)?])
            }
            _ => apply(function, &self.values(arguments)?),
        }
    }

    fn comprehension(
        &mut self,
        function: &str,
        range: &Expression,
        variable: &str,
        body: &Expression,
    ) -> Option<Constant> {
        let items = match self.value(range)? {
            Constant::List(items) => items,
            Constant::Members(members) => members.into_keys().map(Constant::Text).collect(),
            _ => return None,
        };
        let truths = items.iter().map(|item| {
            self.0.push((variable.to_owned(), item.clone()));
            let truth = self.truth(body);
            self.0.pop();
            truth
        });
        match function {
            "all" => all(truths).map(Constant::Bool),
            "exists" => any(truths).map(Constant::Bool),
            "exists_one" => {
                let count: Option<usize> = truths.map(|truth| truth.map(usize::from)).sum();
                Some(Constant::Bool(count? == 1))
            }
            _ if items.is_empty() && matches!(function, "filter" | "map") => Some(Constant::List(Vec::new())),
            _ => None,
        }
    }
}

impl Constant {
    /// A boolean, a number or a string as it is.
    pub fn of_scalar(value: &Value) -> Option<Self> {
        match value {
            Value::Bool(truth) => Some(Self::Bool(*truth)),
            Value::Number(number) => number.as_i64().map(Self::Int).or_else(|| number.as_f64().map(Self::Double)),
            Value::String(text) => Some(Self::Text(text.clone())),
            Value::Null | Value::Array(_) | Value::Object(_) => None,
        }
    }
}

fn select(operand: Constant, field: &str, is_optional: bool) -> Option<Constant> {
    match operand {
        Constant::Members(mut members) if is_optional => Some(Constant::Optional(members.remove(field).map(Box::new))),
        Constant::Members(mut members) => members.remove(field),
        Constant::Optional(Some(inner)) => select(*inner, field, true),
        Constant::Optional(None) => Some(Constant::Optional(None)),
        _ => None,
    }
}

fn apply(function: &str, arguments: &[Constant]) -> Option<Constant> {
    use Constant::{Double, Int, List, Members, Optional, Text};
    match (function, arguments) {
        ("dyn", [value]) | ("string", [value @ Text(_)]) | ("int", [value @ Int(_)]) => Some(value.clone()),
        ("string", [Int(number)]) => Some(Text(number.to_string())),
        ("value" | "orValue", [Optional(Some(value)), ..]) => Some((**value).clone()),
        ("orValue", [Optional(None), otherwise]) => Some(otherwise.clone()),
        ("size", [Text(text)]) => Some(Int(text.chars().count() as i64)),
        ("size", [List(items)]) => Some(Int(items.len() as i64)),
        ("size", [Members(members)]) => Some(Int(members.len() as i64)),
        ("[]", [List(items), Int(index)]) => items.get(usize::try_from(*index).ok()?).cloned(),
        ("[]", [Members(members), Text(key)]) => members.get(key).cloned(),
        ("-", [Int(number)]) => number.checked_neg().map(Int),
        ("-", [Double(number)]) => Some(Double(-number)),
        ("+", [Int(left), Int(right)]) => left.checked_add(*right).map(Int),
        ("-", [Int(left), Int(right)]) => left.checked_sub(*right).map(Int),
        ("*", [Int(left), Int(right)]) => left.checked_mul(*right).map(Int),
        ("/", [Int(left), Int(right)]) => left.checked_div(*right).map(Int),
        ("%", [Int(left), Int(right)]) => left.checked_rem(*right).map(Int),
        ("+", [Double(left), Double(right)]) => Some(Double(left + right)),
        ("*", [Double(left), Double(right)]) => Some(Double(left * right)),
        ("+", [Text(left), Text(right)]) => Some(Text(format!("{left}{right}"))),
        _ => test(function, arguments).map(Constant::Bool),
    }
}

/// The functions that give a boolean.
fn test(function: &str, arguments: &[Constant]) -> Option<bool> {
    use Constant::{Bool, List, Members, Optional, Text};
    match (function, arguments) {
        ("!", [Bool(truth)]) => Some(!truth),
        ("hasValue", [Optional(value)]) => Some(value.is_some()),
        ("==", [left, right]) => are_equal(left, right),
        ("!=", [left, right]) => are_equal(left, right).map(|equal| !equal),
        ("<", [left, right]) => compare(left, right).map(Ordering::is_lt),
        ("<=", [left, right]) => compare(left, right).map(Ordering::is_le),
        (">", [left, right]) => compare(left, right).map(Ordering::is_gt),
        (">=", [left, right]) => compare(left, right).map(Ordering::is_ge),
        ("in", [wanted, List(items)]) => any(items.iter().map(|item| are_equal(wanted, item))),
        ("in", [Text(key), Members(members)]) => Some(members.contains_key(key)),
        ("contains", [Text(text), Text(part)]) => Some(text.contains(part)),
        ("startsWith", [Text(text), Text(part)]) => Some(text.starts_with(part)),
        ("endsWith", [Text(text), Text(part)]) => Some(text.ends_with(part)),
        ("matches", [Text(text), Text(pattern)]) => regex::is_match(pattern, text),
        _ => None,
    }
}

/// Values that are written differently may still be equal: timestamps, sets, and the items of a keyed list.
fn are_equal(left: &Constant, right: &Constant) -> Option<bool> {
    if left == right { Some(true) } else { compare(left, right).map(Ordering::is_eq) }
}

fn compare(left: &Constant, right: &Constant) -> Option<Ordering> {
    use Constant::{Bool, Double, Int, Text};
    let exactly = |number: i64| i32::try_from(number).ok().map(f64::from);
    match (left, right) {
        (Bool(left), Bool(right)) => Some(left.cmp(right)),
        (Int(left), Int(right)) => Some(left.cmp(right)),
        (Text(left), Text(right)) => Some(left.cmp(right)),
        (Double(left), Double(right)) => left.partial_cmp(right),
        (Double(left), Int(right)) => left.partial_cmp(&exactly(*right)?),
        (Int(left), Double(right)) => exactly(*left)?.partial_cmp(right),
        _ => None,
    }
}
