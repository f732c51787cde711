//! The functions that the crate lacks, or reads differently from the server.

use std::cmp::Ordering;
use std::sync::Arc;

use cel::objects::{Opaque, OptionalValue};
use cel::{ExecutionError, Value};

use super::quantity::Quantity;
use super::semver::Semver;
use super::url::Url;
use super::{ENV, UNSUPPORTED, error, optional, text, time};
use crate::crd::KubeVersion;
use crate::server::{Format, NameSyntax, regex};

/// A result, or `None` if the function is not defined here for those arguments.
type Maybe = Result<Option<Value>, ExecutionError>;

/// Whether it is worth converting the arguments for [`call`].
pub(super) fn may_define(name: &str) -> bool {
    matches!(name, "matches" | "format" | "indexOf" | "lastIndexOf" | "lists.range")
        || matches!(name, "duration" | "timestamp" | "int" | "bool" | "string")
        || ENV.function(name).is_none()
}

pub(super) fn call(name: &str, args: &[Value], version: KubeVersion) -> Maybe {
    Ok(Some(match (name, args) {
        (_, [Value::String(text), rest @ ..]) => return on_text(name, text, rest, version),
        (_, [Value::Opaque(receiver), rest @ ..]) => return on_library_value(name, &**receiver, rest),
        (_, []) if let Some(format) = name.strip_prefix("format.").and_then(NamedFormat::named) => opaque(format),
        ("int", [Value::Duration(duration)]) => Value::Int(duration.num_nanoseconds().ok_or(UNSUPPORTED)?),
        ("string", [Value::Timestamp(time)]) => time::spell(time).into(),
        ("string", [Value::Float(number)]) => text::double(*number).into(),
        ("lists.range", [Value::Int(count)]) => (0..*count).collect::<Vec<_>>().into(),
        ("first", [Value::List(list)]) => optional(list.first().cloned()),
        ("last", [Value::List(list)]) => optional(list.last().cloned()),
        ("optional.unwrap" | "unwrapOpt", [Value::List(list)]) => {
            let present = list.iter().filter_map(|element| downcast::<OptionalValue>(element)?.value().cloned());
            present.collect::<Vec<_>>().into()
        }
        _ => return Ok(None),
    }))
}

fn on_text(name: &str, text: &str, rest: &[Value], version: KubeVersion) -> Maybe {
    let invalid = |what: &str| error(format!("{:?} is not {what}", &text[..text.floor_char_boundary(60)]));
    let semver = || Semver::parse(text, rest == [Value::Bool(true)]);
    Ok(Some(match (name, rest) {
        ("matches" | "find" | "findAll", [Value::String(pattern), limit @ ..]) => search(name, text, pattern, limit)?,
        ("format", [Value::List(arguments)]) => text::format(text, arguments)?.into(),
        ("indexOf" | "lastIndexOf", [Value::String(sought), from @ ..]) => {
            let from = match from {
                [] => None,
                [Value::Int(from)] => Some(*from),
                _ => return Ok(None),
            };
            text::index_of(text, sought, from, name == "lastIndexOf", version)?.into()
        }
        ("bool", []) if matches!(text, "T" | "F") => (text == "T").into(),
        ("duration", []) => Value::Duration(time::duration(text).ok_or_else(|| invalid("a duration"))?),
        ("timestamp", []) => Value::Timestamp(time::timestamp(text).ok_or_else(|| invalid("an RFC 3339 time"))?),
        ("isURL", []) => crate::server::Url::parse_request(text).is_some().into(),
        ("url", []) => opaque(Url::parse(text).ok_or_else(|| invalid("an absolute URL"))?),
        ("isQuantity", []) => Quantity::parse(text).is_some().into(),
        ("quantity", []) => opaque(Quantity::parse(text).ok_or_else(|| invalid("a quantity"))?.ok_or(UNSUPPORTED)?),
        ("isSemver", _) => semver().is_some().into(),
        ("semver", _) => opaque(semver().ok_or_else(|| invalid("a semantic version"))?),
        ("format.named", []) => optional(NamedFormat::named(text).map(opaque)),
        _ => return Ok(None),
    }))
}

fn search(name: &str, text: &str, pattern: &str, limit: &[Value]) -> Result<Value, ExecutionError> {
    let compiled =
        regex::compile_for(pattern, text).ok_or_else(|| match regex::check(pattern, Default::default()) {
            Ok(()) => UNSUPPORTED,
            Err(fault) => error(format!("invalid regular expression: {fault}")),
        })?;
    Ok(match (name, limit) {
        ("matches", _) => compiled.is_match(text).into(),
        ("find", _) => compiled.find(text).map_or("", |found| found.as_str()).into(),
        _ => {
            let limit = if let [Value::Int(limit)] = limit { usize::try_from(*limit).ok() } else { None };
            let found = compiled.find_iter(text).take(limit.unwrap_or(usize::MAX));
            found.map(|found| found.as_str()).collect::<Vec<_>>().into()
        }
    })
}

fn on_library_value(name: &str, receiver: &dyn Opaque, rest: &[Value]) -> Maybe {
    if let Some(quantity) = receiver.downcast_ref::<Quantity>() {
        return on_quantity(name, *quantity, rest);
    }
    Ok(if let Some(url) = receiver.downcast_ref::<Url>() {
        url.part(name)
    } else if let Some(version) = receiver.downcast_ref::<Semver>() {
        match rest {
            [other] => downcast::<Semver>(other).and_then(|other| comparison(name, version.cmp(other))),
            _ => version.part(name).map(|part| Value::Int(part.cast_signed())),
        }
    } else if let (Some(format), "validate", [Value::String(text)]) =
        (receiver.downcast_ref::<NamedFormat>(), name, rest)
    {
        Some(optional((!format.admits(text)).then(|| vec![format!("must be a valid {}", format.0)].into())))
    } else {
        None
    })
}

fn on_quantity(name: &str, quantity: Quantity, rest: &[Value]) -> Maybe {
    let other = match rest {
        [Value::Int(number)] => Some(Quantity::from(*number)),
        [other] => downcast::<Quantity>(other).copied(),
        _ => None,
    };
    Ok(Some(match (name, other) {
        ("sign", _) => Value::Int(quantity.compare(&0.into()) as i64),
        ("isInteger", _) => quantity.as_integer().is_some().into(),
        ("asInteger", _) => Value::Int(quantity.as_integer().ok_or_else(|| error("the quantity is not an integer"))?),
        ("asApproximateFloat", _) => Value::Float(quantity.as_float()),
        ("add", Some(other)) => opaque(quantity.plus(other).ok_or(UNSUPPORTED)?),
        ("sub", Some(other)) => opaque(quantity.plus(other.negated()).ok_or(UNSUPPORTED)?),
        _ => return Ok(other.and_then(|other| comparison(name, quantity.compare(&other)))),
    }))
}

fn comparison(name: &str, order: Ordering) -> Option<Value> {
    match name {
        "isLessThan" => Some(order.is_lt().into()),
        "isGreaterThan" => Some(order.is_gt().into()),
        "compareTo" => Some(Value::Int(order as i64)),
        _ => None,
    }
}

fn opaque(value: impl Opaque) -> Value {
    Value::Opaque(Arc::new(value))
}

fn downcast<T: Opaque>(value: &Value) -> Option<&T> {
    if let Value::Opaque(opaque) = value { opaque.downcast_ref() } else { None }
}

/// One of the formats under `format.`, by its name.
#[derive(Debug, PartialEq, Eq)]
struct NamedFormat(String);

impl NamedFormat {
    fn named(name: &str) -> Option<Self> {
        let is_known = Self::syntax(name).is_some() || matches!(name, "uri" | "uuid" | "byte" | "date" | "datetime");
        is_known.then(|| Self(name.to_owned()))
    }

    fn syntax(name: &str) -> Option<NameSyntax> {
        match name {
            "dns1123Label" | "dns1123LabelPrefix" => Some(NameSyntax::Label),
            "dns1123Subdomain" | "dns1123SubdomainPrefix" => Some(NameSyntax::Subdomain),
            "dns1035Label" | "dns1035LabelPrefix" => Some(NameSyntax::LetterLabel),
            "qualifiedName" => Some(NameSyntax::QualifiedName),
            "labelValue" => Some(NameSyntax::LabelValue),
            _ => None,
        }
    }

    fn admits(&self, text: &str) -> bool {
        match Self::syntax(&self.0) {
            // A prefix may end in a dash. The server masks it together with the character before it.
            Some(syntax) if self.0.ends_with("Prefix") && text.len() > 1 && text.ends_with('-') => {
                text.get(..text.len() - 2).is_some_and(|start| syntax.admits(&format!("{start}a")))
            }
            Some(syntax) => syntax.admits(text),
            None => Format::named(&self.0).is_some_and(|format| format.admits(text)),
        }
    }
}

impl Opaque for NamedFormat {
    fn runtime_type_name(&self) -> &str {
        "kubernetes.NamedFormat"
    }
}
