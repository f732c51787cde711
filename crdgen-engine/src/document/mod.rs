//! YAML and JSON in, read as kubectl reads them and with positions; canonical YAML out.

mod aim;
mod builder;
mod emit;
mod json;
mod key_order;
mod lenience;
pub mod limits;
mod marks;
mod object;
mod position;
pub mod scalar;
mod template;
#[cfg(test)]
mod tests;
mod yaml;

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use serde_json::Value;

pub use aim::Aim;
use builder::Holding;
pub use emit::{Braces, to_yaml, to_yaml_with};
pub use marks::{Entry, Mark, MarkId, Marks, Style};
pub use object::{Object, has_directive, is_crd, is_list, is_patch, name_of};
pub use position::{LineIndex, Lines, Position};

/// A file that has been read.
#[derive(Debug)]
pub struct Source {
    /// Its text, without a leading byte order mark. Every span is a byte range of this.
    pub text: String,
    /// How the text was stored.
    pub encoding: Encoding,
    /// Whether it is JSON: one value, or several in a row.
    pub is_json: bool,
    /// Its documents. An empty one, as after a trailing `---`, is null.
    pub documents: Vec<Document>,
    /// Where its lines start, once a position has been asked for.
    pub lines: OnceLock<LineIndex>,
}

/// How a file's text was stored, going by its byte order mark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    /// UTF-8 with no mark.
    Utf8,
    /// UTF-8 after a mark.
    Utf8Bom,
    /// UTF-16 in either byte order, as PowerShell's `>` writes.
    Utf16,
}

/// One YAML document or JSON value.
#[derive(Debug)]
pub struct Document {
    /// What kubectl would send. What it cannot send at all (a null key, `.inf`) is kept as text, for a rule to report.
    pub value: Value,
    /// Where each key and value is written.
    pub marks: Marks,
    /// Its `---`, if it has one.
    pub separator: Option<Range<usize>>,
    /// The version in its `%YAML` directive.
    pub directive: Option<(u32, u32)>,
}

/// Why a file cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct ReadError {
    /// The kind of cause.
    pub kind: ReadErrorKind,
    /// The cause.
    pub message: String,
    /// Where reading stopped.
    pub position: Option<Position>,
}

/// The kinds of [`ReadError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReadErrorKind {
    /// It is not text, or not YAML or JSON.
    Syntax,
    /// It is a template, of Helm or the like, that has not been rendered.
    Template,
    /// It is past one of the [`limits`].
    Limit,
}

/// A [`ReadError`] before its offset is turned into a line and column.
#[derive(Debug)]
struct Stop {
    kind: ReadErrorKind,
    message: String,
    offset: usize,
}

impl Stop {
    fn syntax(message: impl Into<String>, offset: usize) -> Self {
        Self { kind: ReadErrorKind::Syntax, message: message.into(), offset }
    }

    fn limit(message: String, offset: usize) -> Self {
        Self { kind: ReadErrorKind::Limit, message, offset }
    }

    fn locate(mut self, text: &str) -> ReadError {
        if self.kind == ReadErrorKind::Syntax
            && let Some(offset) = template::action_near(text, self.offset)
        {
            let message = "this is a template, not YAML yet".to_owned();
            self = Self { kind: ReadErrorKind::Template, message, offset };
        }
        let position = LineIndex::new(text).position(text, self.offset..self.offset);
        if self.kind == ReadErrorKind::Syntax
            && let Some(cause) = pasted_by_mistake(text, self.offset)
        {
            self.message = format!("{}; {cause}", self.message);
        }
        ReadError { kind: self.kind, message: self.message, position: Some(position) }
    }
}

/// What copying from a web page has left on the line of the byte `stopped`, or on the two before.
fn pasted_by_mistake(text: &str, stopped: usize) -> Option<&'static str> {
    let (before, after) = text.split_at(text.floor_char_boundary(stopped));
    let start = before.rmatch_indices('\n').nth(2).map_or(0, |(offset, _)| offset);
    let lines = &text[start..before.len() + after.find('\n').unwrap_or(after.len())];
    let has_line_with = |opening: &str| lines.lines().any(|line| line.trim_start().starts_with(opening));
    if has_line_with("```") {
        Some("remove the Markdown fence")
    } else if has_line_with("//") {
        Some("neither YAML nor JSON has `//` comments")
    } else if lines.contains('\u{a0}') {
        Some("a no-break space (U+00A0) here is no space to YAML or JSON")
    } else {
        None
    }
}

impl Source {
    /// Reads a file's bytes.
    ///
    /// Values nest up to [`limits::DEPTH`], so call this, and work on the result, with [`limits::STACK_BYTES`] of stack.
    ///
    /// ```
    /// use crdgen_engine::document::Source;
    ///
    /// let source = Source::read(b"on: 0x1F").unwrap();
    /// assert_eq!(source.documents[0].value, serde_json::json!({"true": 31}));
    /// ```
    pub fn read(bytes: &[u8]) -> Result<Source, ReadError> {
        check_size(bytes, limits::FILE_BYTES)?;
        let (text, encoding) = decode(bytes)?;
        let mut documents = Vec::new();
        let is_json = parse(&text, Holding::File, &mut |document| documents.push(document))?;
        Ok(Source { text: text.into_owned(), encoding, is_json, documents, lines: OnceLock::new() })
    }

    /// The line and column of these bytes of the text. For a path, ask its [`Object`].
    pub fn position(&self, span: Range<usize>) -> Position {
        self.lines.get_or_init(|| LineIndex::new(&self.text)).position(&self.text, span)
    }
}

impl Document {
    fn new(value: Value, marks: Marks) -> Self {
        Self { value, marks, separator: None, directive: None }
    }
}

/// The text of a file of up to [`limits::STREAM_BYTES`], without a leading byte order mark.
pub fn decode(bytes: &[u8]) -> Result<(Cow<'_, str>, Encoding), ReadError> {
    check_size(bytes, limits::STREAM_BYTES)?;
    let (text, found, malformed) = encoding_rs::UTF_8.decode(bytes);
    if malformed {
        let message = format!("the file is not valid {}; save it as UTF-8", found.name());
        return Err(Stop::syntax(message, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0)).locate(&text));
    }
    let encoding = if found != encoding_rs::UTF_8 {
        Encoding::Utf16
    } else if text.len() < bytes.len() {
        Encoding::Utf8Bom
    } else {
        Encoding::Utf8
    };
    Ok((text, encoding))
}

/// Reads `text` without holding all of its values: `each` is given every document as it ends.
///
/// Each item of the root's `items` that has an `apiVersion` and a `kind` comes as a document of its own, before its
/// List and left out of it. Spans are bytes of `text`. On an error, what came before it has been handed over.
///
/// ```
/// let mut kinds = Vec::new();
/// let list = "items:\n- {apiVersion: v1, kind: Pod}\nkind: List\n";
/// crdgen_engine::document::stream(list, &mut |document| kinds.push(document.value["kind"].clone())).unwrap();
/// assert_eq!(kinds, ["Pod", "List"]);
/// ```
pub fn stream(text: &str, each: &mut dyn FnMut(Document)) -> Result<(), ReadError> {
    parse(text, Holding::Object, each).map(drop)
}

fn check_size(bytes: &[u8], limit: usize) -> Result<(), ReadError> {
    if bytes.len() > limit {
        let message = format!("the file is larger than {} MiB", limit >> 20);
        return Err(ReadError { kind: ReadErrorKind::Limit, message, position: None });
    }
    Ok(())
}

/// Like kubectl, takes text that opens with a brace as JSON, and as YAML if it is not that. Says whether it was JSON.
fn parse(text: &str, holding: Holding, each: &mut dyn FnMut(Document)) -> Result<bool, ReadError> {
    if let Some(offset) = memchr::memchr(0, text.as_bytes()) {
        return Err(Stop::syntax("the file holds a NUL byte; save it as UTF-8 text", offset).locate(text));
    }
    let as_json = text.trim_start().starts_with('{').then(|| json::validate(text));
    let is_json = matches!(as_json, Some(Ok(())));
    let read = match as_json {
        None => yaml::read(text, holding, each),
        Some(Ok(())) => json::read(text, holding, each),
        Some(Err(as_json)) => yaml::read(text, holding, each).map_err(|as_yaml| {
            let came_further = as_yaml.kind == ReadErrorKind::Limit || as_yaml.offset > as_json.offset;
            if came_further { as_yaml } else { as_json }
        }),
    };
    read.map_err(|stop| stop.locate(text))?;
    Ok(is_json)
}
