//! How a rule says what it found. The engine adds the level, the CRD's name and the place in the file.

use std::ops::Range;

use super::Edit;
use crate::document::{Document, Style};
use crate::finding::Level;
use crdgen_core::crd::SchemaPath;

/// Collects one rule's findings.
#[derive(Default)]
pub struct Report {
    pub(super) drafts: Vec<Draft>,
}

impl Report {
    /// Reports a fault at `path`. If nothing is written there, it is shown at the nearest value above.
    pub fn add(&mut self, path: &SchemaPath, message: impl Into<String>) -> &mut Draft {
        let (path, message) = (path.clone(), message.into());
        self.drafts.push_mut(Draft { path, message, help: None, level: None, aim: Aim::Entry, edits: Vec::new() })
    }

    /// Reports a problem in CEL, at its place inside the expression if it has one.
    pub(super) fn add_cel(&mut self, problem: &crdgen_core::server::cel::Problem) {
        let draft = self.add(&problem.path, &problem.message);
        draft.help.clone_from(&problem.help);
        draft.aim = problem.span.clone().map_or(Aim::Entry, Aim::Within);
    }
}

/// A finding that a rule is still describing.
pub struct Draft {
    pub(super) path: SchemaPath,
    pub(super) message: String,
    pub(super) help: Option<String>,
    pub(super) level: Option<Level>,
    pub(super) edits: Vec<Edit>,
    aim: Aim,
}

/// The text to underline.
enum Aim {
    /// A value that is written on one line, or else its key.
    Entry,
    Key,
    Within(Range<usize>),
    Span(Range<usize>),
}

impl Draft {
    /// Says what to do about it.
    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    /// Gives it a milder level than the rule's.
    pub fn level(&mut self, level: Level) -> &mut Self {
        self.level = Some(level);
        self
    }

    /// Offers `fix` an edit that keeps the meaning.
    pub fn edit(&mut self, edit: Edit) -> &mut Self {
        self.edits.push(edit);
        self
    }

    /// Points at the key instead of the value.
    pub fn at_key(&mut self) -> &mut Self {
        self.aim = Aim::Key;
        self
    }

    /// Points at these bytes of the string at the path, however the string is quoted or folded.
    pub fn within(&mut self, bytes: Range<usize>) -> &mut Self {
        self.aim = Aim::Within(bytes);
        self
    }

    /// Points at these bytes of the source's text.
    pub fn at_span(&mut self, span: Range<usize>) -> &mut Self {
        self.aim = Aim::Span(span);
        self
    }

    /// The bytes of `text` to underline, when the path starts at `base`.
    pub(super) fn span(&self, document: &Document, base: &SchemaPath, text: &str) -> Range<usize> {
        if let Aim::Span(span) = &self.aim {
            return span.clone();
        }
        let path = if base.last().is_some() { base.join(&self.path) } else { self.path.clone() };
        let (entry, is_exact) = document.marks.nearest(&path, text);
        let marks = document.marks.all();
        let value = &marks[document.marks.resolve(entry.value)];
        let key = marks[entry.key.unwrap_or(entry.value)].span.clone();
        match (&self.aim, value.style) {
            _ if !is_exact => key,
            (Aim::Within(bytes), style) if let Some(string) = path.find(&document.value).and_then(|v| v.as_str()) => {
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
