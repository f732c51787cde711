//! What each string format admits.

use std::net::Ipv6Addr;
use std::sync::LazyLock;

use ::regex::Regex;

use super::regex::Pattern;
use super::{Feature, NameSyntax, Url};
use crate::crd::{KubeVersion, StringFormat};

/// Whether a pattern in Go's syntax matches all of a text. The pattern is written as for `format!`, and compiled once.
macro_rules! is_whole_match {
    ($pattern:literal, $text:expr) => {{
        static PATTERN: LazyLock<Pattern> = LazyLock::new(|| Pattern::new(&format!("^(?:{})$", format!($pattern))));
        PATTERN.is_match($text) == Some(true)
    }};
}

impl StringFormat {
    /// Whether `text` has this format.
    pub fn admits(self, text: &str) -> bool {
        match self {
            Self::BsonObjectId => is_hex(text, 24),
            Self::Byte => is_whole_match!(r"([A-Za-z\d+/]{{4}})*[A-Za-z\d+/]{{2}}([A-Za-z\d+/][A-Za-z\d+/=]|==)", text),
            Self::Cidr => is_cidr(text),
            Self::CreditCard => is_credit_card(text),
            Self::Date => is_date(text),
            Self::DateTime => is_date_time(text),
            Self::Duration => is_duration(text),
            Self::Email => is_email(text),
            Self::HexColor => is_whole_match!("#?([[:xdigit:]]{{3}}){{1,2}}", text),
            Self::Hostname => is_hostname(text),
            Self::Ipv4 => text.contains('.') && address_bits(text).is_some(),
            Self::Ipv6 => text.parse::<Ipv6Addr>().is_ok(),
            Self::Isbn => is_isbn10(text) || is_isbn13(text),
            Self::Isbn10 => is_isbn10(text),
            Self::Isbn13 => is_isbn13(text),
            Self::LongName => NameSyntax::Subdomain.admits(text),
            Self::ShortName => NameSyntax::Label.admits(text),
            Self::Mac => is_mac(text),
            Self::Password => true,
            Self::RgbColor => is_rgb_color(text),
            Self::Ssn => is_whole_match!(r"\d{{3}}[- ]\d\d[- ]\d{{4}}", text),
            Self::Uri => Url::parse_request(text).is_some(),
            Self::Uuid => uuid_marks(text).is_some(),
            Self::Uuid3 => matches!(uuid_marks(text), Some((3, _))),
            Self::Uuid4 => matches!(uuid_marks(text), Some((4, 8..=11))),
            Self::Uuid5 => matches!(uuid_marks(text), Some((5, 8..=11))),
        }
    }

    /// Whether a server of that version checks the format in custom resources.
    pub fn applies_to_resources(self, version: KubeVersion) -> bool {
        !self.is_name() || Feature::NameFormats.is_in(version)
    }

    /// Whether a server of that version checks the format in a schema's defaults.
    pub fn applies_to_defaults(self, version: KubeVersion) -> bool {
        !self.is_name() || Feature::NameFormatsInDefaults.is_in(version)
    }

    fn is_name(self) -> bool {
        matches!(self, Self::LongName | Self::ShortName)
    }
}

fn is_hex(text: &str, length: usize) -> bool {
    text.len() == length && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// Digits alone, leading zeros allowed.
fn decimal(text: &str) -> Option<u32> {
    text.parse().ok().filter(|_| !text.starts_with('+'))
}

/// The digits that give the version and the variant of a UUID.
fn uuid_marks(text: &str) -> Option<(u32, u32)> {
    if !is_whole_match!("[[:xdigit:]]{{8}}(-?[[:xdigit:]]{{4}}){{3}}-?[[:xdigit:]]{{12}}", text) {
        return None;
    }
    let mut digits = text.chars().filter_map(|digit| digit.to_digit(16));
    digits.nth(12).zip(digits.nth(3))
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
    const ATOM: &str = r#"[^\x00-\x20\x7f()<>\[\]:;@\\,."]+"#;
    const QUOTED: &str = r#""([^"\\\x00-\x08\x0a-\x1f\x7f]|\\.)+""#;
    const COMMENTS: &str = r"([ \t]|\([^()]*\))*";
    static MAILBOX: LazyLock<Pattern> = LazyLock::new(|| {
        let dotted = format!(r"{ATOM}(\.{ATOM})*");
        let address = format!(r"[ \t]*({dotted}|{QUOTED})@[ \t]*({dotted}|\[[[:xdigit:].:]+\])");
        let name = format!(r#"({ATOM}|{QUOTED}|""|[. \t])*"#);
        Pattern::new(&format!("^({address}|{name}{COMMENTS}<{address}>){COMMENTS}$"))
    });
    MAILBOX.is_match(text) == Some(true)
}

fn is_rgb_color(text: &str) -> bool {
    const LEVEL: &str = r"\s*([1-9]?\d|1\d\d|2[0-4]\d|25[0-5])\s*";
    is_whole_match!(r"rgb\({LEVEL},{LEVEL},{LEVEL}\)", text)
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
    let is_time = |time| is_whole_match!(r"([01]\d|2[0-3]):[0-5]\d:[0-5]\d(.\d+)?([Zz]|[-+]\d\d:\d\d)", time);
    let mut parts = text.split(['T', 't']);
    parts.next().is_some_and(is_date) && parts.next().is_some_and(is_time)
}

/// Go's `1h30m`, or any text with a count and a unit somewhere in it, such as `3 days`.
fn is_duration(text: &str) -> bool {
    const UNIT: &str = "([nuµm]?s|[mhdw]|hr|wk)([^a-zµ]|$)|nano|micro|milli|sec|min|hour|day|week";
    if is_whole_match!(r"[-+]?(0|((\d+\.?\d*|\.\d+)([nuµμm]?s|[mh]))+)", text) {
        return true;
    }
    let overflows = is_whole_match!(r"(?s).*[1-9]\d{{19,}}\s*[A-Za-zµ].*", text);
    !overflows && is_whole_match!(r"(?is).*\d\s*({UNIT}).*", text)
}

fn is_credit_card(text: &str) -> bool {
    let digits: String = text.chars().filter(char::is_ascii_digit).collect();
    let has_issuer = match digits.len() {
        13 => digits.starts_with('4'),
        14 => is_whole_match!(r"(30[0-5]|3[68])\d*", &digits),
        15 => is_whole_match!(r"(3[47]|2131|1800)\d*", &digits),
        16 => is_whole_match!(r"(4|5[1-5]|6011|65|35)\d*", &digits),
        _ => false,
    };
    let luhn = digits.bytes().rev().zip([1, 2].into_iter().cycle()).map(|(digit, by)| u32::from(digit - b'0') * by);
    has_issuer && luhn.map(|n| n / 10 + n % 10).sum::<u32>().is_multiple_of(10)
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
    let is_time =
        |time| is_whole_match!(r"([01]?\d|2[0-3]):[0-5]\d:[0-5]\d([.,]\d+)?(Z|[-+]([01]\d|2[0-4]):([0-5]\d|60))", time);
    text.split_once('T').is_some_and(|(date, time)| is_date(date) && is_time(time))
}
