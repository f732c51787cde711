//! Searching and formatting text as the server's version of the strings library does. The crate follows a later one.

use cel::objects::Key;
use cel::{ExecutionError, Value};

use super::{UNSUPPORTED, error, time};
use crate::crd::KubeVersion;
use crate::server::Feature;
use crate::server::cel::cost::grouped;
use crate::server::cel::template::{self, Piece};

const MAX_PRECISION: usize = 30;

/// The position in characters of the first `sought` at or after `from`, or of the last one at or before it.
pub(super) fn index_of(
    text: &str,
    sought: &str,
    from: Option<i64>,
    is_last: bool,
    version: KubeVersion,
) -> Result<i64, ExecutionError> {
    let length = text.chars().count() as i64;
    if sought.is_empty() {
        return Ok(from.unwrap_or(if is_last { length } else { 0 }));
    }
    if is_last && from.is_none() && text.is_empty() && Feature::CelLastIndexInEmpty.is_in(version) {
        return Ok(-1);
    }
    let from = from.unwrap_or(if is_last { length - 1 } else { 0 });
    if from < 0 || (from >= length && !Feature::CelIndexPastEnd.is_in(version)) {
        return Err(error(format!("index out of range: {from}")));
    }
    let Some((start, _)) = text.char_indices().nth(from as usize) else { return Ok(-1) };
    let found = if is_last {
        text[..text.floor_char_boundary(start + sought.len())].rfind(sought)
    } else {
        text[start..].find(sought).map(|offset| start + offset)
    };
    Ok(found.map_or(-1, |offset| text[..offset].chars().count() as i64))
}

/// Go's `%g`.
pub(super) fn double(number: f64) -> String {
    let scientific = format!("{number:e}");
    match scientific.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) if !(-4..6).contains(&exponent) => format!("{digits}e{exponent:+03}"),
        None if number.is_infinite() => (if number > 0.0 { "+Inf" } else { "-Inf" }).to_owned(),
        _ => number.to_string(),
    }
}

pub(super) fn format(template: &str, arguments: &[Value]) -> Result<String, ExecutionError> {
    let mut arguments = arguments.iter();
    let pieces = template::pieces(template).ok_or_else(|| error(template::MALFORMED))?;
    let spelled = pieces.into_iter().map(|piece| match piece {
        Piece::Text(text) => Ok(text.to_owned()),
        Piece::Clause { verb, precision } => {
            clause(verb, precision, arguments.next().ok_or_else(|| error("`format` has too few arguments"))?)
        }
    });
    spelled.collect()
}

fn clause(verb: char, precision: Option<usize>, value: &Value) -> Result<String, ExecutionError> {
    let hexadecimal = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    Ok(match (verb, value) {
        ('X', _) => clause('x', precision, value)?.to_uppercase(),
        ('s', Value::String(text)) => text.to_string(),
        ('s', Value::Bytes(bytes)) => str::from_utf8(bytes).map_err(error)?.to_owned(),
        ('s', Value::Float(number)) => double(*number),
        ('s', Value::Timestamp(time)) => time::spell(time),
        ('s', Value::Duration(duration)) => format!("{}s", duration.as_seconds_f64()),
        ('d', Value::Int(_) | Value::UInt(_)) | ('s', _) => member(value)?,
        ('b' | 'o' | 'x', Value::Int(number)) => {
            (if *number < 0 { "-" } else { "" }).to_owned() + &clause(verb, None, &Value::UInt(number.unsigned_abs()))?
        }
        ('b', Value::Bool(flag)) => u8::from(*flag).to_string(),
        ('b', Value::UInt(number)) => format!("{number:b}"),
        ('o', Value::UInt(number)) => format!("{number:o}"),
        ('x', Value::UInt(number)) => format!("{number:x}"),
        ('x', Value::String(text)) => hexadecimal(text.as_bytes()),
        ('x', Value::Bytes(bytes)) => hexadecimal(bytes),
        ('f', Value::Float(number)) if !number.is_finite() => number.to_string().replace("inf", "∞"),
        ('f', Value::Float(number)) if precision.is_none_or(|digits| digits <= MAX_PRECISION) => {
            let digits = format!("{:.*}", precision.unwrap_or(6), number.abs());
            let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
            let whole = grouped(whole.parse().map_err(|_| UNSUPPORTED)?);
            format!("{}{whole}{fraction}", if *number < 0.0 { "-" } else { "" })
        }
        ('f' | 'e', Value::Float(_) | Value::String(_)) => return Err(UNSUPPORTED),
        _ => return Err(error(format!("`%{verb}` cannot format this value"))),
    })
}

/// A value as it is spelled inside a list or map.
fn member(value: &Value) -> Result<String, ExecutionError> {
    Ok(match value {
        Value::Null => "null".to_owned(),
        Value::Bool(flag) => flag.to_string(),
        Value::Int(number) => number.to_string(),
        Value::UInt(number) => number.to_string(),
        Value::Float(number) if number.is_finite() => format!("{number:.6}"),
        Value::String(text) if !text.contains(char::is_control) => format!("{text:?}"),
        Value::List(list) => format!("[{}]", list.iter().map(member).collect::<Result<Vec<_>, _>>()?.join(", ")),
        Value::Map(map) => {
            let entry = |(key, value): (&Key, _)| Ok((member(&key.into())?, member(value)?));
            let mut entries = map.map.iter().map(entry).collect::<Result<Vec<_>, ExecutionError>>()?;
            entries.sort();
            format!(
                "{{{}}}",
                entries.iter().map(|(key, value)| format!("{key}:{value}")).collect::<Vec<_>>().join(", ")
            )
        }
        Value::Opaque(_) => return Err(error("`%s` cannot format this value")),
        _ => return Err(UNSUPPORTED),
    })
}
