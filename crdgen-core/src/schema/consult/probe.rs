//! A document with one question in it, and the `Deserializer` that reads it out and listens for the answer.

use std::cell::RefCell;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::{AssertUnwindSafe, catch_unwind};

use serde::de::value::MapAccessDeserializer;
use serde::de::{self, DeserializeOwned, DeserializeSeed, Expected, Unexpected, Visitor};
use serde_json::Value;

/// A number and a name that no sample has, so that a complaint about one is known to be about the question.
const ODD_NUMBER: f64 = 0.123_456_789;
const ODD_NAME: &str = "\u{1}?";

/// A JSON value whose members have an order.
#[derive(Clone, Debug)]
pub enum Probe {
    Plain(Value),
    List(Vec<Probe>),
    Map(Vec<(Probe, Probe)>),
    Hole(Question),
    /// A name, of which to find out which field or variant it is taken for.
    Identify(String),
}

/// What to find out at a place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    /// What is expected instead of `true`, which no sample has either.
    Type,
    /// What is expected instead of a fraction.
    Fraction,
    /// Which variants are expected instead of an unknown one.
    Name,
    /// Which fields a struct has.
    Fields,
}

/// What serde gave away.
#[derive(Debug, Default)]
pub struct Answer {
    pub expected: Option<String>,
    pub names: Vec<&'static str>,
    /// Equal for two names of one field or variant.
    pub identity: Option<u64>,
}

/// Tries to read one type.
pub type Reader = for<'a> fn(Input<'a>) -> Option<Stop>;

/// The [`Reader`] of `T`.
pub fn reader<T: DeserializeOwned>() -> Reader {
    |input| T::deserialize(input).err()
}

/// What `read` makes of `probe`. A `Deserialize` that panics gives no answer.
pub fn ask(read: Reader, probe: &Probe) -> Answer {
    let heard = RefCell::default();
    match catch_unwind(AssertUnwindSafe(|| read(Input { probe, heard: &heard }))) {
        Ok(Some(Stop(Some(answer)))) => *answer,
        _ => heard.take(),
    }
}

impl Probe {
    /// The object with one member.
    pub fn member(name: &str, value: Probe) -> Self {
        Probe::Map(vec![(Probe::Plain(name.into()), value)])
    }

    /// This object with the `members` that it lacks. They go last, so that the question is reached even if one is wrong,
    /// but a tag is a string, and must come first for serde to read the rest without a buffer.
    pub fn with_members(self, members: &[(String, Probe)]) -> Self {
        let Probe::Map(own) = self else { return self };
        let is_new = |name: &String| !own.iter().any(|(key, _)| matches!(key, Probe::Plain(key) if key == name));
        let is_tag = |value: &Probe| matches!(value, Probe::Plain(Value::String(word)) if word != "a");
        let new = members.iter().filter(|(name, _)| is_new(name));
        let new = new.map(|(name, value)| (Probe::Plain(name.as_str().into()), value.clone()));
        let (first, last): (Vec<_>, Vec<_>) = new.partition(|(_, value)| is_tag(value));
        Probe::Map([first, own, last].concat())
    }
}

impl From<Value> for Probe {
    fn from(value: Value) -> Self {
        match value {
            Value::Array(items) => Probe::List(items.into_iter().map(Probe::from).collect()),
            Value::Object(mut members) => {
                members.sort_keys();
                Probe::Map(members.into_iter().map(|(name, value)| (Probe::Plain(name.into()), value.into())).collect())
            }
            scalar => Probe::Plain(scalar),
        }
    }
}

/// Why reading stopped: with an answer, or for some other reason.
#[derive(Debug)]
pub struct Stop(Option<Box<Answer>>);

impl fmt::Display for Stop {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("the probe was not read")
    }
}

impl std::error::Error for Stop {}

impl de::Error for Stop {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Stop(None)
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let answer = || Box::new(Answer { expected: Some(expected.to_string()), ..Answer::default() });
        Stop([Unexpected::Bool(true), Unexpected::Float(ODD_NUMBER)].contains(&found).then(answer))
    }

    fn unknown_variant(found: &str, expected: &'static [&'static str]) -> Self {
        Stop((found == ODD_NAME).then(|| Box::new(Answer { names: expected.to_vec(), ..Answer::default() })))
    }
}

/// A probe as input.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    probe: &'a Probe,
    heard: &'a RefCell<Answer>,
}

impl<'a> Input<'a> {
    fn at(self, probe: &'a Probe) -> Self {
        Self { probe, ..self }
    }

    /// Reads it with `seed`. serde reads a name into an enum of its own making, whose discriminant is the identity.
    fn read<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Stop> {
        let value = seed.deserialize(self)?;
        if matches!(self.probe, Probe::Identify(_)) {
            let mut hasher = DefaultHasher::new();
            std::mem::discriminant(&value).hash(&mut hasher);
            self.heard.borrow_mut().identity.get_or_insert(hasher.finish());
        }
        Ok(value)
    }
}

/// JSON's keys are strings, which a map with integer keys reads as numbers.
macro_rules! integers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
            match self.probe {
                Probe::Plain(Value::String(key)) => visitor.visit_u64(key.parse().map_err(|_| Stop(None))?),
                _ => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Input<'_> {
    type Error = Stop;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        match self.probe {
            Probe::Map(members) => visitor.visit_map(Members { input: self, members }),
            Probe::List(items) => visitor.visit_seq(Items { input: self, items }),
            Probe::Hole(Question::Type) => visitor.visit_bool(true),
            Probe::Hole(Question::Fraction) => visitor.visit_f64(ODD_NUMBER),
            Probe::Hole(Question::Name) => visitor.visit_str(ODD_NAME),
            Probe::Hole(Question::Fields) => Err(Stop(None)),
            Probe::Identify(text) | Probe::Plain(Value::String(text)) => visitor.visit_str(text),
            Probe::Plain(Value::Bool(flag)) => visitor.visit_bool(*flag),
            Probe::Plain(Value::Number(number)) => visitor.visit_i64(number.as_i64().unwrap_or_default()),
            Probe::Plain(_) => visitor.visit_unit(),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        if matches!(self.probe, Probe::Plain(Value::Null)) { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value, Stop> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &str,
        fields: &'static [&str],
        visitor: V,
    ) -> Result<V::Value, Stop> {
        match self.probe {
            Probe::Map(members) => visitor.visit_map(Members { input: self, members }),
            Probe::Hole(Question::Fields) => {
                Err(Stop(Some(Box::new(Answer { names: fields.to_vec(), ..Answer::default() }))))
            }
            _ => Err(Stop(None)),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value, Stop> {
        let unit = [(self.probe.clone(), Probe::Plain(Value::Null))];
        let members = if let Probe::Map(members) = self.probe { &members[..] } else { &unit };
        visitor.visit_enum(MapAccessDeserializer::new(Members { input: self, members }))
    }

    integers! { deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 }
    integers! { deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 }

    serde::forward_to_deserialize_any! {
        bool i128 u128 f32 f64 char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map identifier
        ignored_any
    }
}

struct Members<'a> {
    input: Input<'a>,
    members: &'a [(Probe, Probe)],
}

impl<'de> de::MapAccess<'de> for Members<'_> {
    type Error = Stop;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Stop> {
        self.members.first().map(|(key, _)| self.input.at(key).read(seed)).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Stop> {
        let (_, value) = self.members.split_off_first().ok_or(Stop(None))?;
        self.input.at(value).read(seed)
    }
}

struct Items<'a> {
    input: Input<'a>,
    items: &'a [Probe],
}

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Stop;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Stop> {
        self.items.split_off_first().map(|item| seed.deserialize(self.input.at(item))).transpose()
    }
}
