//! `'…'.format([…])`.

use super::value::List;
use super::{Context, Failure, Val, convert, error, text};
use crate::server::cel::cost::grouped;
use crate::server::cel::template::{self, TemplatePart};

const MAX_PRECISION: usize = 30;
const DEFAULT_PRECISION: usize = 6;

pub(super) fn format(template: &str, arguments: &List<'_>, context: &mut Context) -> Result<String, Failure> {
    let (mut spelled, mut next) = (String::new(), 0);
    for part in template::parts(template).ok_or_else(|| error(template::MALFORMED))? {
        let more = match part {
            TemplatePart::Text(text) => text.to_owned(),
            TemplatePart::Clause { .. } if next == arguments.len() => {
                return Err(error("`format` has too few arguments"));
            }
            TemplatePart::Clause { verb, precision } => {
                next += 1;
                clause(verb, precision, &arguments.get(next - 1, context)?, context)?
            }
        };
        context.allocate(more.len())?;
        spelled.push_str(&more);
    }
    Ok(spelled)
}

fn clause(verb: char, precision: Option<usize>, value: &Val<'_>, context: &mut Context) -> Result<String, Failure> {
    let hexadecimal = |bytes: &[u8]| bytes.iter().map(|byte| format!("{byte:02x}")).collect();
    let precision = precision.unwrap_or(DEFAULT_PRECISION);
    Ok(match (verb, value) {
        ('X', _) => clause('x', None, value, context)?.to_uppercase(),
        ('s', Val::Bytes(bytes)) => str::from_utf8(bytes).map_err(|_| error("the bytes are not UTF-8"))?.to_owned(),
        ('s', Val::String(_) | Val::Double(_) | Val::Timestamp(_) | Val::Duration(_)) => {
            convert::to_string(value).unwrap_or_default()
        }
        ('d', Val::Int(_) | Val::Uint(_)) | ('s', _) => member(value, context)?,
        ('b' | 'o' | 'x', Val::Int(number)) => {
            let sign = if *number < 0 { "-" } else { "" };
            sign.to_owned() + &clause(verb, None, &Val::Uint(number.unsigned_abs()), context)?
        }
        ('b', Val::Bool(flag)) => u8::from(*flag).to_string(),
        ('b', Val::Uint(number)) => format!("{number:b}"),
        ('o', Val::Uint(number)) => format!("{number:o}"),
        ('x', Val::Uint(number)) => format!("{number:x}"),
        ('x', Val::String(text)) => hexadecimal(text.as_bytes()),
        ('x', Val::Bytes(bytes)) => hexadecimal(bytes),
        ('f' | 'e', Val::Double(_) | Val::String(_)) if precision > MAX_PRECISION => return Err(Failure::Unsupported),
        ('f' | 'e', Val::Double(number)) => double(verb, precision, *number),
        ('f' | 'e', Val::String(text)) if matches!(&**text, "NaN" | "Infinity" | "-Infinity") => {
            double(verb, precision, text.parse().unwrap_or(f64::NAN))
        }
        _ => return Err(error(format!("`%{verb}` cannot format this value"))),
    })
}

/// A double as Go's `x/text` prints it in English.
fn double(verb: char, precision: usize, number: f64) -> String {
    let sign = if number < 0.0 { "-" } else { "" };
    let spelled = match verb {
        _ if !number.is_finite() => number.to_string().replace("inf", "∞"),
        'e' => format!("{sign}{}", scientific(number.abs())),
        _ => {
            let digits = format!("{:.precision$}", number.abs());
            let (whole, fraction) = digits.split_at(digits.find('.').unwrap_or(digits.len()));
            format!("{sign}{}{fraction}", grouped(whole))
        }
    };
    // The server passes the precision of `%e` as a width.
    if verb == 'e' { format!("{spelled:>precision$}") } else { spelled }
}

/// As `1.500000×10⁰³`.
fn scientific(number: f64) -> String {
    let plain = format!("{number:.DEFAULT_PRECISION$e}");
    let (mantissa, exponent) = plain.split_once('e').unwrap_or((&plain, "0"));
    let (minus, digits) = exponent.strip_prefix('-').map_or(("", exponent), |digits| ("⁻", digits));
    let raise = |digit: char| "⁰¹²³⁴⁵⁶⁷⁸⁹".chars().nth(digit.to_digit(10)? as usize);
    let raised: String = format!("{digits:0>2}").chars().filter_map(raise).collect();
    format!("{mantissa}×10{minus}{raised}")
}

/// A value as it is spelled inside a list or map.
fn member(value: &Val<'_>, context: &mut Context) -> Result<String, Failure> {
    let plain = || convert::to_string(value).unwrap_or_default();
    let spelled = match value {
        Val::Null => "null".to_owned(),
        Val::Bool(_) | Val::Int(_) | Val::Uint(_) => plain(),
        Val::Double(number) if number.is_finite() => format!("{number:.6}"),
        Val::Double(_) => format!("\"{}\"", plain()),
        Val::String(text) => quoted(text)?,
        Val::Bytes(bytes) => {
            format!("b{}", quoted(str::from_utf8(bytes).map_err(|_| error("the bytes are not UTF-8"))?)?)
        }
        Val::Duration(_) => format!("duration(\"{}\")", plain()),
        Val::Timestamp(_) => format!("timestamp(\"{}\")", plain()),
        Val::Type(name) => (*name).to_owned(),
        Val::List(list) => {
            let items = list.to_vec(context)?;
            let items = items.iter().map(|item| member(item, context)).collect::<Result<Vec<_>, _>>()?;
            format!("[{}]", items.join(", "))
        }
        Val::Map(map) => {
            let mut entries = Vec::new();
            for key in map.keys(context)? {
                entries.push((member(&key, context)?, member(&map.get(&key, context)?, context)?));
            }
            entries.sort();
            let entries: Vec<String> = entries.iter().map(|(key, value)| format!("{key}:{value}")).collect();
            format!("{{{}}}", entries.join(", "))
        }
        _ => return Err(error("`%s` cannot format this value")),
    };
    context.allocate(spelled.len())?;
    Ok(spelled)
}

/// Go's `%q`, for the characters that it and `strings.quote` spell alike.
fn quoted(text: &str) -> Result<String, Failure> {
    let quoted = text::quote(text);
    if quoted.contains(char::is_control) { Err(Failure::Unsupported) } else { Ok(quoted) }
}
