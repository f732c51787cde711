//! What schemars' formats mean to the server.

use crate::crd::{IntegerFormat, StringFormat};
use crate::schema::check::{Check, any, keyword};
use crate::schema::shape::{About, Limits};
use crate::values::parsers::ipv4_pattern;

const DATE: &str = "[0-9]{4}-[0-9]{2}-[0-9]{2}";
const TIME: &str = r"[0-9]{2}:[0-9]{2}:[0-9]{2}(\.[0-9]+)?";

/// The range of the integer type that has this format, as far as a double holds its ends exactly.
pub fn integer_range(format: &str) -> Option<Limits> {
    let format = IntegerFormat::named(format)?;
    let width = if IntegerFormat::INT32.includes(format) { "int32" } else { "int64" };
    Some(Limits { whole: true, format: Some(width.to_owned()), ..Limits::between(format.minimum(), format.maximum()) })
}

/// The limits of a number with this format.
pub fn number(format: &str) -> Limits {
    let format_if_known = matches!(format, "float" | "double").then(|| format.to_owned());
    integer_range(format).unwrap_or(Limits { format: format_if_known, ..Limits::default() })
}

/// Passes base64 text. The server's `byte` alone refuses the empty string.
pub fn base64() -> Check {
    any([keyword("format", "byte"), keyword("maxLength", 0)])
}

/// The limits of a string with this format. The server's own checks of timestamps and IPv4 addresses let through
/// strings that no Rust parser reads, so those get a pattern too.
pub fn string(format: &str, about: &mut About) -> Limits {
    let ipv4 = ipv4_pattern();
    let pattern = |pattern: String| keyword("pattern", format!("^{pattern}$"));
    let test = match format {
        "date-time" => pattern(format!("{DATE}[Tt]{TIME}([Zz]|[+-]([01][0-9]|2[0-3]):[0-5][0-9])")),
        "partial-date-time" => pattern(format!(r"{DATE}([Tt ]{})?", r"[0-9]{2}(:[0-9]{2}){0,2}(\.[0-9]+)?")),
        "partial-time" => pattern(r"[0-9]{2}(:[0-9]{2}){0,2}(\.[0-9]+)?".to_owned()),
        "byte" => base64(),
        "ipv4" => pattern(ipv4),
        "ip" => any([pattern(ipv4), keyword("format", "ipv6")]),
        _ => Default::default(),
    };
    // `byte` is checked by its test alone.
    let is_known = StringFormat::named(format).is_some_and(|known| known != StringFormat::Byte);
    if !is_known && test.is_empty() && format != "int-or-string" && integer_range(format).is_none() {
        about.loose(format!("the server cannot check the format `{format}`"));
    }
    let tests = Vec::from_iter((!test.is_empty()).then_some(test));
    Limits { format: is_known.then(|| format.to_owned()), tests, ..Limits::default() }
}
