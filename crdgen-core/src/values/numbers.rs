//! Numbers as the server has them. It holds one as an `int64` if it is written as one, and else as a double, and it
//! converts each bound to the number's own type.

use std::cmp::Ordering;

use serde_json::{Number, Value};

use crate::crd::{Bound, JsonType, Schema};

const TWO_TO_THE_63: f64 = -(i64::MIN as f64);
const MAX_EXACT: f64 = ((1u64 << 53) - 1) as f64;
/// From here on, Go writes a double with an exponent.
const WRITTEN_WITH_EXPONENT: f64 = 1e21;

/// Whether the server takes the number for an integer.
pub(crate) fn is_integer(number: &Number) -> bool {
    number.is_i64() || is_whole(to_float(number))
}

/// Forgives a rounding error, though only just above a positive whole number.
fn is_whole(float: f64) -> bool {
    let whole = float.trunc();
    float.abs() <= MAX_EXACT && (float == whole || (whole > 0.0 && (float - whole) / (float + whole) < 1e-9))
}

/// Go's conversion on amd64: it truncates, and what is out of range becomes the least integer.
pub(crate) fn to_integer(float: f64) -> i64 {
    if float < TWO_TO_THE_63 { float as i64 } else { i64::MIN }
}

fn to_float(number: &Number) -> f64 {
    number.as_f64().unwrap_or_default()
}

/// Gives each number the value that it has after the server has written it: `2.0` becomes `2`, and an integer past
/// `int64` keeps only the digits of a double.
pub(crate) fn respell(value: &mut Value) {
    match value {
        Value::Number(number) if !number.is_i64() => {
            let float = to_float(number);
            if float.fract() == 0.0 && float.abs() < WRITTEN_WITH_EXPONENT {
                // Adding zero turns -0 into 0.
                *number = (float + 0.0).to_string().parse().unwrap_or_else(|_| number.clone());
            }
        }
        Value::Array(items) => items.iter_mut().for_each(respell),
        Value::Object(members) => members.values_mut().for_each(respell),
        _ => {}
    }
}

/// `value` after [`respell`].
pub(crate) fn respelled(mut value: Value) -> Value {
    respell(&mut value);
    value
}

/// The keywords of a schema that bound a number.
#[derive(Clone, Copy, Debug)]
pub(crate) struct NumberBounds<'a> {
    minimum: Option<Bound<'a>>,
    maximum: Option<Bound<'a>>,
    multiple_of: Option<&'a Number>,
}

impl<'a> NumberBounds<'a> {
    pub fn of(schema: Schema<'a>) -> Self {
        Self { minimum: schema.minimum(), maximum: schema.maximum(), multiple_of: schema.multiple_of() }
    }

    /// What is wrong with `number`.
    pub fn faults(self, number: &Number) -> impl Iterator<Item = String> {
        let too_low = self.minimum.and_then(|bound| beyond(number, bound, Ordering::Less));
        let too_high = self.maximum.and_then(|bound| beyond(number, bound, Ordering::Greater));
        let no_multiple = self.multiple_of.and_then(|factor| indivisible(number, to_float(factor)));
        [too_low, too_high, no_multiple].into_iter().flatten()
    }

    /// What is wrong for a server that holds the number, and each bound too, to the schema's `type` and `format`.
    pub fn format_faults(self, number: &Number, json_type: Option<JsonType>, format: Option<&str>) -> Vec<String> {
        let (range, fits): (&str, fn(f64) -> bool) = match (json_type, format) {
            (Some(JsonType::Integer), Some("int32")) => ("int32", |float| f64::from(float as i32) == float),
            (Some(JsonType::Integer), _) => ("int64", |float| float.fract() == 0.0 && float.abs() < TWO_TO_THE_63),
            (Some(JsonType::Number), Some("float")) => ("float", |float| (float as f32).is_finite()),
            _ => return Vec::new(),
        };
        let bounds = [
            ("minimum", self.minimum.map(|bound| bound.value)),
            ("maximum", self.maximum.map(|bound| bound.value)),
            ("multipleOf", self.multiple_of),
        ];
        let mut faults = Vec::new();
        for (keyword, bound) in bounds {
            if bound.is_some_and(|bound| !fits(to_float(bound))) {
                faults.push(format!("cannot be checked against a `{keyword}` that is no {range}"));
            }
        }
        let value_fits = (range == "int64" && number.is_i64()) || fits(to_float(number));
        if !value_fits {
            faults.push(format!("must fit {range}"));
        }
        faults
    }
}

/// The fault in `number` if it lies on the `outside` of `bound`.
fn beyond(number: &Number, bound: Bound<'_>, outside: Ordering) -> Option<String> {
    let limit = to_float(bound.value);
    let order = match number.as_i64() {
        Some(integer) => integer.cmp(&to_integer(limit)),
        None => to_float(number).partial_cmp(&limit)?,
    };
    if order != outside && !(bound.exclusive && order.is_eq()) {
        return None;
    }
    let words = match (outside, bound.exclusive) {
        (Ordering::Less, false) => "at least",
        (Ordering::Less, true) => "more than",
        (_, false) => "at most",
        (_, true) => "less than",
    };
    let overflow =
        if limit >= TWO_TO_THE_63 && number.is_i64() { ", which overflows the server's integers" } else { "" };
    Some(format!("must be {words} {}{overflow}", bound.value))
}

fn indivisible(number: &Number, factor: f64) -> Option<String> {
    let float = to_float(number);
    let is_multiple = match (number.as_i64(), to_integer(factor)) {
        (Some(_), ..=0) => return Some(format!("cannot be written as an integer when `multipleOf` is {factor}")),
        (Some(integer), factor) => integer % factor == 0,
        (None, _) if factor < 1.0 => factor > 0.0 && is_whole(1.0 / factor * float),
        (None, _) => is_whole(float / factor),
    };
    (!is_multiple).then(|| format!("must be a multiple of {factor}"))
}
