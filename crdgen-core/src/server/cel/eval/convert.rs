//! The functions that are named after a type, such as `int(…)`.

use super::arithmetic::overflow;
use super::{Maybe, Val, error, time, unreadable};

/// Their names. The server runs a call at once if its argument is constant.
pub(in crate::server::cel) const CONVERSIONS: [&str; 10] =
    ["bool", "bytes", "double", "duration", "dyn", "int", "string", "timestamp", "type", "uint"];

pub(super) fn call<'v>(name: &str, value: &Val<'v>) -> Maybe<'v> {
    Ok(Some(match (name, value) {
        ("dyn", _)
        | ("bool", Val::Bool(_))
        | ("bytes", Val::Bytes(_))
        | ("double", Val::Double(_))
        | ("duration", Val::Duration(_))
        | ("int", Val::Int(_))
        | ("string", Val::String(_))
        | ("timestamp", Val::Timestamp(_))
        | ("uint", Val::Uint(_)) => value.clone(),
        (_, Val::Untyped(_)) => return Err(error("a value that has no type in the schema cannot be converted")),
        ("type", _) => Val::Type(value.type_name()),
        (_, Val::String(text)) => return parse(name, text),
        ("string", Val::Bytes(bytes)) => {
            str::from_utf8(bytes).map_err(|_| error("the bytes are not UTF-8"))?.to_owned().into()
        }
        ("string", _) => return Ok(to_string(value).map(Val::from)),
        ("double", Val::Int(number)) => Val::Double(*number as f64),
        ("double", Val::Uint(number)) => Val::Double(*number as f64),
        ("int", Val::Uint(number)) => Val::Int(i64::try_from(*number).map_err(|_| overflow())?),
        ("int", Val::Double(number)) if number.abs() < i64::MAX as f64 => Val::Int(*number as i64),
        ("int", Val::Duration(nanos)) => Val::Int(*nanos),
        ("int", Val::Timestamp(time)) => Val::Int(time.timestamp()),
        ("uint", Val::Int(number)) => Val::Uint(u64::try_from(*number).map_err(|_| overflow())?),
        ("uint", Val::Double(number)) if (0.0..u64::MAX as f64).contains(number) => Val::Uint(*number as u64),
        ("int" | "uint", Val::Double(_)) => return Err(overflow()),
        ("timestamp", Val::Int(seconds)) => Val::Timestamp(time::since_epoch(*seconds).ok_or_else(overflow)?),
        _ => return Ok(None),
    }))
}

fn parse<'v>(name: &str, text: &str) -> Maybe<'v> {
    let (parsed, what) = match name {
        "bool" => {
            let is_true = ["1", "t", "T", "true", "TRUE", "True"].contains(&text);
            let is_false = ["0", "f", "F", "false", "FALSE", "False"].contains(&text);
            ((is_true || is_false).then_some(Val::Bool(is_true)), "a bool")
        }
        "bytes" => (Some(Val::Bytes(text.as_bytes().into())), "bytes"),
        "double" => {
            let fits = |number: &f64| number.is_finite() || !text.contains(|c: char| c.is_ascii_digit());
            (text.parse().ok().filter(fits).map(Val::Double), "a double")
        }
        "duration" => (time::duration(text).map(Val::Duration), "a duration"),
        "int" => (text.parse().ok().map(Val::Int), "an int"),
        "timestamp" => (time::timestamp(text).map(Val::Timestamp), "an RFC 3339 time"),
        "uint" => (text.parse().ok().filter(|_| !text.starts_with('+')).map(Val::Uint), "a uint"),
        _ => return Ok(None),
    };
    parsed.map(Some).ok_or_else(|| unreadable(text, what))
}

/// The text of a scalar.
pub(super) fn to_string(value: &Val<'_>) -> Option<String> {
    Some(match value {
        Val::Bool(flag) => flag.to_string(),
        Val::Int(number) => number.to_string(),
        Val::Uint(number) => number.to_string(),
        Val::Double(number) => spell_double(*number),
        Val::String(text) => text.to_string(),
        Val::Duration(nanos) => time::spell_duration(*nanos),
        Val::Timestamp(time) => time::spell(time),
        Val::Ip(address) => address.to_string(),
        Val::Cidr(cidr) => format!("{}/{}", cidr.address, cidr.length),
        _ => return None,
    })
}

/// Go's `%g`.
fn spell_double(number: f64) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) if !(-4..6).contains(&exponent) => format!("{digits}e{exponent:+03}"),
        None if number.is_infinite() => (if number > 0.0 { "+Inf" } else { "-Inf" }).to_owned(),
        _ => number.to_string(),
    }
}
