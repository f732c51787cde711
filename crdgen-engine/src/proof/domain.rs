//! The values that one place can still have, given the facts assumed of it.

use std::rc::Rc;

use crdgen_core::crd::StringFormat;
use crdgen_core::server::regex;
use serde_json::Value;

use super::{JsonKinds, Predicate};
use crate::sample::strings::{Found, Strings};

/// How many numbers are tried before giving up on finding one that passes every fact.
const TRIES: usize = 2_000;

/// Every string of the first format has the second too.
const NARROWER_FORMATS: [(StringFormat, StringFormat); 6] = [
    (StringFormat::Uuid3, StringFormat::Uuid),
    (StringFormat::Uuid4, StringFormat::Uuid),
    (StringFormat::Uuid5, StringFormat::Uuid),
    (StringFormat::Isbn10, StringFormat::Isbn),
    (StringFormat::Isbn13, StringFormat::Isbn),
    (StringFormat::ShortName, StringFormat::LongName),
];

/// One value of a domain.
#[derive(Clone, Debug, PartialEq)]
pub enum Specimen {
    Absent,
    Value(Value),
    /// A string, list or object of this size.
    Sized(JsonKinds, i128),
    /// The search was cut short, so the domain may or may not be empty.
    NotFound,
}

#[derive(Clone)]
pub struct Domain {
    kinds: JsonKinds,
    /// Every value that is left, once they can be listed.
    values: Option<Rc<[Value]>>,
    /// What is assumed beyond that.
    facts: Vec<(Predicate, bool)>,
    pub specimen: Specimen,
}

impl Default for Domain {
    fn default() -> Self {
        Self { kinds: !JsonKinds::NONE, values: None, facts: Vec::new(), specimen: Specimen::Absent }
    }
}

impl Domain {
    /// Roughly how many steps [`Domain::decide`] takes.
    pub fn cost(&self) -> usize {
        (self.facts.len() + self.values.as_ref().map_or(0, |values| values.len())) / 32
    }

    /// Whether `test` is true or false of every value that is left, where that is quick to see.
    pub fn decide(&self, test: &Predicate) -> Option<bool> {
        match test {
            _ if !test.kinds().meets(self.kinds) => return Some(false),
            Predicate::Is(kinds) => return (!self.kinds.meets(!*kinds)).then_some(true),
            _ => {}
        }
        if let Some((_, truth)) = self.facts.iter().find(|(fact, _)| fact == test) {
            return Some(*truth);
        }
        let mut conclusions = self.values.as_ref()?.iter().map(|value| evaluate(test, value));
        let first = conclusions.next()??;
        conclusions.all(|conclusion| conclusion == Some(first)).then_some(first)
    }

    /// This domain with one more fact, unless no value is left.
    pub fn with(&self, test: &Predicate, truth: bool, strings: &mut Strings) -> Option<Domain> {
        let mut next = self.clone();
        match (test, truth) {
            (_, true) => next.kinds = next.kinds & test.kinds(),
            (Predicate::Is(kinds), false) => next.kinds = next.kinds & !*kinds,
            _ => {}
        }
        if !matches!(test, Predicate::Is(_)) {
            next.facts.push((test.clone(), truth));
        }
        let values: Option<Rc<[Value]>> = match (&self.values, test) {
            (Some(values), _) => {
                Some(values.iter().filter(|value| evaluate(test, value) != Some(!truth)).cloned().collect())
            }
            (None, Predicate::Among(values)) if truth => {
                Some(values.list().iter().filter(|value| self.admits(value)).cloned().collect())
            }
            _ => None,
        };
        if let Some(values) = values {
            next.specimen = Specimen::Value(values.first()?.clone());
            next.kinds = values.iter().map(JsonKinds::of).fold(JsonKinds::NONE, |all, kind| all | kind);
            next.values = Some(values);
        } else {
            next.specimen = next.kinds.each().find_map(|kind| next.specimen_of(kind, strings))?;
        }
        Some(next)
    }

    /// Whether the request must leave the value to its default.
    pub fn is_left_out(&self) -> bool {
        self.facts.contains(&(Predicate::LeftOut, true))
    }

    /// Whether `value` is one of those that are left, as far as that can be told.
    pub fn admits(&self, value: &Value) -> bool {
        self.kinds.meets(JsonKinds::of(value))
            && self.facts.iter().all(|(test, truth)| evaluate(test, value) != Some(!truth))
    }

    fn first_admitted(&self, values: impl IntoIterator<Item = impl Into<Value>>) -> Option<Specimen> {
        for (tried, value) in values.into_iter().map(Into::into).enumerate() {
            if self.admits(&value) {
                return Some(Specimen::Value(value));
            } else if tried == TRIES {
                return Some(Specimen::NotFound);
            }
        }
        None
    }

    /// A value of one kind, or `None` if there is certainly none.
    fn specimen_of(&self, kind: JsonKinds, strings: &mut Strings) -> Option<Specimen> {
        match kind {
            JsonKinds::ABSENT => Some(Specimen::Absent),
            JsonKinds::NULL => self.first_admitted([Value::Null]),
            JsonKinds::BOOLEAN => self.first_admitted([true, false]),
            JsonKinds::INTEGER => self.integer(),
            JsonKinds::FRACTION => self.fraction(),
            JsonKinds::STRING => self.string(strings),
            _ => self.whole_range(kind, 0).map(|(least, _)| Specimen::Sized(kind, least)),
        }
    }

    /// The bounds on the size of a value of this kind: each with whether it is strict, and whether it is a lower one.
    fn bounds(&self, kind: JsonKinds) -> impl Iterator<Item = (f64, bool, bool)> {
        self.facts.iter().filter_map(move |fact| match *fact {
            (Predicate::Reaches { of, bound, strictly }, truth) if of.meets(kind) => Some((bound, strictly, truth)),
            _ => None,
        })
    }

    /// The least and the greatest whole size, unless there is none.
    fn whole_range(&self, kind: JsonKinds, floor: i64) -> Option<(i128, i128)> {
        let (mut least, mut most) = (i128::from(floor), i128::from(i64::MAX));
        for (bound, strictly, is_lower) in self.bounds(kind) {
            let first = first_whole(bound, strictly);
            if is_lower { least = least.max(first) } else { most = most.min(first - 1) }
        }
        (least <= most).then_some((least, most))
    }

    fn factors(&self, wanted: bool) -> impl Iterator<Item = f64> {
        self.facts.iter().filter_map(move |fact| match *fact {
            (Predicate::MultipleOf(factor), truth) if truth == wanted => Some(factor),
            _ => None,
        })
    }

    /// Whether it must be a multiple of some number, and must not be one of a divisor of that.
    fn factors_clash(&self) -> bool {
        self.factors(true).any(|multiple| self.factors(false).any(|factor| divides(factor, multiple)))
    }

    fn integer(&self) -> Option<Specimen> {
        let (least, most) = self.whole_range(JsonKinds::INTEGER, i64::MIN)?;
        if self.factors_clash() || self.factors(false).any(|factor| factor == 1.0) {
            return None;
        }
        let step = self.factors(true).filter(|factor| factor.fract() == 0.0).fold(1.0, f64::max) as i64 as i128;
        // Outwards from the multiple nearest to zero, which makes the plainest example.
        let start = 0.clamp(least, most).div_euclid(step) * step;
        let upwards = (0..).map(|n| start + n * step).take_while(|n| *n <= most).filter(|n| *n >= least);
        let downwards = (1..).map(|n| start - n * step).take_while(|n| *n >= least);
        self.first_admitted(upwards.chain(downwards).map(|n| n as i64))
    }

    fn fraction(&self) -> Option<Specimen> {
        // Every double beyond this is whole.
        let edge = 2f64.powi(52);
        let (mut low, mut high) = (-edge, edge);
        for (bound, _, is_lower) in self.bounds(JsonKinds::FRACTION) {
            if is_lower { low = low.max(bound) } else { high = high.min(bound) }
        }
        if low > high || self.factors_clash() || self.factors(true).any(|factor| factor.fract() == 0.0) {
            return None;
        }
        let near = 0f64.clamp(low, high);
        let step = self.factors(true).next().unwrap_or(0.5);
        let nearby = [1.0, -1.0, 3.0, -3.0].map(|steps| ((near / step).round() + steps) * step);
        let tried = nearby.into_iter().chain([low.midpoint(high), low, high]).filter(|number| number.fract() != 0.0);
        self.first_admitted(tried).or((low < high).then_some(Specimen::NotFound))
    }

    fn string(&self, strings: &mut Strings) -> Option<Specimen> {
        let (least, most) = self.whole_range(JsonKinds::STRING, 0)?;
        let has_format = |name, truth| self.facts.contains(&(Predicate::Format(name), truth));
        if NARROWER_FORMATS.iter().any(|&(narrow, wide)| has_format(narrow, true) && has_format(wide, false)) {
            return None;
        }
        let mut patterns: Vec<(Rc<str>, bool)> = Vec::new();
        let mut excluded: Vec<String> = Vec::new();
        for (test, truth) in &self.facts {
            match test {
                Predicate::Matches(pattern) => patterns.push((pattern.clone(), *truth)),
                Predicate::Among(values) => {
                    excluded.extend(values.list().iter().filter_map(Value::as_str).map(::regex::escape))
                }
                _ => {}
            }
        }
        if !excluded.is_empty() {
            patterns.push((format!("^(?:{})$", excluded.join("|")).into(), false));
        }
        if patterns.is_empty() {
            return Some(Specimen::Sized(JsonKinds::STRING, least));
        }
        match strings.find(patterns, least as u64, most as u64) {
            Found::None => None,
            Found::One(text) if self.admits(&Value::from(&*text)) => Some(Specimen::Value(text.into())),
            // The search knows nothing of formats.
            Found::One(_) | Found::GaveUp => Some(Specimen::NotFound),
        }
    }
}

/// The least whole number that reaches `bound`.
fn first_whole(bound: f64, strictly: bool) -> i128 {
    let bound = bound.clamp(-1e30, 1e30);
    if strictly { bound.floor() as i128 + 1 } else { bound.ceil() as i128 }
}

/// Like the server, allows for the rounding in a fraction such as 0.1.
fn divides(factor: f64, number: f64) -> bool {
    if factor.fract() == 0.0 {
        return number % factor == 0.0;
    }
    let quotient = number / factor;
    (quotient - quotient.round()).abs() <= 1e-12 * quotient.abs()
}

/// Whether `test` is true of `value`, if that can be told.
pub fn evaluate(test: &Predicate, value: &Value) -> Option<bool> {
    if let Predicate::Among(values) = test {
        return Some(values.contains(value));
    }
    if !test.kinds().meets(JsonKinds::of(value)) {
        return Some(false);
    }
    match (test, value) {
        (Predicate::Is(_), _) => Some(true),
        (&Predicate::Reaches { bound, strictly, .. }, _) => {
            let size = match value {
                Value::String(text) => text.chars().count() as i128,
                Value::Array(items) => items.len() as i128,
                Value::Object(fields) => fields.len() as i128,
                _ if let Some(whole) = value.as_i64() => whole.into(),
                _ => return value.as_f64().map(|number| number > bound || (number == bound && !strictly)),
            };
            Some(size >= first_whole(bound, strictly))
        }
        (&Predicate::MultipleOf(factor), _) => match value.as_i64() {
            Some(whole) if factor.fract() == 0.0 => Some(whole.checked_rem(factor as i64) == Some(0)),
            _ => value.as_f64().map(|number| divides(factor, number)),
        },
        (Predicate::Matches(pattern), Value::String(text)) => regex::is_match(pattern, text),
        (Predicate::Format(format), Value::String(text)) => Some(format.admits(text)),
        _ => None,
    }
}
