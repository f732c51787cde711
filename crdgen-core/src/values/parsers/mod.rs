//! The well-known parsers of strings: how to tell each from the others, and a pattern for what it reads.
//!
//! A pattern admits everything that its parser reads, with ASCII for white space, and refuses the common mistakes. It
//! uses only what Go's and JavaScript's regular expressions share.

mod network;
mod numbers;
mod other;
mod time;

use std::sync::LazyLock;

pub use self::network::ipv4_pattern;
use crate::crd::StringFormat;

/// What a reader says that it expects when it hands the text to `FromStr`, as serde_with's `DisplayFromStr` does.
pub const FROM_STR: &str = "a string";

/// Texts that a more lenient relative of a parser is likely to read as well.
const SPECIAL_WORDS: [&str; 8] = ["", "-", "auto", "default", "max", "never", "none", "unlimited"];

/// A rule costs more the longer its pattern is. With more bytes than this, the server refuses one over a map that has
/// no bound.
const MAX_KEY_PATTERN: usize = 72;

pub struct Parser {
    /// What its `Deserialize` says that it expects.
    pub expects: &'static [&'static str],
    /// Texts that it reads, the plainest first.
    pub reads: Vec<&'static str>,
    /// Texts that it refuses, and that a similar parser reads.
    refuses: Vec<&'static str>,
    /// Whether it reads some of the [`SPECIAL_WORDS`].
    reads_words: bool,
    pub pattern: String,
    /// A looser pattern that is short enough for the keys of a map.
    brief: Option<String>,
    /// A pattern for texts that match `pattern` and are not read.
    pub excluded: Option<String>,
    /// A format of the server's that admits all that it reads.
    pub format: Option<StringFormat>,
    /// The format that schemars gives it, if that is unknown to the server or refuses something that it reads.
    pub replaces: Option<&'static str>,
}

impl Parser {
    /// `whole` is a pattern for the whole text.
    fn new(expects: &'static [&'static str], whole: &str, reads: &[&'static str], refuses: &[&'static str]) -> Self {
        Self {
            expects,
            reads: reads.to_vec(),
            refuses: refuses.to_vec(),
            reads_words: false,
            pattern: format!("^{whole}$"),
            brief: None,
            excluded: None,
            format: None,
            replaces: None,
        }
    }

    fn replacing(self, format: &'static str) -> Self {
        Self { replaces: Some(format), ..self }
    }

    fn briefly(self, pattern: &str) -> Self {
        Self { brief: Some(pattern.to_owned()), ..self }
    }

    /// The pattern for the keys of a map. It goes into a CEL rule, and so may use Go's syntax.
    pub fn key_pattern(&self) -> &str {
        self.brief.as_ref().filter(|_| self.pattern.len() > MAX_KEY_PATTERN).unwrap_or(&self.pattern)
    }

    /// Texts that it refuses.
    pub fn refused(&self) -> impl Iterator<Item = &'static str> {
        self.refuses.iter().copied().chain(SPECIAL_WORDS.into_iter().filter(|_| !self.reads_words))
    }
}

pub fn all() -> &'static [Parser] {
    static ALL: LazyLock<Vec<Parser>> = LazyLock::new(|| {
        [numbers::parsers(), network::parsers(), time::parsers(), other::parsers()].into_iter().flatten().collect()
    });
    &ALL
}

/// Texts that the parser reads, if `pattern` is the one that a well-known parser gets.
///
/// No pattern can refuse all that such a parser does, such as an overflow, and the author could do nothing about it.
pub fn texts_of_parser(pattern: &str) -> Option<&'static [&'static str]> {
    all().iter().find(|parser| parser.pattern == pattern).map(|parser| &parser.reads[..])
}

/// A pattern for `word` in any case.
fn any_case(word: &str) -> String {
    let letter = |c: char| if c.is_ascii_lowercase() { format!("[{}{c}]", c.to_ascii_uppercase()) } else { c.into() };
    word.chars().map(letter).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_brief_pattern_fits_a_map_without_a_bound() {
        for brief in all().iter().filter_map(|parser| parser.brief.as_ref()) {
            assert!(brief.len() <= MAX_KEY_PATTERN, "{brief}");
        }
    }
}
