//! CEL's values, and how the parts of a resource become them.

use std::collections::BTreeMap;
use std::net::IpAddr;
use std::ops::Deref;
use std::rc::Rc;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE;
use serde_json::Value;

use super::kubernetes::NamedFormat;
use super::network::Cidr;
use super::quantity::Quantity;
use super::semver::Semver;
use super::time::{self, Timestamp};
use super::url::Url;
use super::{Context, Failure, Outcome, error, no_overload};
use crate::crd::cel_names;
use crate::server::cel::types::decl::{Class, DeclType};
use crate::values::kind_of;

#[derive(Clone, Debug)]
pub(in crate::server::cel) enum Val<'v> {
    Null,
    Bool(bool),
    Int(i64),
    Uint(u64),
    Double(f64),
    String(Text<'v>),
    Bytes(Rc<[u8]>),
    /// In nanoseconds.
    Duration(i64),
    Timestamp(Timestamp),
    List(List<'v>),
    Map(Map<'v>),
    Optional(Option<Rc<Val<'v>>>),
    Type(&'v str),
    Quantity(Rc<Quantity>),
    Url(Rc<Url>),
    Ip(IpAddr),
    Cidr(Cidr),
    Semver(Rc<Semver>),
    Format(&'static NamedFormat),
    /// A field whose schema has no type. It can only be compared.
    Untyped(&'v Value),
    /// An item of a list that is an error once it is read.
    Unreadable,
}

#[derive(Clone, Debug)]
pub(in crate::server::cel) enum Text<'v> {
    Borrowed(&'v str),
    Shared(Rc<str>),
}

#[derive(Clone, Debug)]
pub(in crate::server::cel) enum List<'v> {
    /// A list in the resource, with its own type.
    Stored(&'v Vec<Value>, DeclType<'v>),
    /// One that the rule made. If it began as a set or a keyed list of the resource, it still compares like one.
    Built(Rc<Vec<Val<'v>>>, Option<DeclType<'v>>),
}

#[derive(Clone, Debug)]
pub(in crate::server::cel) enum Map<'v> {
    /// An object or a map in the resource.
    Stored(&'v serde_json::Map<String, Value>, DeclType<'v>),
    Built(Rc<Entries<'v>>),
}

/// Each key as it was written, with its value.
pub(super) type Entries<'v> = BTreeMap<Key, (Val<'v>, Val<'v>)>;

/// What tells scalars apart in a map or a set. Numbers of any type are equal if their values are.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::server::cel) enum Key {
    Null,
    Bool(bool),
    Whole(i128),
    Fraction(u64),
    String(Box<str>),
    Bytes(Rc<[u8]>),
    Duration(i64),
    Timestamp(Timestamp),
}

impl<'v> Val<'v> {
    /// The value of a part of a resource.
    pub fn stored(json: &'v Value, decl: DeclType<'v>) -> Outcome<'v> {
        let converted = match (decl.try_class(), json) {
            (_, Value::Null) => decl.is_nullable().then_some(Self::Null),
            (None, _) => Some(Self::Untyped(json)),
            (Some(Class::String | Class::IntOrString), Value::String(text)) => Some(text.as_str().into()),
            (Some(Class::Int | Class::IntOrString), Value::Number(number)) => number.as_i64().map(Self::Int),
            (Some(Class::Double), Value::Number(number)) => number.as_f64().map(Self::Double),
            (Some(Class::Bool), Value::Bool(flag)) => Some(Self::Bool(*flag)),
            (Some(Class::List(_)), Value::Array(items)) => Some(Self::List(List::Stored(items, decl))),
            (Some(Class::Map(_) | Class::Object), Value::Object(members)) => {
                Some(Self::Map(Map::Stored(members, decl)))
            }
            // The server checks the format against the standard alphabet, and then decodes with this one.
            (Some(Class::Bytes), Value::String(text)) => {
                URL_SAFE.decode(text).ok().map(|bytes| Self::Bytes(bytes.into()))
            }
            (Some(Class::Duration), Value::String(text)) => time::worded_duration(text).map(Self::Duration),
            (Some(Class::Date), Value::String(text)) => {
                time::timestamp(&format!("{text}T00:00:00Z")).map(Self::Timestamp)
            }
            (Some(Class::DateTime), Value::String(text)) => time::date_time(text).map(Self::Timestamp),
            _ => None,
        };
        converted
            .ok_or_else(|| error(format!("a value of type {} cannot be read as its type and format", kind_of(json))))
    }

    /// Like [`stored`](Self::stored), and counts the work of parsing a string that has a format.
    fn read(json: &'v Value, decl: DeclType<'v>, context: &mut Context) -> Outcome<'v> {
        let value = Self::stored(json, decl);
        if let Value::String(text) = json
            && !matches!(value, Ok(Self::String(_)))
        {
            context.allocate(text.len())?;
        }
        value
    }

    pub fn optional(value: Option<Self>) -> Self {
        Self::Optional(value.map(Rc::new))
    }

    pub(super) fn list(items: Vec<Self>) -> Self {
        Self::List(List::Built(Rc::new(items), None))
    }

    pub(super) fn type_name(&self) -> &'static str {
        match self {
            Self::Null => "null_type",
            Self::Bool(_) => "bool",
            Self::Int(_) => "int",
            Self::Uint(_) => "uint",
            Self::Double(_) => "double",
            Self::String(_) => "string",
            Self::Bytes(_) => "bytes",
            Self::Duration(_) => "google.protobuf.Duration",
            Self::Timestamp(_) => "google.protobuf.Timestamp",
            Self::List(_) => "list",
            Self::Map(_) => "map",
            Self::Optional(_) => "optional_type",
            Self::Type(_) => "type",
            Self::Quantity(_) => "kubernetes.Quantity",
            Self::Url(_) => "kubernetes.URL",
            Self::Ip(_) => "net.IP",
            Self::Cidr(_) => "net.CIDR",
            Self::Semver(_) => "kubernetes.Semver",
            Self::Format(_) => "kubernetes.NamedFormat",
            Self::Untyped(_) | Self::Unreadable => "unknown",
        }
    }

    /// The size that the server's costs go by: characters, bytes, items or entries, and else 1.
    pub(super) fn size(&self) -> u64 {
        match self {
            Self::String(text) => text.chars().count() as u64,
            Self::Bytes(bytes) => bytes.len() as u64,
            Self::List(list) => list.len() as u64,
            Self::Map(map) => map.len() as u64,
            Self::Optional(Some(value)) => value.size(),
            Self::Ip(address) => {
                if address.is_ipv4() {
                    4
                } else {
                    16
                }
            }
            Self::Cidr(cidr) => u64::from(cidr.length.div_ceil(8)),
            _ => 1,
        }
    }

    /// The bytes of a string or of bytes.
    pub(super) fn byte_length(&self) -> usize {
        match self {
            Self::String(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            Self::Optional(Some(value)) => value.byte_length(),
            _ => 0,
        }
    }

    /// `None` for a value that cannot be a key.
    pub(super) fn key(&self) -> Option<Key> {
        Some(match self {
            Self::Null => Key::Null,
            Self::Bool(flag) => Key::Bool(*flag),
            Self::Int(number) => Key::Whole((*number).into()),
            Self::Uint(number) => Key::Whole((*number).into()),
            Self::Double(number) if number.fract() == 0.0 && number.abs() < 1e20 => Key::Whole(*number as i128),
            Self::Double(number) => Key::Fraction(number.to_bits()),
            Self::String(text) => Key::String((&**text).into()),
            Self::Bytes(bytes) => Key::Bytes(bytes.clone()),
            Self::Duration(nanos) => Key::Duration(*nanos),
            Self::Timestamp(time) => Key::Timestamp(*time),
            _ => return None,
        })
    }
}

impl<'v> List<'v> {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Stored(items, _) => items.len(),
            Self::Built(items, _) => items.len(),
        }
    }

    /// Its type in the schema, if it has one.
    pub(super) fn decl(&self) -> Option<DeclType<'v>> {
        match self {
            Self::Stored(_, decl) => Some(*decl),
            Self::Built(_, decl) => *decl,
        }
    }

    pub(super) fn get(&self, index: usize, context: &mut Context) -> Outcome<'v> {
        context.work(super::STEP)?;
        let item = match self {
            Self::Stored(items, decl) => {
                items.get(index).zip(decl.element()).map(|(item, decl)| Val::read(item, decl, context))
            }
            Self::Built(items, _) => items.get(index).map(|item| match item {
                Val::Unreadable => Err(error("an item with a `format` cannot be read after `+` has appended it")),
                item => Ok(item.clone()),
            }),
        };
        item.unwrap_or_else(|| Err(error(format!("index out of bounds: {index}"))))
    }

    /// Every item.
    pub(super) fn to_vec(&self, context: &mut Context) -> Result<Vec<Val<'v>>, Failure> {
        context.allocate_values(self.len())?;
        (0..self.len()).map(|index| self.get(index, context)).collect()
    }

    /// Every item, for a new list. One that an earlier `+` made unreadable is no error yet.
    pub(super) fn copy(&self, context: &mut Context) -> Result<Vec<Val<'v>>, Failure> {
        match self {
            Self::Stored(..) => self.to_vec(context),
            Self::Built(items, _) => context.allocate_values(items.len()).map(|()| items.to_vec()),
        }
    }
}

impl<'v> Map<'v> {
    pub(super) fn len(&self) -> usize {
        match self {
            Self::Stored(members, _) => members.len(),
            Self::Built(entries) => entries.len(),
        }
    }

    /// The value under a name that a rule spells `field`. In an object, that is the one under `property`.
    pub(super) fn select(
        &self,
        field: &str,
        property: &str,
        context: &mut Context,
    ) -> Result<Option<Val<'v>>, Failure> {
        match self {
            Self::Stored(members, decl) => {
                let is_object = !matches!(decl.class(), Class::Map(_));
                let name = if is_object { property } else { field };
                // A null field counts as absent, but a null in a map does not.
                let member = members.get(name).filter(|member| !(is_object && member.is_null()));
                member.and_then(|member| Some(Val::read(member, decl.member(name)?, context))).transpose()
            }
            Self::Built(entries) => Ok(entries.get(&Key::String(field.into())).map(|(_, value)| value.clone())),
        }
    }

    pub(super) fn find(&self, key: &Val<'v>, context: &mut Context) -> Result<Option<Val<'v>>, Failure> {
        context.read(key.byte_length())?;
        match (self, key) {
            (_, Val::String(field)) => {
                let property = cel_names::unescape(field);
                self.select(field, property.as_deref().unwrap_or(field), context)
            }
            (Self::Stored(..), _) => Err(no_overload("[]", &[&Val::Map(self.clone()), key])),
            (Self::Built(entries), _) => {
                Ok(key.key().and_then(|key| entries.get(&key)).map(|(_, value)| value.clone()))
            }
        }
    }

    pub(super) fn keys(&self, context: &mut Context) -> Result<Vec<Val<'v>>, Failure> {
        context.allocate_values(self.len())?;
        Ok(match self {
            Self::Stored(members, decl) if matches!(decl.class(), Class::Map(_)) => {
                members.keys().map(|key| key.as_str().into()).collect()
            }
            Self::Stored(members, decl) => {
                let declared = members.keys().filter(|name| decl.member(name).is_some());
                declared.map(|name| cel_names::escape(name).unwrap_or(name.into()).into_owned().into()).collect()
            }
            Self::Built(entries) => entries.values().map(|(key, _)| key.clone()).collect(),
        })
    }

    /// The value under one of its [`keys`](Self::keys).
    pub(super) fn get(&self, key: &Val<'v>, context: &mut Context) -> Outcome<'v> {
        self.find(key, context)?.ok_or_else(|| no_such_key(key))
    }
}

pub(super) fn no_such_key(key: &Val<'_>) -> Failure {
    let spelled = super::convert::to_string(key).unwrap_or_else(|| key.type_name().to_owned());
    Failure::NoSuchKey(spelled[..spelled.floor_char_boundary(200)].into())
}

impl Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        match self {
            Self::Borrowed(text) => text,
            Self::Shared(text) => text,
        }
    }
}

impl<'v> From<&'v str> for Val<'v> {
    fn from(text: &'v str) -> Self {
        Self::String(Text::Borrowed(text))
    }
}

impl From<String> for Val<'_> {
    fn from(text: String) -> Self {
        Self::String(Text::Shared(text.into()))
    }
}

impl From<bool> for Val<'_> {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<i64> for Val<'_> {
    fn from(number: i64) -> Self {
        Self::Int(number)
    }
}
