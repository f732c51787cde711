//! The values of `format` that the server knows for strings, and what each admits.

use std::net::Ipv6Addr;
use std::sync::LazyLock;

use ::regex::Regex;

use super::{Feature, NameSyntax, Url, regex};
use crate::crd::KubeVersion;

/// A string format that servers check.
#[derive(Debug, Clone, Copy)]
pub struct Format {
    /// Its usual spelling. The server ignores dashes in it.
    pub name: &'static str,
    admits: fn(&str) -> bool,
}

const fn format(name: &'static str, admits: fn(&str) -> bool) -> Format {
    Format { name, admits }
}

/// Every format that some server checks.
pub const FORMATS: &[Format] = &[
    format("bsonobjectid", |text| is_hex(text, 24)),
    format("byte", |text| matches(r"([A-Za-z\d+/]{4})*[A-Za-z\d+/]{2}([A-Za-z\d+/][A-Za-z\d+/=]|==)", text)),
    format("cidr", is_cidr),
    format("creditcard", is_credit_card),
    format("date", is_date),
    format("date-time", is_date_time),
    format("duration", is_duration),
    format("email", is_email),
    format("hexcolor", |text| matches("#?([[:xdigit:]]{3}){1,2}", text)),
    format("hostname", is_hostname),
    format("ipv4", |text| text.contains('.') && address_bits(text).is_some()),
    format("ipv6", |text| text.parse::<Ipv6Addr>().is_ok()),
    format("isbn", |text| is_isbn10(text) || is_isbn13(text)),
    format("isbn10", is_isbn10),
    format("isbn13", is_isbn13),
    format("k8s-long-name", |text| NameSyntax::Subdomain.admits(text)),
    format("k8s-short-name", |text| NameSyntax::Label.admits(text)),
    format("mac", is_mac),
    format("password", |_| true),
    format("rgbcolor", is_rgb_color),
    format("ssn", |text| matches(r"\d{3}[- ]\d\d[- ]\d{4}", text)),
    format("uri", |text| Url::parse_request(text).is_some()),
    format("uuid", |text| is_uuid(text, "[[:xdigit:]]", "[[:xdigit:]]")),
    format("uuid3", |text| is_uuid(text, "3", "[[:xdigit:]]")),
    format("uuid4", |text| is_uuid(text, "4", "[89abAB]")),
    format("uuid5", |text| is_uuid(text, "5", "[89abAB]")),
];

impl Format {
    /// The format of that name, whichever version first had it.
    pub fn named(name: &str) -> Option<Self> {
        fn undashed(name: &str) -> impl Iterator<Item = u8> {
            name.bytes().filter(|&byte| byte != b'-')
        }
        FORMATS.iter().copied().find(|format| undashed(format.name).eq(undashed(name)))
    }

    /// Whether `text` has this format.
    pub fn admits(self, text: &str) -> bool {
        (self.admits)(text)
    }

    /// Whether a server of that version checks the format in custom resources.
    pub fn applies_to_resources(self, version: KubeVersion) -> bool {
        !self.name.starts_with("k8s-") || Feature::NameFormats.is_in(version)
    }

    /// Whether a server of that version checks the format in a schema's defaults.
    pub fn applies_to_defaults(self, version: KubeVersion) -> bool {
        !self.name.starts_with("k8s-") || Feature::NameFormatsInDefaults.is_in(version)
    }
}

/// Whether a pattern in Go's syntax matches all of `text`.
fn matches(pattern: &str, text: &str) -> bool {
    regex::is_match(&format!("^(?:{pattern})$"), text) == Some(true)
}

fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Digits alone, leading zeros allowed.
fn decimal(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

fn is_uuid(text: &str, version: &str, variant: &str) -> bool {
    let x = "[[:xdigit:]]";
    matches(&format!("{x}{{8}}-?{x}{{4}}-?{version}{x}{{3}}-?{variant}{x}{{3}}-?{x}{{12}}"), text)
}

/// The length of an IP address. Kubernetes allows leading zeros in the dotted part, as Go once did.
fn address_bits(text: &str) -> Option<u32> {
    let is_dotted = |text: &str| {
        text.split('.').count() == 4 && text.split('.').all(|part| decimal(part).is_some_and(|part| part <= 255))
    };
    match text.rsplit_once(':') {
        None => is_dotted(text).then_some(32),
        Some((head, tail)) if is_dotted(tail) => format!("{head}:0.0.0.0").parse::<Ipv6Addr>().ok().map(|_| 128),
        Some(_) => text.parse::<Ipv6Addr>().ok().map(|_| 128),
    }
}

fn is_cidr(text: &str) -> bool {
    let lengths = text.split_once('/').and_then(|(address, prefix)| address_bits(address).zip(decimal(prefix)));
    lengths.is_some_and(|(bits, prefix)| prefix <= bits)
}

fn is_mac(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, width)| {
        text.split(separator).all(|group| is_hex(group, width))
            && [12, 16, 40].contains(&(text.split(separator).count() * width))
    })
}

fn is_hostname(text: &str) -> bool {
    // A name of one label may have a dash only as its second character.
    static SHAPE: LazyLock<Regex> = LazyLock::new(|| {
        let symbol = r"[0-9\pS\pL]";
        Regex::new(&format!(r"^({symbol}-?{symbol}*|({symbol}(-*{symbol})*\.)+\pL{{2,}})$")).expect("a valid pattern")
    });
    text.len() <= 255 && text.split('.').all(|label| label.len() <= 63) && SHAPE.is_match(text)
}

/// An RFC 5322 mailbox: an address, alone or in angle brackets after a name.
fn is_email(text: &str) -> bool {
    let atom = r#"[^\x00-\x20\x7f()<>\[\]:;@\\,."]+"#;
    let quoted = r#""([^"\\\x00-\x08\x0a-\x1f\x7f]|\\.)+""#;
    let dotted = format!(r"{atom}(\.{atom})*");
    let address = format!(r"[ \t]*({dotted}|{quoted})@[ \t]*({dotted}|\[[[:xdigit:].:]+\])");
    let (name, comments) = (format!(r#"({atom}|{quoted}|""|[. \t])*"#), r"([ \t]|\([^()]*\))*");
    matches(&format!("({address}|{name}{comments}<{address}>){comments}"), text)
}

fn is_rgb_color(text: &str) -> bool {
    let level = r"\s*([1-9]?\d|1\d\d|2[0-4]\d|25[0-5])\s*";
    matches(&format!(r"rgb\({level},{level},{level}\)"), text)
}

/// Whether `text` is a day of the calendar, as `2006-01-02`.
fn is_date(text: &str) -> bool {
    let field = |range| text.get(range).and_then(decimal);
    let (Some(year), Some(month), Some(day)) = (field(0..4), field(5..7), field(8..10)) else { return false };
    let days = match month {
        2 => 28 + u32::from(year % 4 == 0 && (year % 100 != 0 || year % 400 == 0)),
        4 | 6 | 9 | 11 => 30,
        1..=12 => 31,
        _ => 0,
    };
    text.len() == 10 && text[4..].starts_with('-') && text[7..].starts_with('-') && (1..=days).contains(&day)
}

/// The server looks no further than a second `T`, and takes any character for the decimal point.
fn is_date_time(text: &str) -> bool {
    let mut parts = text.split(['T', 't']);
    parts.next().is_some_and(is_date)
        && parts.next().is_some_and(|time| matches(r"([01]\d|2[0-3])(:[0-5]\d){2}(.\d+)?([Zz]|[-+]\d\d:\d\d)", time))
}

/// Go's `1h30m`, or any text with a count and a unit somewhere in it, such as `3 days`.
fn is_duration(text: &str) -> bool {
    let unit = "([nuµm]?s|[mhdw]|hr|wk)([^a-zµ]|$)|nano|micro|milli|sec|min|hour|day|week";
    matches(r"[-+]?(0|((\d+\.?\d*|\.\d+)([nuµμm]?s|[mh]))+)", text)
        || (matches(&format!(r"(?is).*\d\s*({unit}).*"), text) && !matches(r"(?s).*[1-9]\d{19,}\s*[A-Za-zµ].*", text))
}

fn is_credit_card(text: &str) -> bool {
    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    let issuers = match digits.len() {
        13 => "4",
        14 => "30[0-5]|3[68]",
        15 => "3[47]|2131|1800",
        16 => "4|5[1-5]|6011|65|35",
        _ => return false,
    };
    let luhn = digits.bytes().rev().zip([1, 2].into_iter().cycle()).map(|(digit, by)| u32::from(digit - b'0') * by);
    matches(&format!(r"({issuers})\d*"), &digits) && luhn.map(|n| n / 10 + n % 10).sum::<u32>().is_multiple_of(10)
}

fn isbn_digits(text: &str) -> Option<Vec<u32>> {
    let symbols = text.chars().filter(|c| !c.is_ascii_whitespace() && *c != '-');
    symbols.map(|c| if c == 'X' { Some(10) } else { c.to_digit(10) }).collect()
}

fn is_isbn10(text: &str) -> bool {
    isbn_digits(text).is_some_and(|digits| {
        digits.len() == 10
            && !digits[..9].contains(&10)
            && digits.iter().zip(1..).map(|(digit, by)| digit * by).sum::<u32>().is_multiple_of(11)
    })
}

fn is_isbn13(text: &str) -> bool {
    isbn_digits(text).is_some_and(|digits| {
        digits.len() == 13
            && !digits.contains(&10)
            && digits.iter().zip([1, 3].iter().cycle()).map(|(digit, by)| digit * by).sum::<u32>().is_multiple_of(10)
    })
}

/// RFC 3339 as Go's `time` package reads it in `metadata`, which differs from the format `date-time`.
pub(crate) fn is_timestamp(text: &str) -> bool {
    let clock = r"([01]?\d|2[0-3])(:[0-5]\d){2}([.,]\d+)?(Z|[-+]([01]\d|2[0-4]):([0-5]\d|60))";
    text.split_once('T').is_some_and(|(date, time)| is_date(date) && matches(clock, time))
}
