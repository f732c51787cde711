//! Authors' text, made safe for the server's `/openapi/v2`, which one stray control character takes down.

use super::read::respell;
use crate::crd::text::is_harmful;

/// A description, with a space for each harmful character.
pub fn prose(text: &str) -> String {
    text.replace(is_harmful, " ")
}

/// A regular expression, with Go's escape for each harmful character and for Rust's and JavaScript's `\u`, and no
/// count beyond Go's limit.
pub fn pattern(mut text: &str) -> String {
    let mut out = String::new();
    while let Some(c) = text.chars().next() {
        let escaped = text.strip_prefix('\\').and_then(|rest| rest.chars().next());
        let digits = text.get(2..6).filter(|digits| digits.chars().all(|c| c.is_ascii_hexdigit()));
        let (written, length) = match (escaped, digits) {
            (Some('u'), Some(digits)) => (format!(r"\x{{{digits}}}"), 6),
            (Some('u'), None) if text[2..].starts_with('{') => (r"\x".to_owned(), 2),
            (Some(next), _) if !is_harmful(next) => (format!(r"\{next}"), 1 + next.len_utf8()),
            (Some(_), _) => (String::new(), 1),
            _ if is_harmful(c) => (format!(r"\x{{{:x}}}", u32::from(c)), c.len_utf8()),
            _ => (c.to_string(), c.len_utf8()),
        };
        out.push_str(&written);
        text = &text[length..];
    }
    respell(&out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_keeps_its_meaning() {
        assert_eq!(pattern("[\u{7f}-\u{9f}é]\\"), r"[\x{7f}-\x{9f}é]\");
        assert_eq!(pattern(r"\u00e9\u{1F600}\\u0041\d"), r"\x{00e9}\x{1F600}\\u0041\d");
    }
}
