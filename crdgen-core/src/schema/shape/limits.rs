//! What narrows the values of one kind.

use serde_json::{Number, Value};

use super::{agreed, distinct, extend_distinct};
use crate::schema::check::Check;

/// Limits on the values of one kind. The default is none.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Limits {
    /// The least number, or the least length of anything else.
    pub min: Option<RangeEnd>,
    pub max: Option<RangeEnd>,
    /// Whether a number must be an integer.
    pub whole: bool,
    /// The only values allowed.
    pub values: Option<Vec<Value>>,
    /// A format that the server knows.
    pub format: Option<String>,
    /// Anything else, such as a pattern. Each is allowed inside a junctor.
    pub tests: Vec<Check>,
}

/// One end of a range.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct RangeEnd {
    pub value: Number,
    pub exclusive: bool,
}

impl RangeEnd {
    /// The bound that includes `value`.
    pub fn at(value: i64) -> Self {
        Self { value: value.into(), exclusive: false }
    }

    /// The value as the server keeps it.
    pub fn float(&self) -> f64 {
        self.value.as_f64().unwrap_or_default()
    }

    /// Whether this admits less than `other`. `inward` is 1 for lower bounds and -1 for upper ones.
    fn is_tighter(&self, other: &RangeEnd, inward: f64) -> bool {
        (self.float() * inward, self.exclusive) > (other.float() * inward, other.exclusive)
    }
}

impl Limits {
    /// Limits from `min` to `max`, both included.
    pub fn between(min: Option<i64>, max: Option<i64>) -> Self {
        Self { min: min.map(RangeEnd::at), max: max.map(RangeEnd::at), ..Self::default() }
    }

    /// Whether no value is left.
    pub fn is_void(&self) -> bool {
        self.values.as_ref().is_some_and(Vec::is_empty)
    }

    /// Narrows these limits to the values that also keep `other`.
    pub fn meet(&mut self, other: &Limits) {
        for (own, other, inward) in [(&mut self.min, &other.min, 1.0), (&mut self.max, &other.max, -1.0)] {
            if other.as_ref().is_some_and(|other| own.as_ref().is_none_or(|own| other.is_tighter(own, inward))) {
                own.clone_from(other);
            }
        }
        self.whole |= other.whole;
        match (&mut self.values, &other.values) {
            (Some(own), Some(other)) => own.retain(|value| other.contains(value)),
            (own @ None, other) => own.clone_from(other),
            (Some(_), None) => {}
        }
        self.format = self.format.take().or_else(|| other.format.clone());
        extend_distinct(&mut self.tests, other.tests.iter().cloned());
    }

    /// The tightest limits that the values of all `alternatives` keep.
    pub fn hull(alternatives: &[&Limits]) -> Limits {
        let Some(first) = alternatives.first() else { return Limits::default() };
        let loosest = |end: fn(&Limits) -> Option<&RangeEnd>, inward: f64| {
            let ends: Vec<&RangeEnd> = alternatives.iter().map(|limits| end(limits)).collect::<Option<_>>()?;
            ends.into_iter().reduce(|one, other| if one.is_tighter(other, inward) { other } else { one }).cloned()
        };
        let values: Option<Vec<&Vec<Value>>> = alternatives.iter().map(|limits| limits.values.as_ref()).collect();
        let whole = alternatives.iter().all(|limits| limits.whole);
        let mut tests = first.tests.clone();
        tests.retain(|test| alternatives.iter().all(|limits| limits.tests.contains(test)));
        Limits {
            min: loosest(|limits| limits.min.as_ref(), 1.0),
            max: loosest(|limits| limits.max.as_ref(), -1.0),
            whole,
            values: values.map(|values| distinct(values.into_iter().flatten().cloned())),
            format: agreed(alternatives.iter().map(|limits| limits.format.clone()))
                .unwrap_or_else(|| whole.then(|| "int64".to_owned())),
            tests,
        }
    }

    /// What is left to check of a value that is known to keep `known`.
    pub fn beyond(&self, known: &Limits) -> Limits {
        let end = |own: &Option<RangeEnd>, known: &Option<RangeEnd>, inward: f64| {
            own.clone().filter(|own| known.as_ref().is_none_or(|known| own.is_tighter(known, inward)))
        };
        let covers =
            |own: &Vec<Value>| known.values.as_ref().is_some_and(|all| all.iter().all(|one| own.contains(one)));
        Limits {
            min: end(&self.min, &known.min, 1.0),
            max: end(&self.max, &known.max, -1.0),
            whole: self.whole && !known.whole,
            values: self.values.clone().filter(|own| !covers(own)),
            format: self.format.clone().filter(|_| self.format != known.format),
            tests: self.tests.iter().filter(|test| !known.tests.contains(test)).cloned().collect(),
        }
    }
}
