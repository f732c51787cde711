//! The fields and values that CEL rules mention, which are the ones worth trying against them.

use std::collections::BTreeSet;

use cel::common::ast::LiteralValue;
use crdgen_core::crd::{KubeVersion, ValidationRule, cel_names};
use crdgen_core::server::cel::syntax::{self, ExprKind};
use serde_json::Value;

use super::patterns;

/// The longest string that a number in a rule is taken to be the length of.
const MAX_LENGTH: usize = 300;

/// Each literal of `rule`, and its neighbours.
pub fn mentioned_values(rule: ValidationRule<'_>) -> Vec<Value> {
    Mentions::of([rule]).values()
}

/// What some rules mention.
#[derive(Debug, Default)]
pub(super) struct Mentions {
    /// The properties that they select.
    pub names: BTreeSet<String>,
    /// Their string literals, and strings that match their patterns.
    pub texts: Vec<String>,
    pub numbers: Vec<f64>,
}

impl Mentions {
    pub fn of<'a>(rules: impl IntoIterator<Item = ValidationRule<'a>>) -> Self {
        let mut mentions = Self::default();
        for tree in rules.into_iter().filter_map(|rule| syntax::parse(rule.expression(), KubeVersion::NEWEST).ok()) {
            for node in tree.nodes.iter().filter(|node| node.written) {
                match &node.kind {
                    ExprKind::Select { field, .. } => mentions.add_name(field),
                    ExprKind::Literal(LiteralValue::String(text)) => {
                        // `self.?name` and `self['name']` spell a name as a string.
                        mentions.add_name(text.inner());
                        mentions.texts.push(text.inner().to_owned());
                    }
                    ExprKind::Literal(LiteralValue::Int(number)) => mentions.numbers.push(*number.inner() as f64),
                    ExprKind::Literal(LiteralValue::Double(number)) => mentions.numbers.push(*number.inner()),
                    ExprKind::Call { name, args, .. } if name == "matches" => {
                        let pattern = args.last().and_then(|pattern| tree.string(*pattern));
                        mentions.texts.extend(pattern.into_iter().flat_map(patterns::matching).take(4));
                    }
                    _ => {}
                }
            }
        }
        mentions
    }

    fn add_name(&mut self, spelled: &str) {
        self.names.insert(cel_names::unescape(spelled).unwrap_or(spelled.into()).into_owned());
    }

    /// The whole numbers at and beside each number.
    pub fn integers(&self) -> impl Iterator<Item = i64> {
        self.numbers.iter().flat_map(|number| [*number, number + 1.0, number - 1.0, -number]).map(|near| near as i64)
    }

    /// The sizes that the numbers may stand for.
    pub fn sizes(&self) -> impl Iterator<Item = usize> {
        self.integers().filter_map(|size| usize::try_from(size).ok()).filter(|size| *size <= MAX_LENGTH)
    }

    /// Each literal and its neighbours.
    pub fn values(&self) -> Vec<Value> {
        let mut values: Vec<Value> = self.texts.iter().map(|text| text.as_str().into()).collect();
        values.extend(self.integers().map(Value::from));
        values.extend(self.numbers.iter().map(|number| Value::from(*number)).filter(|number| !number.is_null()));
        values.extend(self.texts.iter().flat_map(|text| [format!("{text}a"), format!("a{text}")]).map(Value::from));
        values.extend(self.sizes().map(|length| Value::from("a".repeat(length))));
        values
    }
}
