//! Strict decoding: what the server finds when it reads JSON into its Go structs.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use serde_json::{Map, Value};

use super::api_types::{self, Fields, Shape};
use super::{Feature, formats};
use crate::crd::{KubeVersion, Located, Trail};

const EXCERPT_CHARS: usize = 60;

/// A place where a document does not fit the server's types.
#[derive(Clone, Debug)]
pub struct Misfit<'a> {
    /// The value at fault.
    pub node: Located<'a>,
    /// How it does not fit.
    pub kind: MisfitKind,
}

/// The kinds of [`Misfit`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum MisfitKind {
    /// A field that the server does not know.
    Unknown {
        /// Whether the server drops it silently, as it does under `items` and `additionalProperties`.
        ignored: bool,
        /// The fields that may stand there.
        known: Vec<&'static str>,
    },
    /// A field that only later servers know.
    TooNew(Feature),
    /// A value of the wrong type, and what was expected.
    WrongType(&'static str),
}

/// Where a CRD does not fit, sorted by path.
pub fn crd<'a>(root: &Located<'a>, version: KubeVersion) -> Vec<Misfit<'a>> {
    decode(api_types::CRD, root, version)
}

/// Where a resource's `metadata` does not fit, sorted by path.
pub(super) fn object_meta<'a>(metadata: &Located<'a>) -> Vec<Misfit<'a>> {
    decode(api_types::OBJECT_META, metadata, KubeVersion::default())
}

/// Whether the server knows `keyword` in a schema.
pub fn is_keyword(keyword: &str) -> bool {
    api_types::SCHEMA.iter().any(|(name, _)| *name == keyword)
}

/// The name that a schema's `type` has for the kind of `value`.
pub fn kind_of(value: &Value) -> &'static str {
    match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(number) if number.is_i64() => "integer",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "array",
        Value::Object(_) => "object",
    }
}

/// `value`, short enough for a message.
pub fn excerpt(value: &Value) -> String {
    match value {
        Value::Array(_) => "a list".to_owned(),
        Value::Object(_) => "an object".to_owned(),
        Value::String(text) => match text.char_indices().nth(EXCERPT_CHARS) {
            Some((end, _)) => format!("\"{}…\"", &text[..end]),
            None => format!("\"{text}\""),
        },
        scalar => scalar.to_string(),
    }
}

fn decode<'a>(shape: Shape, root: &Located<'a>, version: KubeVersion) -> Vec<Misfit<'a>> {
    let mut decoder = Decoder { version, found: Vec::new() };
    decoder.visit(shape, root.value, &Trail::new(&root.path), false);
    decoder.found.sort_by(|a, b| a.node.path.cmp(&b.node.path));
    decoder.found
}

struct Decoder<'a> {
    version: KubeVersion,
    found: Vec<Misfit<'a>>,
}

impl<'a> Decoder<'a> {
    fn misfit(&mut self, value: &'a Value, place: &Trail<'_>, kind: MisfitKind) {
        self.found.push(Misfit { node: Located { value, path: place.path().clone() }, kind });
    }

    fn visit(&mut self, shape: Shape, value: &'a Value, place: &Trail<'_>, lenient: bool) {
        match (shape, value) {
            (Shape::Since(feature, shape), _) if feature.is_in(self.version) => {
                self.visit(*shape, value, place, lenient)
            }
            (Shape::Since(feature, _), _) => self.misfit(value, place, MisfitKind::TooNew(feature)),
            (Shape::Struct(fields), Value::Object(members)) => self.fields(fields, members, place, lenient),
            (Shape::Schema, Value::Object(members)) => self.fields(api_types::SCHEMA, members, place, lenient),
            (Shape::SchemaOrBool | Shape::SchemaOr(_), Value::Object(_)) => {
                self.visit(Shape::Schema, value, place, true)
            }
            (Shape::SchemaOr(list), Value::Array(_)) => self.visit(*list, value, place, true),
            (Shape::List(shape), Value::Array(items)) => {
                for (index, item) in items.iter().enumerate() {
                    self.visit(*shape, item, &place.index(index), lenient);
                }
            }
            (Shape::Map(shape), Value::Object(members)) => {
                for (name, member) in members {
                    self.visit(*shape, member, &place.child(name), lenient);
                }
            }
            (_, Value::Null) => {}
            _ => {
                if let Some(expected) = unmet(shape, value) {
                    self.misfit(value, place, MisfitKind::WrongType(expected));
                }
            }
        }
    }

    fn fields(&mut self, fields: Fields, members: &'a Map<String, Value>, place: &Trail<'_>, lenient: bool) {
        for (name, member) in members {
            let place = place.child(name);
            match fields.iter().find(|(known, _)| known == name) {
                Some((_, shape)) => self.visit(*shape, member, &place, lenient),
                None => {
                    let known = fields.iter().map(|(known, _)| *known).collect();
                    self.misfit(member, &place, MisfitKind::Unknown { ignored: lenient, known });
                }
            }
        }
    }
}

/// What `shape` expects, unless `value` is that. Lists and objects that fit never get here.
fn unmet(shape: Shape, value: &Value) -> Option<&'static str> {
    let (fits, expected) = match shape {
        Shape::Any | Shape::SchemaOr(_) | Shape::Since(..) => return None,
        Shape::Bool => (value.is_boolean(), "true or false"),
        Shape::Text => (value.is_string(), "a string"),
        Shape::Number => (value.is_number(), "a number"),
        Shape::Int32 => (value.as_i64().is_some_and(|number| i32::try_from(number).is_ok()), "a 32-bit integer"),
        Shape::Int64 => (value.is_i64(), "a 64-bit integer"),
        Shape::Time => (value.as_str().is_some_and(formats::is_timestamp), "a time such as 2030-01-02T03:04:05Z"),
        Shape::Bytes => (is_bytes(value), "base64 text"),
        Shape::List(_) => (false, "a list"),
        Shape::Map(_) | Shape::Struct(_) => (false, "an object"),
        Shape::Schema => (false, "a schema object"),
        Shape::SchemaOrBool => (value.is_boolean(), "a schema object, true or false"),
    };
    (!fits).then_some(expected)
}

/// Go reads bytes from base64, in which it skips line breaks, or from a list of numbers.
fn is_bytes(value: &Value) -> bool {
    const BASE64: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true),
    );
    match value {
        Value::String(text) => BASE64.decode(text.replace(['\r', '\n'], "")).is_ok(),
        Value::Array(items) => items.iter().all(|item| item.is_null() || item.as_u64().is_some_and(|byte| byte < 256)),
        _ => false,
    }
}
