//! Reads JSON. serde_json judges and decodes it; this finds where each token is, which serde_json does not tell.

use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use super::builder::{Builder, Head, Holding};
use super::{Document, Stop, Style};

/// Checks that `text` is one JSON value, or several in a row.
pub fn validate(text: &str) -> Result<(), Stop> {
    let Some(error) = Deserializer::from_str(text).into_iter::<IgnoredAny>().find_map(Result::err) else {
        return Ok(());
    };
    let line_start: usize = text.split_inclusive('\n').take(error.line().saturating_sub(1)).map(str::len).sum();
    Err(stop(&error, line_start + error.column().saturating_sub(1)))
}

/// Reads text that [`validate`] has passed.
pub fn read(text: &str, holding: Holding, each: &mut dyn FnMut(Document)) -> Result<(), Stop> {
    let mut builder = Builder::new(text, holding);
    let mut offset = 0;
    while let Some(first) = text.as_bytes().get(offset) {
        let start = offset;
        offset += 1;
        let head = |end: usize, style: Style| Head { span: start..end, style, anchor: 0, is_tagged: false };
        match first {
            b' ' | b'\t' | b'\r' | b'\n' | b',' | b':' => continue,
            b'{' => builder.open(head(offset, Style::Object { flow: true }))?,
            b'[' => builder.open(head(offset, Style::List { flow: true }))?,
            b'}' | b']' => builder.close(offset)?.into_iter().for_each(&mut *each),
            _ => {
                let mut tokens = Deserializer::from_str(&text[start..]).into_iter::<Value>();
                let value = tokens.next().transpose().map_err(|error| stop(&error, start))?.unwrap_or_default();
                offset = start + tokens.byte_offset();
                builder
                    .scalar(head(offset, if value.is_string() { Style::DoubleQuoted } else { Style::Plain }), value)?;
            }
        }
        if builder.is_between_documents() {
            each(builder.document());
        }
    }
    Ok(())
}

fn stop(error: &serde_json::Error, offset: usize) -> Stop {
    let message = error.to_string();
    let cause = message.rsplit_once(" at line ").map_or(message.as_str(), |(cause, _)| cause);
    Stop::syntax(format!("invalid JSON: {cause}"), offset)
}
