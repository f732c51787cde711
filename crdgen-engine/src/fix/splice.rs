//! Replaces parts of a file's text, and reads the result.

use std::ops::Range;

use serde_json::Value;

use crate::document::Source;

/// New text for some bytes of a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Splice {
    pub span: Range<usize>,
    pub text: String,
}

impl Splice {
    pub fn new(span: Range<usize>, text: impl Into<String>) -> Self {
        Self { span, text: text.into() }
    }
}

/// `source` with the splices made, if that can be read. A splice that starts inside another is left out.
pub fn apply(source: &Source, mut splices: Vec<Splice>) -> Option<Source> {
    splices.sort_by_key(|splice| (splice.span.start, !splice.span.is_empty(), std::cmp::Reverse(splice.span.end)));
    splices.dedup();
    let (mut text, mut copied) = (String::with_capacity(source.text.len()), 0);
    for splice in splices {
        if splice.span.start >= copied {
            text.extend([source.text.get(copied..splice.span.start)?, &splice.text]);
            copied = splice.span.end;
        }
    }
    text.push_str(source.text.get(copied..)?);
    Source::read(text.as_bytes()).ok()
}

/// What the documents of `source` hold, without the empty ones.
pub fn values(source: &Source) -> impl Iterator<Item = &Value> {
    source.documents.iter().map(|document| &document.value).filter(|value| !value.is_null())
}

/// Whether `source` holds exactly `expected`, apart from empty documents.
pub fn means(source: &Source, expected: &[Value]) -> bool {
    values(source).eq(expected.iter().filter(|value| !value.is_null()))
}

/// Whether the server reads the two alike. It does not tell `1.0` from `1`, which is how canonical YAML writes it.
pub fn is_same_value(one: &Value, other: &Value) -> bool {
    match (one, other) {
        (Value::Array(one), Value::Array(other)) => {
            one.len() == other.len() && one.iter().zip(other).all(|(one, other)| is_same_value(one, other))
        }
        (Value::Object(one), Value::Object(other)) => {
            let has_same =
                |(name, value): (&String, &Value)| other.get(name).is_some_and(|it| is_same_value(value, it));
            one.len() == other.len() && one.iter().all(has_same)
        }
        _ if one.is_f64() || other.is_f64() => one.as_f64() == other.as_f64(),
        _ => one == other,
    }
}
