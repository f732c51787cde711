//! JSON to CEL values, by the schema.

use std::collections::HashMap;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE;
use cel::Value;
use serde_json::Value as Json;

use super::meter::UNIT;
use super::time;
use crate::crd::KubeVersion;
use crate::crd::cel_names::escape;
use crate::server::Feature;
use crate::server::cel::types::shape::{Class, Shape};

/// `None` if `json` is not of that shape. An object is a map from its escaped names, without its null fields.
pub(super) fn convert(json: &Json, shape: Shape, version: KubeVersion) -> Option<Value> {
    Some(match (shape.class(), json) {
        (_, Json::Null) => Value::Null,
        (Class::String | Class::IntOrString, Json::String(text)) => text.as_str().into(),
        (Class::Int | Class::IntOrString, Json::Number(number)) => {
            let whole = || number.as_f64().filter(|float| float.fract() == 0.0 && float.abs() < i64::MAX as f64);
            Value::Int(number.as_i64().or_else(|| whole().map(|float| float as i64))?)
        }
        (Class::Double, Json::Number(number)) => Value::Float(number.as_f64()?),
        (Class::Bool, Json::Bool(flag)) => Value::Bool(*flag),
        // The server checks the format against the standard alphabet, and then decodes with this one.
        (Class::Bytes, Json::String(text)) => Value::Bytes(Arc::new(URL_SAFE.decode(text).ok()?)),
        (Class::Duration, Json::String(text)) => Value::Duration(time::worded_duration(text)?),
        (Class::Date, Json::String(text)) => Value::Timestamp(time::timestamp(&format!("{text}T00:00:00Z"))?),
        (Class::DateTime, Json::String(text)) => Value::Timestamp(time::timestamp(text)?),
        (Class::List(element), Json::Array(items)) => {
            items.iter().map(|item| convert(item, element, version)).collect::<Option<Vec<_>>>()?.into()
        }
        (Class::Map(values), Json::Object(members)) => {
            let entries = members.iter().map(|(key, member)| Some((key.clone(), convert(member, values, version)?)));
            entries.collect::<Option<HashMap<_, _>>>()?.into()
        }
        (Class::Object, Json::Object(members)) => {
            let declared = members.iter().filter_map(|(name, member)| Some((name, member, shape.property(name)?)));
            let fields = declared.filter_map(|(name, member, field)| match member {
                Json::Null if Feature::CelNullFieldEquality.is_in(version) => None,
                // A key that no rule can select, with the one value that is not equal to itself.
                Json::Null => Some((String::new(), Value::Float(f64::NAN))),
                _ => Some((escape(name)?.into_owned(), convert(member, field, version)?)),
            });
            fields.collect::<HashMap<_, _>>().into()
        }
        _ => return None,
    })
}

/// The work of converting `json`.
pub(super) fn weight(json: &Json) -> u64 {
    UNIT + match json {
        Json::String(text) => text.len() as u64,
        Json::Array(items) => items.iter().map(weight).sum(),
        Json::Object(members) => {
            members.iter().map(|(name, member)| 4 * UNIT + name.len() as u64 + weight(member)).sum()
        }
        _ => 0,
    }
}
