//! A tiny document with a question in it, the `Deserializer` that reads it out, and what is heard in return.
//!
//! serde buffers the input of a flattened struct or a tagged enum, and an untagged enum swallows its variants' errors.
//! But every error is made by a function of the error type, which is ours. So those functions do the listening.

use std::cell::RefCell;
use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use serde::de::{self, DeserializeOwned, DeserializeSeed, Expected, Unexpected, Visitor};
use serde_json::Value;

/// What serde's buffer says that an enum expects.
pub const ENUM: &str = "string or map";

/// A name that no field or variant has.
pub const ODD_NAME: &str = "\u{1}?";

/// A JSON value whose members have an order and may repeat, or a question.
#[derive(Clone, Debug)]
pub enum Probe {
    Scalar(Value),
    List(Vec<Probe>),
    Map(Vec<(Probe, Probe)>),
    /// A value that JSON does not have: this many newtypes around a `Some`. A buffer holds it, and every type refuses it.
    Odd(u8),
    /// A name, of which to find out which field or variant it is taken for.
    Identify(String),
}

impl Probe {
    /// Deep enough to be left over when a type's own newtypes have each taken one.
    pub const ODD: Self = Self::Odd(6);

    pub fn text(text: &str) -> Self {
        Self::Scalar(text.into())
    }
}

/// What serde gave away while it read a probe.
#[derive(Clone, Debug, Default)]
pub struct Heard {
    /// What each type that refused the odd value said that it expects. An untagged enum has several.
    pub expected: Vec<String>,
    /// Whether the odd value was refused as it came, with no buffer in between.
    pub is_direct: bool,
    /// The names of the fields of the struct that met the odd value, aliases included.
    pub fields: &'static [&'static str],
    /// The same for the variants of an enum that met the odd value or an unknown name.
    pub variants: &'static [&'static str],
    /// Equal for two names of one field or variant.
    pub identity: Option<u64>,
    /// The field that was given twice.
    pub duplicate: Option<&'static str>,
    pub missing: Vec<&'static str>,
    pub is_read: bool,
}

thread_local! {
    /// Present while this thread asks.
    static HEARD: RefCell<Option<Heard>> = const { RefCell::new(None) };
}

fn note(change: impl FnOnce(&mut Heard)) {
    HEARD.with_borrow_mut(|heard| heard.as_mut().map(change));
}

/// Whether one type reads the input.
pub type Reader = for<'a> fn(Input<'a>) -> bool;

/// The [`Reader`] of `T`.
pub fn reader<T: DeserializeOwned>() -> Reader {
    |input| T::deserialize(input).is_ok()
}

/// What `read` makes of `probe`.
pub fn ask(read: Reader, probe: &Probe) -> Heard {
    silence_panics_while_asking();
    let outer = HEARD.replace(Some(Heard::default()));
    let is_read = panic::catch_unwind(AssertUnwindSafe(|| read(Input(probe)))).unwrap_or(false);
    Heard { is_read, ..HEARD.replace(outer).unwrap_or_default() }
}

/// The author's code is not asked where it may panic, but another crate's code cannot be seen. A panic that aborts
/// keeps its message.
fn silence_panics_while_asking() {
    static HOOK: Once = Once::new();
    if cfg!(panic = "unwind") && !std::thread::panicking() {
        HOOK.call_once(|| {
            let earlier = panic::take_hook();
            panic::set_hook(Box::new(move |info| {
                let is_asking = HEARD.try_with(|heard| heard.try_borrow().is_ok_and(|heard| heard.is_some()));
                if is_asking != Ok(true) {
                    earlier(info);
                }
            }));
        });
    }
}

/// The error that listens.
#[derive(Debug)]
pub struct Stop;

impl fmt::Display for Stop {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("the probe was not read")
    }
}

impl std::error::Error for Stop {}

impl de::Error for Stop {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Stop
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        if matches!(found, Unexpected::NewtypeStruct | Unexpected::Option) {
            let expected = expected.to_string();
            note(|heard| heard.expected.push(expected));
        }
        Stop
    }

    fn unknown_variant(_: &str, variants: &'static [&'static str]) -> Self {
        note(|heard| heard.variants = variants);
        Stop
    }

    fn missing_field(field: &'static str) -> Self {
        note(|heard| heard.missing.push(field));
        Stop
    }

    fn duplicate_field(field: &'static str) -> Self {
        note(|heard| heard.duplicate = Some(field));
        Stop
    }
}

/// A probe as input.
#[derive(Clone, Copy)]
pub struct Input<'a>(&'a Probe);

impl Input<'_> {
    /// Reads it with `seed`. serde reads a name into an enum of its own making, whose discriminant is the identity.
    fn read<'de, S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Stop> {
        let value = seed.deserialize(self)?;
        if let Probe::Identify(_) = self.0 {
            let mut hasher = DefaultHasher::new();
            std::mem::discriminant(&value).hash(&mut hasher);
            note(|heard| heard.identity = heard.identity.or(Some(hasher.finish())));
            return Err(Stop);
        }
        Ok(value)
    }

    fn is_odd(self) -> bool {
        matches!(self.0, Probe::Odd(_))
    }
}

/// JSON's keys are strings, which a map with integer keys reads as numbers.
macro_rules! integers {
    ($($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
            match self.0 {
                Probe::Scalar(Value::String(key)) => visitor.visit_u64(key.parse().map_err(|_| Stop)?),
                _ => self.deserialize_any(visitor),
            }
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Input<'_> {
    type Error = Stop;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        match self.0 {
            Probe::Map(members) => visitor.visit_map(Members { members, value: None }),
            Probe::List(items) => visitor.visit_seq(Items(items)),
            // For a type that looks through every newtype, as `Quantity` does.
            Probe::Odd(0) => visitor.visit_some(Input(&Probe::Scalar(Value::Null))),
            Probe::Odd(depth) => {
                let inner = Probe::Odd(depth - 1);
                visitor.visit_newtype_struct(Input(&inner)).inspect_err(|_| note(|heard| heard.is_direct = true))
            }
            Probe::Identify(text) | Probe::Scalar(Value::String(text)) => visitor.visit_str(text),
            Probe::Scalar(Value::Bool(flag)) => visitor.visit_bool(*flag),
            Probe::Scalar(Value::Number(number)) => match (number.as_u64(), number.as_i64()) {
                (Some(natural), _) => visitor.visit_u64(natural),
                (_, Some(negative)) => visitor.visit_i64(negative),
                _ => visitor.visit_f64(number.as_f64().unwrap_or_default()),
            },
            Probe::Scalar(_) => visitor.visit_unit(),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Stop> {
        if matches!(self.0, Probe::Scalar(Value::Null)) { visitor.visit_none() } else { visitor.visit_some(self) }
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
        if self.is_odd() {
            note(|heard| heard.fields = fields);
        }
        self.deserialize_any(visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        variants: &'static [&str],
        visitor: V,
    ) -> Result<V::Value, Stop> {
        match self.0 {
            Probe::Odd(_) => {
                note(|heard| (heard.variants, heard.is_direct) = (variants, true));
                Err(de::Error::invalid_type(Unexpected::NewtypeStruct, &ENUM))
            }
            Probe::Map(members) => {
                let (name, content) = members.first().ok_or(Stop)?;
                visitor.visit_enum(Variant { name, content })
            }
            name => visitor.visit_enum(Variant { name, content: &Probe::Scalar(Value::Null) }),
        }
    }

    integers! { deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128 }
    integers! { deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128 }

    serde::forward_to_deserialize_any! {
        bool f32 f64 char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map identifier ignored_any
    }
}

struct Members<'a> {
    members: &'a [(Probe, Probe)],
    value: Option<&'a Probe>,
}

impl<'de> de::MapAccess<'de> for Members<'_> {
    type Error = Stop;

    /// A member is used up even if its key is refused, so that a visitor which skips bad entries comes to an end.
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Stop> {
        let Some((key, value)) = self.members.split_off_first() else { return Ok(None) };
        self.value = Some(value);
        Input(key).read(seed).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Stop> {
        Input(self.value.take().ok_or(Stop)?).read(seed)
    }
}

struct Items<'a>(&'a [Probe]);

impl<'de> de::SeqAccess<'de> for Items<'_> {
    type Error = Stop;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>, Stop> {
        self.0.split_off_first().map(|item| seed.deserialize(Input(item))).transpose()
    }
}

struct Variant<'a> {
    name: &'a Probe,
    content: &'a Probe,
}

impl<'de, 'a> de::EnumAccess<'de> for Variant<'a> {
    type Error = Stop;
    type Variant = Input<'a>;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Input<'a>), Stop> {
        Ok((Input(self.name).read(seed)?, Input(self.content)))
    }
}

impl<'de> de::VariantAccess<'de> for Input<'_> {
    type Error = Stop;

    fn unit_variant(self) -> Result<(), Stop> {
        de::Deserialize::deserialize(self)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value, Stop> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value, Stop> {
        de::Deserializer::deserialize_any(self, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: &'static [&str], visitor: V) -> Result<V::Value, Stop> {
        de::Deserializer::deserialize_struct(self, "", fields, visitor)
    }
}
