//! YAML and JSON in, read as kubectl reads them and with positions; canonical YAML out.

mod builder;
mod emit;
mod json;
mod key_order;
pub mod limits;
mod marks;
mod position;
pub mod scalar;
#[cfg(test)]
mod tests;
mod yaml;

use std::ops::Range;

use serde_json::Value;

pub use emit::{Braces, to_yaml, to_yaml_with};
pub use marks::{Entry, Mark, MarkId, Marks, Style};
pub use position::{Lines, Position};

use crdgen_core::crd::Located;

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
    /// It is a Helm template that has not been rendered.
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
            && let Some(offset) = template_action(text, self.offset)
        {
            let message = "this is a Helm template, not YAML yet".to_owned();
            self = Self { kind: ReadErrorKind::Template, message, offset };
        }
        let position = Some(Lines::new(text).position(self.offset..self.offset));
        ReadError { kind: self.kind, message: self.message, position }
    }
}

/// The first `{{` that stands where YAML expects a key or value, up to the line on which reading stopped.
fn template_action(text: &str, stopped: usize) -> Option<usize> {
    let stopped = text.floor_char_boundary(stopped);
    let end = text[stopped..].find('\n').map_or(text.len(), |length| stopped + length);
    text[..end].match_indices("{{").map(|(offset, _)| offset).find(|offset| {
        let before = text[..*offset].trim_end_matches([' ', '\t']);
        let is_near = || text[*offset..end].match_indices('\n').nth(3).is_none();
        (before.is_empty() || before.ends_with(['\n', ':', '-'])) && is_near()
    })
}

impl Source {
    /// Reads a file's bytes.
    ///
    /// Values nest up to [`limits::DEPTH`], so call this, and work on the result, with [`limits::STACK_BYTES`] of stack.
    ///
    /// ```
    /// use cargo_crdgen::document::Source;
    ///
    /// let source = Source::read(b"on: 0x1F").unwrap();
    /// assert_eq!(source.documents[0].value, serde_json::json!({"true": 31}));
    /// ```
    pub fn read(bytes: &[u8]) -> Result<Source, ReadError> {
        if bytes.len() > limits::FILE_BYTES {
            let message = format!("the file is larger than {} MiB", limits::FILE_BYTES >> 20);
            return Err(ReadError { kind: ReadErrorKind::Limit, message, position: None });
        }
        let (text, found, malformed) = encoding_rs::UTF_8.decode(bytes);
        if malformed {
            let message = format!("the file is not valid {}; save it as UTF-8", found.name());
            return Err(Stop::syntax(message, text.find(char::REPLACEMENT_CHARACTER).unwrap_or(0)).locate(&text));
        }
        let encoding = match found == encoding_rs::UTF_8 {
            true if text.len() == bytes.len() => Encoding::Utf8,
            true => Encoding::Utf8Bom,
            false => Encoding::Utf16,
        };
        let (documents, is_json) = parse(&text).map_err(|stop| stop.locate(&text))?;
        Ok(Source { text: text.into_owned(), encoding, is_json, documents })
    }
}

/// Like kubectl, takes text that opens with a brace as JSON, and as YAML if it is not that.
fn parse(text: &str) -> Result<(Vec<Document>, bool), Stop> {
    if let Some(offset) = text.find('\0') {
        return Err(Stop::syntax("the file holds a NUL byte; save it as UTF-8 text", offset));
    }
    if !text.trim_start().starts_with('{') {
        return Ok((yaml::read(text)?, false));
    }
    match json::validate(text) {
        Ok(()) => Ok((json::read(text)?, true)),
        Err(as_json) => match yaml::read(text) {
            Ok(documents) => Ok((documents, false)),
            Err(as_yaml) if as_yaml.kind == ReadErrorKind::Limit || as_yaml.offset > as_json.offset => Err(as_yaml),
            Err(_) => Err(as_json),
        },
    }
}

impl Document {
    /// The Kubernetes objects in this document, each with its path from the document's root: the document itself, or
    /// the items of a List. An empty document has none.
    pub fn objects(&self) -> Vec<Located<'_>> {
        fn unwrap<'a>(node: Located<'a>, found: &mut Vec<Located<'a>>) {
            match node.value {
                Value::Null => {}
                value if is_list(value) => node.list("items").for_each(|item| unwrap(item, found)),
                _ => found.push(node),
            }
        }
        let mut found = Vec::new();
        unwrap(Located::root(&self.value), &mut found);
        found
    }
}

/// Whether `object` is a `List` or `*List` wrapper. A resource such as an `AccessList` has no `items`, and is not.
pub fn is_list(object: &Value) -> bool {
    let named_so = object["kind"].as_str().is_some_and(|kind| kind.ends_with("List"));
    named_so && object.get("items").is_some_and(|items| items.is_array() || items.is_null())
}

/// Whether `object` is meant to be a CRD, even if its `kind` is misspelled or missing.
pub fn is_crd(object: &Value) -> bool {
    let in_group = object["apiVersion"].as_str().is_some_and(|version| version.starts_with("apiextensions.k8s.io/"));
    match object["kind"].as_str() {
        Some(kind) if kind.eq_ignore_ascii_case("CustomResourceDefinition") => true,
        Some("ConversionReview") => false,
        Some(kind) if !kind.is_empty() => in_group,
        _ => in_group || (object["spec"]["names"].is_object() && object["spec"]["group"].is_string()),
    }
}

/// The `metadata.name` of `object`.
pub fn name_of(object: &Value) -> Option<&str> {
    object["metadata"]["name"].as_str()
}
