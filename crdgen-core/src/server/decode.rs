//! Strict decoding: what the server finds when it reads JSON into its Go structs.

use base64::Engine;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};
use serde_json::{Map, Value};

use super::Feature;
use super::api_types::{self, Fields, GoType};
use crate::crd::{JsonType, KubeVersion, Located, Schema, Trail, items, metadata};
use crate::values::is_timestamp;
pub use crate::values::{excerpt, kind_of};

/// A place where a document does not fit the server's types.
#[derive(Clone, Debug)]
pub struct DecodeError<'a> {
    /// The value at fault.
    pub node: Located<'a>,
    /// How it does not fit.
    pub kind: DecodeErrorKind,
}

/// The kinds of [`DecodeError`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DecodeErrorKind {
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
pub fn crd<'a>(root: &Located<'a>, version: KubeVersion) -> Vec<DecodeError<'a>> {
    let mut decoder = Decoder { version, found: Vec::new() };
    decoder.visit(api_types::CRD, root.value, &Trail::new(&root.path), false);
    decoder.found.sort_by(|a, b| a.node.path.cmp(&b.node.path));
    decoder.found
}

/// Whether the server knows `keyword` in a schema.
pub fn is_keyword(keyword: &str) -> bool {
    api_types::SCHEMA.iter().any(|(name, _)| *name == keyword)
}

struct Decoder<'a> {
    version: KubeVersion,
    found: Vec<DecodeError<'a>>,
}

impl<'a> Decoder<'a> {
    fn fail(&mut self, value: &'a Value, place: &Trail<'_>, kind: DecodeErrorKind) {
        self.found.push(DecodeError { node: Located { value, path: place.path().clone() }, kind });
    }

    fn visit(&mut self, go_type: GoType, value: &'a Value, place: &Trail<'_>, lenient: bool) {
        match (go_type, value) {
            (GoType::Since(feature, go_type), _) if feature.is_in(self.version) => {
                self.visit(*go_type, value, place, lenient)
            }
            (GoType::Since(feature, _), _) => self.fail(value, place, DecodeErrorKind::TooNew(feature)),
            (GoType::Metadata, _) => self.metadata(metadata::schema(), value, place),
            (GoType::Struct(fields), Value::Object(members)) => self.fields(fields, members, place, lenient),
            (GoType::Schema, Value::Object(members)) => self.fields(api_types::SCHEMA, members, place, lenient),
            (GoType::SchemaOrBool | GoType::SchemaOr(_), Value::Object(_)) => {
                self.visit(GoType::Schema, value, place, true)
            }
            (GoType::SchemaOr(list), Value::Array(_)) => self.visit(*list, value, place, true),
            (GoType::List(go_type), Value::Array(items)) => {
                for (index, item) in items.iter().enumerate() {
                    self.visit(*go_type, item, &place.index(index), lenient);
                }
            }
            (GoType::Map(go_type), Value::Object(members)) => {
                for (name, member) in members {
                    self.visit(*go_type, member, &place.child(name), lenient);
                }
            }
            (_, Value::Null) => {}
            _ => {
                if let Some(expected) = unmet(go_type, value) {
                    self.fail(value, place, DecodeErrorKind::WrongType(expected));
                }
            }
        }
    }

    fn metadata(&mut self, schema: Schema<'static>, value: &'a Value, place: &Trail<'_>) {
        if let Some(expected) = unmet_in_metadata(schema, value) {
            return self.fail(value, place, DecodeErrorKind::WrongType(expected));
        }
        if let Some(item_schema) = schema.items() {
            for (index, item) in items(value).iter().enumerate() {
                self.metadata(item_schema, item, &place.index(index));
            }
        }
        for (name, member) in value.as_object().into_iter().flatten() {
            match schema.member(name) {
                Some(member_schema) => self.metadata(member_schema, member, &place.child(name)),
                None if schema.preserves_unknown_fields() => {}
                None => {
                    let known = schema.properties().map(|(known, _)| known).collect();
                    self.fail(member, &place.child(name), DecodeErrorKind::Unknown { ignored: false, known });
                }
            }
        }
    }

    fn fields(&mut self, fields: Fields, members: &'a Map<String, Value>, place: &Trail<'_>, lenient: bool) {
        for (name, member) in members {
            let place = place.child(name);
            match fields.iter().find(|(known, _)| known == name) {
                Some((_, go_type)) => self.visit(*go_type, member, &place, lenient),
                None => {
                    let known = fields.iter().map(|(known, _)| *known).collect();
                    self.fail(member, &place, DecodeErrorKind::Unknown { ignored: lenient, known });
                }
            }
        }
    }
}

/// What a part of `metadata` with that schema has to be, unless `value` is that. It does not look inside `value`.
pub(super) fn unmet_in_metadata(schema: Schema<'_>, value: &Value) -> Option<&'static str> {
    let go_type = match (schema.json_type()?, value) {
        (_, Value::Null) | (JsonType::Array, Value::Array(_)) | (JsonType::Object, Value::Object(_)) => return None,
        (JsonType::Array, _) => GoType::List(&GoType::Any),
        (JsonType::Object, _) => GoType::Map(&GoType::Any),
        (JsonType::Boolean, _) => GoType::Bool,
        (JsonType::Integer | JsonType::Number, _) => GoType::Int64,
        (JsonType::String, _) if schema.format().is_some() => GoType::Time,
        (JsonType::String, _) => GoType::Text,
    };
    unmet(go_type, value)
}

/// What `go_type` expects, unless `value` is that. Lists and objects that fit never get here.
fn unmet(go_type: GoType, value: &Value) -> Option<&'static str> {
    let (fits, expected) = match go_type {
        GoType::Any | GoType::SchemaOr(_) | GoType::Since(..) => return None,
        GoType::Bool => (value.is_boolean(), "true or false"),
        GoType::Text => (value.is_string(), "a string"),
        GoType::Number => (value.is_number(), "a number"),
        GoType::Int32 => (value.as_i64().is_some_and(|number| i32::try_from(number).is_ok()), "a 32-bit integer"),
        GoType::Int64 => (value.is_i64(), "a 64-bit integer"),
        GoType::Time => (value.as_str().is_some_and(is_timestamp), "a time such as 2030-01-02T03:04:05Z"),
        GoType::Bytes => (is_bytes(value), "base64 text"),
        GoType::List(_) => (false, "a list"),
        GoType::Map(_) | GoType::Struct(_) | GoType::Metadata => (false, "an object"),
        GoType::Schema => (false, "a schema object"),
        GoType::SchemaOrBool => (value.is_boolean(), "a schema object, true or false"),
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
