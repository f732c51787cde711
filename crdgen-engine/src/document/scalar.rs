//! What a plain scalar means to kubectl, whose YAML reader follows version 1.1.

use serde_json::{Number, Value};

/// The value of the plain scalar `text`, unless that is the text itself.
///
/// `.inf` and `.nan` have no JSON form and stay text; see [`is_not_finite`].
pub fn resolve(text: &str) -> Option<Value> {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Some(Value::Null),
        "y" | "Y" | "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Some(Value::Bool(true)),
        "n" | "N" | "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Some(Value::Bool(false))
        }
        _ if text.starts_with('.') => float(text).map(Value::Number),
        _ if text.starts_with(|first: char| first.is_ascii_digit() || first == '+' || first == '-') => {
            let digits = text.replace('_', "");
            integer(&digits).or_else(|| float(&digits)).map(Value::Number)
        }
        _ => None,
    }
}

/// Whether the plain scalar `text` is YAML's infinity or not-a-number, which no client can send.
pub fn is_not_finite(text: &str) -> bool {
    matches!(text.strip_prefix(['+', '-']).unwrap_or(text), ".inf" | ".Inf" | ".INF")
        || matches!(text, ".nan" | ".NaN" | ".NAN")
}

/// The name that a key which is not a string becomes. A null has none: kubectl refuses it.
pub fn key_name(key: &Value) -> Option<String> {
    match key {
        Value::Bool(flag) => Some(flag.to_string()),
        Value::Number(number) if number.is_f64() => number.as_f64().map(|float| (float as f32).to_string()),
        Value::Number(number) => Some(number.to_string()),
        _ => None,
    }
}

fn integer(text: &str) -> Option<Number> {
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(text);
    let (radix, digits) = match unsigned.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &unsigned[2..]),
        [b'0', b'o' | b'O', ..] => (8, &unsigned[2..]),
        [b'0', b'b' | b'B', ..] => (2, &unsigned[2..]),
        [b'0', _, ..] => (8, &unsigned[1..]),
        _ => (10, unsigned),
    };
    let magnitude = i128::from(u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))?);
    Number::from_i128(if text.starts_with('-') { -magnitude } else { magnitude })
}

/// Clients send a float in its shortest decimal form, so a whole one arrives as an integer.
fn float(text: &str) -> Option<Number> {
    let float: f64 = text.parse().ok().filter(|float: &f64| float.is_finite())?;
    float.to_string().parse::<i64>().ok().map(Number::from).or_else(|| Number::from_f64(float))
}
