//! Reads YAML. The only module that knows the parser.

use std::borrow::Cow;
use std::ops::Range;

use base64::Engine;
use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, Span, StructureStyle, Tag};
use serde_json::Value;

use super::builder::{Builder, Head, Holding};
use super::lenience::{self, Lenience};
use super::{Document, Stop, Style, limits, scalar};

/// The most text that is read again after a [`Lenience`] has been respelled.
const REREAD_BYTES: usize = 32 << 20;

/// Why one pass over the text ended early.
enum Halt {
    Stopped(Stop),
    /// The parser refuses what clients may read.
    Refused(Stop, Lenience),
}

impl From<Stop> for Halt {
    fn from(stop: Stop) -> Self {
        Halt::Stopped(stop)
    }
}

pub fn read(text: &str, holding: Holding, each: &mut dyn FnMut(Document)) -> Result<(), Stop> {
    let mut readable = lenience::tidy_separators(text);
    let (mut handed_over, mut reread) = (0, 0);
    loop {
        let mut seen = 0;
        let mut each_new = |document: Document| {
            seen += 1;
            if seen > handed_over {
                handed_over = seen;
                each(document);
            }
        };
        match read_once(text, &readable, holding, &mut each_new) {
            Ok(()) => return Ok(()),
            Err(Halt::Stopped(stop)) => return Err(stop),
            Err(Halt::Refused(stop, lenience)) => {
                reread += stop.offset;
                if reread > REREAD_BYTES || !lenience.respell(readable.to_mut(), stop.offset) {
                    return Err(stop);
                }
            }
        }
    }
}

/// Parses `readable`, which is `text` with some places respelled.
fn read_once(text: &str, readable: &str, holding: Holding, each: &mut dyn FnMut(Document)) -> Result<(), Halt> {
    let mut builder = Builder::new(text, holding);
    // The builder's own limit comes first, with its own message.
    let options = granit_parser::options! {
        emit_comments: false,
        flow_nesting_limit: limits::DEPTH * 2,
        block_nesting_limit: limits::DEPTH * 2,
    };
    let (mut separator, mut directive) = (None, None);
    for event in Parser::new_from_str_with_options(readable, options) {
        let (event, span) = event.map_err(|error| {
            let stop =
                Stop::syntax(format!("invalid YAML: {}", error.info()), error.marker().byte_offset().unwrap_or(0));
            match error.kind() {
                ErrorKind::CommentNotSeparated => Halt::Refused(stop, Lenience::TouchingComment),
                ErrorKind::UnknownQuotedScalarEscape => Halt::Refused(stop, Lenience::EscapedApostrophe),
                ErrorKind::PlainScalarStartsWithDashFlowIndicator => Halt::Refused(stop, Lenience::LoneDash),
                ErrorKind::TabInBlockIndentation if builder.is_in_brackets() => {
                    Halt::Refused(stop, Lenience::TabInBrackets)
                }
                _ => Halt::Stopped(stop),
            }
        })?;
        let head = |style: Style, anchor: usize, is_tagged: bool| Head { span: bytes(span), style, anchor, is_tagged };
        match event {
            Event::DocumentStart { explicit, version, .. } => {
                separator = explicit.then(|| bytes(span));
                directive = version.map(|version| (version.major, version.minor));
            }
            Event::DocumentEnd { .. } => {
                each(Document { separator: separator.take(), directive, ..builder.document() });
            }
            Event::Alias { anchor_id, .. } => builder.alias(bytes(span), anchor_id)?,
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let style = match style {
                    ScalarStyle::Plain { .. } => Style::Plain,
                    ScalarStyle::SingleQuoted { .. } => Style::SingleQuoted,
                    ScalarStyle::DoubleQuoted { .. } => Style::DoubleQuoted,
                    _ => Style::Block,
                };
                let value = lenience::restore(value, text.get(bytes(span)).unwrap_or_default(), style);
                let value = scalar_value(value, style, tag.as_deref()).ok_or_else(|| {
                    Stop::syntax("this value is not of the type that its tag names", bytes(span).start)
                })?;
                builder.scalar(head(style, anchor_id, tag.is_some()), value)?;
            }
            Event::SequenceStart { style, anchor_id, tag, .. } => {
                builder.open(head(Style::List { flow: style == StructureStyle::Flow }, anchor_id, tag.is_some()))?;
            }
            Event::MappingStart { style, anchor_id, tag, .. } => {
                builder.open(head(Style::Object { flow: style == StructureStyle::Flow }, anchor_id, tag.is_some()))?;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                builder.close(bytes(span).end)?.into_iter().for_each(&mut *each)
            }
            _ => {}
        }
    }
    Ok(())
}

fn bytes(span: Span) -> Range<usize> {
    span.byte_range().unwrap_or_default()
}

fn scalar_value(text: Cow<'_, str>, style: Style, tag: Option<&Tag>) -> Option<Value> {
    let resolved_if = |fits: fn(&Value) -> bool| scalar::resolve(&text).filter(fits);
    match tag.map(Tag::core_suffix) {
        None if style == Style::Plain => Some(scalar::resolve(&text).unwrap_or_else(|| text.into())),
        Some(Some("null")) => resolved_if(Value::is_null),
        Some(Some("bool")) => resolved_if(Value::is_boolean),
        Some(Some("int" | "float")) => resolved_if(Value::is_number),
        _ if tag.and_then(|tag| tag.suffix_in_namespace("tag:yaml.org,2002:")).as_deref() == Some("binary") => {
            let decoded = base64::engine::general_purpose::STANDARD.decode(text.replace(['\n', '\r'], "")).ok()?;
            Some(String::from_utf8_lossy(&decoded).into())
        }
        _ => Some(text.into()),
    }
}
