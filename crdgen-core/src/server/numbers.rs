//! Checking a number against a schema. The server holds a number as an `int64` if it is written as one, and else as a
//! double, and it converts each bound to the number's own type.

use serde_json::{Number, Value};

use super::Feature;
use crate::crd::KubeVersion;

const TWO_TO_THE_63: f64 = -(i64::MIN as f64);
const MAX_EXACT: f64 = ((1u64 << 53) - 1) as f64;

/// Whether the server takes the number for an integer.
pub(super) fn is_integer(number: &Number) -> bool {
    number.is_i64() || number.as_f64().is_some_and(is_whole)
}

/// Forgives a rounding error, though only just above a positive whole number.
fn is_whole(float: f64) -> bool {
    let whole = float.trunc();
    float.abs() <= MAX_EXACT && (float == whole || (whole > 0.0 && (float - whole) / (float + whole) < 1e-9))
}

/// Go's conversion on amd64: it truncates, and what is out of range becomes the least integer.
pub(super) fn to_integer(float: f64) -> i64 {
    if float < TWO_TO_THE_63 { float as i64 } else { i64::MIN }
}

/// What is wrong with `number`.
pub(super) fn faults(schema: &Value, number: &Number, version: KubeVersion) -> Vec<String> {
    let float = number.as_f64().unwrap_or_default();
    let mut faults = Vec::new();
    for (keyword, exclusive, beyond, words) in [
        ("minimum", "exclusiveMinimum", std::cmp::Ordering::Less, ["at least", "more than"]),
        ("maximum", "exclusiveMaximum", std::cmp::Ordering::Greater, ["at most", "less than"]),
    ] {
        let Some(bound) = schema[keyword].as_f64() else { continue };
        let exclusive = schema[exclusive] == true;
        let order = number.as_i64().map_or(float.partial_cmp(&bound), |integer| Some(integer.cmp(&to_integer(bound))));
        if order.is_some_and(|order| order == beyond || (exclusive && order.is_eq())) {
            let overflow =
                if bound >= TWO_TO_THE_63 && number.is_i64() { ", which overflows the server's integers" } else { "" };
            faults.push(format!("must be {} {}{overflow}", words[usize::from(exclusive)], schema[keyword]));
        }
    }
    if let Some(factor) = schema["multipleOf"].as_f64() {
        match (number.as_i64(), to_integer(factor)) {
            (Some(_), ..=0) => faults.push(format!("cannot be written as an integer when `multipleOf` is {factor}")),
            (Some(integer), factor) if integer % factor == 0 => {}
            (None, _) if factor > 0.0 && is_whole(if factor < 1.0 { 1.0 / factor * float } else { float / factor }) => {
            }
            _ => faults.push(format!("must be a multiple of {factor}")),
        }
    }
    if Feature::NumericFormats.is_in(version) {
        faults.extend(range_faults(schema, number));
    }
    faults
}

/// The number, and each bound too, must fit the schema's `type` and `format`.
fn range_faults(schema: &Value, number: &Number) -> Vec<String> {
    let (range, fits): (_, fn(f64) -> bool) = match (schema["type"].as_str(), schema["format"].as_str()) {
        (Some("integer"), Some("int32")) => ("int32", |float| f64::from(float as i32) == float),
        (Some("integer"), _) => ("int64", |float| float.fract() == 0.0 && float.abs() < TWO_TO_THE_63),
        (Some("number"), Some("float")) => ("float", |float| (float as f32).is_finite()),
        _ => return Vec::new(),
    };
    let value_fits = (range == "int64" && number.is_i64()) || number.as_f64().is_some_and(fits);
    let bounds = ["minimum", "maximum", "multipleOf"].into_iter();
    bounds
        .filter(|keyword| schema[keyword].as_f64().is_some_and(|bound| !fits(bound)))
        .map(|keyword| format!("cannot be checked against a `{keyword}` that is no {range}"))
        .chain((!value_fits).then(|| format!("must fit {range}")))
        .collect()
}
