//! Which text to underline for a path.

use std::ops::Range;

use crdgen_core::crd::SchemaPath;
use serde_json::Value;

use super::{Document, Style};

/// The part of a member or item to underline.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Aim {
    /// A value that is written on one line, or else its key.
    #[default]
    Entry,
    /// Its key.
    Key,
    /// These bytes of a string, however the string is quoted or folded.
    Within(Range<usize>),
    /// These bytes of the source's text, whatever the path.
    Span(Range<usize>),
}

impl Aim {
    /// The bytes of `text` to underline for `path`, which starts at the root of `document`. If nothing is written
    /// there, they are those of the nearest key above.
    pub fn span(&self, document: &Document, path: &SchemaPath, text: &str) -> Range<usize> {
        if let Aim::Span(span) = self {
            return span.clone();
        }
        let (entry, is_exact) = document.marks.nearest(path, text);
        let marks = document.marks.all();
        let value = &marks[document.marks.resolve(entry.value)];
        let key = marks[entry.key.unwrap_or(entry.value)].span.clone();
        if !is_exact {
            return key;
        }
        match (self, value.style) {
            (Aim::Within(bytes), style) if let Some(string) = path.find(&document.value).and_then(Value::as_str) => {
                let written =
                    |offset: usize| value.span.start + align(&text[value.span.clone()], style, string, offset);
                written(bytes.start)..written(bytes.end.max(bytes.start + 1) - 1) + 1
            }
            (Aim::Entry, Style::Plain | Style::SingleQuoted | Style::DoubleQuoted) if !value.span.is_empty() => {
                marks[entry.value].span.clone()
            }
            _ => key,
        }
    }
}

/// Where the byte at `offset` of `string` is in `written`. Folding changes only white space, so the two are matched by
/// counting the other characters.
fn align(written: &str, style: Style, string: &str, offset: usize) -> usize {
    let mut remaining = string[..string.floor_char_boundary(offset)].chars().filter(|c| !c.is_whitespace()).count();
    let quotes = usize::from(matches!(style, Style::SingleQuoted | Style::DoubleQuoted));
    let mut characters = written.char_indices().skip(quotes);
    while let Some((position, character)) = characters.next() {
        let (is_blank, skipped) = match (style, character) {
            (Style::SingleQuoted, '\'') => (false, 1),
            (Style::DoubleQuoted, '\\') => match characters.next().map(|(_, escape)| escape) {
                Some('x') => (false, 2),
                Some('u') => (false, 4),
                Some('U') => (false, 8),
                escape => (escape.is_some_and(|escape| escape.is_whitespace() || "nrt".contains(escape)), 0),
            },
            _ => (character.is_whitespace(), 0),
        };
        if !is_blank {
            let Some(fewer) = remaining.checked_sub(1) else { return position };
            remaining = fewer;
        }
        characters.by_ref().take(skipped).for_each(drop);
    }
    written.trim_end().len().saturating_sub(1)
}
