//! Byte offsets as lines and columns.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

/// How much of a long line is kept on each side of a position, in bytes. A JSON file can be one line.
const CONTEXT: usize = 100;

/// A place in a file, with enough of its line to show it after the file is gone.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Position {
    /// From 1.
    pub line: usize,
    /// In characters, from 1.
    pub column: usize,
    /// The line, or the part of it around the place.
    pub excerpt: String,
    /// The bytes of `excerpt` to underline.
    pub highlight: Range<usize>,
}

/// Positions in a text that has not been read as a [`Source`](super::Source).
#[derive(Debug)]
pub struct Lines<'a> {
    text: &'a str,
    index: LineIndex,
}

impl<'a> Lines<'a> {
    /// Indexes `text`.
    pub fn new(text: &'a str) -> Self {
        Self { text, index: LineIndex::new(text) }
    }

    /// Where `span` starts. Only its first line is highlighted.
    pub fn position(&self, span: Range<usize>) -> Position {
        self.index.position(self.text, span)
    }
}

/// Where the lines of a text start.
#[derive(Debug)]
pub struct LineIndex {
    starts: Vec<usize>,
    /// The last offset asked for and its column, so that many places on one long line are not each counted afresh.
    last: Mutex<(usize, usize)>,
}

impl LineIndex {
    pub(super) fn new(text: &str) -> Self {
        let bytes = text.as_bytes();
        let ends = memchr::memchr2_iter(b'\n', b'\r', bytes).filter(|end| !bytes[*end..].starts_with(b"\r\n"));
        let starts = std::iter::once(0).chain(ends.map(|end| end + 1)).collect();
        Self { starts, last: Mutex::new((0, 1)) }
    }

    pub(super) fn position(&self, text: &str, span: Range<usize>) -> Position {
        let start = text.floor_char_boundary(span.start);
        let line = self.starts.partition_point(|line_start| *line_start <= start);
        let line_start = self.starts[line - 1];
        let next_line = self.starts.get(line).copied().unwrap_or(text.len());
        let line_end = start + text[start..next_line].trim_end_matches(['\r', '\n']).len();

        let mut last = self.last.lock().unwrap_or_else(PoisonError::into_inner);
        let (last_offset, last_column) = *last;
        let column = match last_offset {
            _ if !(line_start..next_line).contains(&last_offset) => text[line_start..start].chars().count() + 1,
            _ if last_offset <= start => last_column + text[last_offset..start].chars().count(),
            _ => last_column - text[start..last_offset].chars().count(),
        };
        *last = (start, column);

        let from = text.ceil_char_boundary(start.saturating_sub(CONTEXT).max(line_start));
        let to = text.floor_char_boundary((start + CONTEXT).min(line_end));
        let end = text.floor_char_boundary(span.end.clamp(start, to));
        Position { line, column, excerpt: text[from..to].to_owned(), highlight: start - from..end - from }
    }
}
