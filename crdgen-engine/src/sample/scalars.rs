//! Strings, numbers and booleans worth trying against some schemas. Not all of them fit: the caller checks.

use std::iter;

use crdgen_core::crd::{JsonType, Schema};
use serde_json::Value;

use super::mentions::Mentions;
use super::strings::{Found, Strings};
use super::{patterns, texts};

/// The longest string that is made to meet a bound on length.
const MAX_LENGTH: i64 = 4096;
/// Longer than any name that Kubernetes allows.
const LONG: i64 = 300;

/// Just past the end of each of Rust's integer types.
const PAST_INTEGER_TYPES: [i64; 9] = [128, 256, 1 << 15, 1 << 16, 1 << 31, 1 << 32, -129, -(1 << 31) - 1, i64::MAX];

/// The values of type `kind` for a place that all of `parts` describe, the plainest first. The dear ones come last, and
/// are only made if the caller gets that far.
pub(super) fn of_type<'s>(kind: JsonType, parts: &[Schema<'s>]) -> Box<dyn Iterator<Item = Value> + 's> {
    let hints = with_branches(parts);
    match kind {
        JsonType::String => Box::new(strings(parts.to_vec(), hints).map(Value::from)),
        JsonType::Integer => Box::new(integers(&hints).into_iter().chain(PAST_INTEGER_TYPES).map(Value::from)),
        JsonType::Number => Box::new(numbers(&hints).into_iter()),
        JsonType::Boolean => Box::new([false, true].into_iter().map(Value::from)),
        JsonType::Array | JsonType::Object => Box::new(iter::empty()),
    }
}

/// The values that the schemas themselves give: an example, a default, and those of each `enum`.
pub(super) fn given<'s>(parts: &[Schema<'s>]) -> Vec<&'s Value> {
    let suggested = parts.iter().flat_map(|part| [part.keyword("example"), part.default()]).flatten();
    let choices = with_branches(parts).into_iter().flat_map(Schema::choices);
    suggested.chain(choices).filter(|value| !value.is_null()).collect()
}

/// `parts`, and every schema in their junctors.
pub fn with_branches<'s>(parts: &[Schema<'s>]) -> Vec<Schema<'s>> {
    let mut all = parts.to_vec();
    let mut next = 0;
    while let Some(&schema) = all.get(next) {
        all.extend(schema.all_of().chain(schema.any_of()).chain(schema.one_of()).chain(schema.negated()));
        next += 1;
    }
    all
}

fn strings<'s>(parts: Vec<Schema<'s>>, hints: Vec<Schema<'s>>) -> impl Iterator<Item = String> + 's {
    let formats = hints.clone().into_iter().filter_map(Schema::string_format).flat_map(texts::of_format);
    let usual = formats.chain(&[texts::PLAIN]).chain(texts::COMMON).map(|text| (*text).to_owned());
    let matching = hints.clone().into_iter().filter_map(Schema::pattern).flat_map(patterns::matching);
    let mentioned = hints.clone().into_iter().flat_map(|hint| Mentions::of(hint.rules()).texts);
    let bounds = hints.into_iter().flat_map(|hint| [hint.length().min, hint.length().max]).flatten();
    let lengths = bounds.chain([LONG]).filter(|length| (1..=MAX_LENGTH).contains(length));
    // The server counts characters, and `str::len` counts bytes.
    let sized = lengths.flat_map(|length| ["a", "0", "é"].map(|letter| letter.repeat(length as usize)));
    let solved = iter::once_with(move || solve(&parts)).flatten();
    usual.chain(mentioned).chain(matching).chain(sized).chain([texts::ODD.to_owned()]).chain(solved)
}

/// A string that meets several patterns, or a pattern and a least length, which chance seldom does.
fn solve(parts: &[Schema<'_>]) -> Option<String> {
    let wanted = parts.iter().filter_map(|part| part.pattern()).map(|pattern| (pattern.into(), true));
    let unwanted = parts.iter().filter_map(|part| part.negated()?.pattern()).map(|pattern| (pattern.into(), false));
    let patterns: Vec<_> = wanted.chain(unwanted).collect();
    let least = parts.iter().filter_map(|part| part.length().min).max().unwrap_or(0).clamp(0, MAX_LENGTH);
    let most = parts.iter().filter_map(|part| part.length().max).min().unwrap_or(MAX_LENGTH).max(0);
    if patterns.is_empty() || (patterns.len() == 1 && least <= 1) {
        return None;
    }
    match Strings::default().find(patterns, least as u64, most as u64) {
        Found::One(text) => Some(text),
        Found::None | Found::GaveUp => None,
    }
}

fn bounds<'s>(hints: &[Schema<'s>]) -> impl Iterator<Item = &'s serde_json::Number> {
    hints.iter().flat_map(|hint| [hint.minimum(), hint.maximum()]).flatten().map(|bound| bound.value)
}

fn factors(hints: &[Schema<'_>]) -> impl Iterator<Item = f64> {
    hints.iter().filter_map(|hint| hint.multiple_of()?.as_f64()).filter(|factor| *factor > 0.0)
}

fn integers(hints: &[Schema<'_>]) -> Vec<i64> {
    let mut integers = vec![1, 0, 2, -1];
    for bound in bounds(hints).filter_map(|bound| bound.as_i64().or(bound.as_f64().map(|float| float as i64))) {
        integers.extend([bound, bound.saturating_add(1), bound.saturating_sub(1)]);
    }
    integers.extend(multiples(hints).into_iter().map(|multiple| multiple as i64));
    integers.extend(Mentions::of(hints.iter().flat_map(|hint| hint.rules())).integers());
    integers
}

/// The multiples of each factor that lie nearest to zero and to each bound.
fn multiples(hints: &[Schema<'_>]) -> Vec<f64> {
    let mut multiples = Vec::new();
    for factor in factors(hints) {
        for near in bounds(hints).filter_map(|bound| bound.as_f64()).chain([0.0]) {
            let count = (near / factor).round();
            multiples.extend([count, count + 1.0, count - 1.0].map(|count| count * factor));
        }
    }
    multiples
}

fn numbers(hints: &[Schema<'_>]) -> Vec<Value> {
    let ends: Vec<f64> = bounds(hints).filter_map(|bound| bound.as_f64()).collect();
    let middles = ends.windows(2).map(|pair| pair[0].midpoint(pair[1]));
    let fractions = [0.5, 1.5, -0.5, 1e10].into_iter().chain(ends.iter().copied()).chain(middles);
    // The server stores 2.0 as 2.
    let spelled = |number: f64| match number as i64 {
        whole if whole as f64 == number => Value::from(whole),
        _ => Value::from(number),
    };
    integers(hints).into_iter().map(Value::from).chain(fractions.chain(multiples(hints)).map(spelled)).collect()
}
