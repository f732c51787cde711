//! Statements about a resource.

use std::ops::{BitAnd, BitOr, Not};
use std::rc::Rc;

use crdgen_core::crd::{Child, JsonType, Schema, StringFormat};
use serde_json::Value;

use super::{PlaceId, Values};

/// A set of the kinds of JSON value. Being absent is a kind too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JsonKinds(u8);

impl JsonKinds {
    pub const NONE: Self = Self(0);
    pub const ABSENT: Self = Self(1);
    pub const STRING: Self = Self(2);
    pub const INTEGER: Self = Self(4);
    /// A number that is not whole.
    pub const FRACTION: Self = Self(8);
    pub const BOOLEAN: Self = Self(16);
    pub const OBJECT: Self = Self(32);
    pub const ARRAY: Self = Self(64);
    pub const NULL: Self = Self(128);
    pub const NUMBER: Self = Self(Self::INTEGER.0 | Self::FRACTION.0);
    /// Absent or null: what most checks pass over.
    pub const BLANK: Self = Self(Self::ABSENT.0 | Self::NULL.0);

    pub fn of(value: &Value) -> Self {
        match value {
            Value::Null => Self::NULL,
            Value::Bool(_) => Self::BOOLEAN,
            Value::Number(number) if number.as_f64().is_some_and(|number| number.fract() != 0.0) => Self::FRACTION,
            Value::Number(_) => Self::INTEGER,
            Value::String(_) => Self::STRING,
            Value::Array(_) => Self::ARRAY,
            Value::Object(_) => Self::OBJECT,
        }
    }

    /// The values other than null that have the type of `schema`.
    pub fn typed(schema: Schema<'_>) -> Self {
        match schema.json_type() {
            _ if schema.is_int_or_string() => Self::INTEGER | Self::STRING,
            Some(JsonType::Boolean) => Self::BOOLEAN,
            Some(JsonType::Integer) => Self::INTEGER,
            Some(JsonType::Number) => Self::NUMBER,
            Some(JsonType::String) => Self::STRING,
            Some(JsonType::Array) => Self::ARRAY,
            Some(JsonType::Object) => Self::OBJECT,
            None => !Self::BLANK,
        }
    }

    /// The kind of value that can have `child`.
    pub fn holding(child: Child<'_>) -> Self {
        if child == Child::Item { Self::ARRAY } else { Self::OBJECT }
    }

    pub fn meets(self, other: Self) -> bool {
        self & other != Self::NONE
    }

    /// Each kind in the set, those that make the plainest examples first.
    pub fn each(self) -> impl Iterator<Item = Self> {
        (0..8).map(|bit| Self(1 << bit)).filter(move |kind| kind.meets(self))
    }
}

impl BitOr for JsonKinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for JsonKinds {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Not for JsonKinds {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// Something that is true or false of one value. A test for one kind of value is false of the others.
#[derive(Clone, Debug, PartialEq)]
pub enum Predicate {
    Is(JsonKinds),
    Among(Values),
    /// A value of the kinds `of` whose size is at least `bound`, or above it if `strictly`. A number is its own size.
    Reaches {
        of: JsonKinds,
        bound: f64,
        strictly: bool,
    },
    MultipleOf(f64),
    Matches(Rc<str>),
    Format(StringFormat),
    /// A list whose items all pass the question's quantifier with this number.
    Every(usize),
    /// A whole number that a request writes with a point, as `1.0`.
    HasPoint,
    /// A field that a request leaves out, and that the server fills in.
    LeftOut,
    /// Something that is not understood, and is known only to agree with itself.
    Opaque,
}

impl Predicate {
    /// The kinds of value that it can be true of.
    pub fn kinds(&self) -> JsonKinds {
        match self {
            Predicate::Is(kinds) | Predicate::Reaches { of: kinds, .. } => *kinds,
            Predicate::Among(values) => values.list().iter().map(JsonKinds::of).fold(JsonKinds::NONE, BitOr::bitor),
            Predicate::MultipleOf(_) => JsonKinds::NUMBER,
            Predicate::Matches(_) | Predicate::Format(_) => JsonKinds::STRING,
            Predicate::Every(_) => JsonKinds::ARRAY,
            Predicate::HasPoint => JsonKinds::INTEGER,
            Predicate::LeftOut | Predicate::Opaque => !JsonKinds::NONE,
        }
    }
}

/// A statement. Counting true parts is the only connective: `and`, `or`, `not` and `oneOf` are all cases of it.
#[derive(Clone, Debug, PartialEq)]
pub enum Formula {
    Constant(bool),
    Fact(PlaceId, Predicate),
    /// Between `least` and `most` of the parts are true. No part is constant.
    Count {
        least: usize,
        most: usize,
        parts: Vec<Formula>,
    },
}

impl Formula {
    pub fn is(place: PlaceId, kinds: JsonKinds) -> Self {
        Formula::Fact(place, Predicate::Is(kinds))
    }

    pub fn count(least: usize, most: usize, parts: impl IntoIterator<Item = Formula>) -> Self {
        let (mut open, mut true_parts) = (Vec::new(), 0);
        for part in parts {
            match part {
                Formula::Constant(truth) => true_parts += usize::from(truth),
                part => open.push(part),
            }
        }
        let Some(most) = most.checked_sub(true_parts) else { return Formula::Constant(false) };
        match (least.saturating_sub(true_parts), most.min(open.len())) {
            (least, most) if least > most => Formula::Constant(false),
            (0, most) if most == open.len() => Formula::Constant(true),
            (1, 1) if open.len() == 1 => open.remove(0),
            (least, most) => Formula::Count { least, most, parts: open },
        }
    }

    pub fn all(parts: impl IntoIterator<Item = Formula>) -> Self {
        let parts: Vec<Formula> = parts.into_iter().collect();
        Self::count(parts.len(), usize::MAX, parts)
    }

    pub fn any(parts: impl IntoIterator<Item = Formula>) -> Self {
        Self::count(1, usize::MAX, parts)
    }

    pub fn implies(self, consequence: Formula) -> Self {
        !self | consequence
    }

    /// How many facts it holds.
    pub fn size(&self) -> usize {
        let mut facts = 0;
        self.visit(&mut |_, _| facts += 1);
        facts
    }

    /// Calls `visit` on each fact.
    pub fn visit<'f>(&'f self, visit: &mut impl FnMut(PlaceId, &'f Predicate)) {
        match self {
            Formula::Constant(_) => {}
            Formula::Fact(place, test) => visit(*place, test),
            Formula::Count { parts, .. } => parts.iter().for_each(|part| part.visit(visit)),
        }
    }
}

impl BitAnd for Formula {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self::all([self, other])
    }
}

impl BitOr for Formula {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self::any([self, other])
    }
}

impl Not for Formula {
    type Output = Self;

    fn not(self) -> Self {
        Self::count(0, 0, [self])
    }
}
