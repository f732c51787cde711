//! CEL's types, where they come from in a schema, and the checker.

mod check;
pub(super) mod decl;
mod hints;
pub(super) mod library;
mod unify;

use std::fmt;
use std::sync::Arc;

pub(super) use check::{Checked, check};
use decl::DeclType;

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Type<'a> {
    Dyn,
    Null,
    Bool,
    Int,
    Uint,
    Double,
    String,
    Bytes,
    Duration,
    Timestamp,
    List(Arc<Type<'a>>),
    Map(Arc<(Type<'a>, Type<'a>)>),
    Optional(Arc<Type<'a>>),
    /// The type of a type, such as that of the name `int`.
    Meta(Arc<Type<'a>>),
    /// An object of the schema. Two are the same type only if they are the same place in it.
    Object(DeclType<'a>),
    /// A type from a library, such as `Quantity`.
    Named(&'static str),
    /// A type that is still to be inferred; in a signature, a type parameter.
    Variable(usize),
}

impl<'a> Type<'a> {
    pub fn list(element: Self) -> Self {
        Self::List(Arc::new(element))
    }

    pub fn map(key: Self, value: Self) -> Self {
        Self::Map(Arc::new((key, value)))
    }

    pub fn optional(value: Self) -> Self {
        Self::Optional(Arc::new(value))
    }

    /// The types inside this one.
    fn parameters(&self) -> impl Iterator<Item = &Self> {
        let (first, second) = match self {
            Self::List(inner) | Self::Optional(inner) | Self::Meta(inner) => (Some(&**inner), None),
            Self::Map(pair) => (Some(&pair.0), Some(&pair.1)),
            _ => (None, None),
        };
        first.into_iter().chain(second)
    }

    /// This type with `change` applied to each of the types directly inside it.
    fn with_parameters(&self, mut change: impl FnMut(&Self) -> Self) -> Self {
        match self {
            Self::List(element) => Self::list(change(element)),
            Self::Optional(value) => Self::optional(change(value)),
            Self::Meta(inner) => Self::Meta(Arc::new(change(inner))),
            Self::Map(pair) => Self::map(change(&pair.0), change(&pair.1)),
            _ => self.clone(),
        }
    }

    /// Whether both are lists, both maps, and so on, whatever is inside them.
    pub fn is_same_kind(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }
}

impl fmt::Display for Type<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::List(element) => write!(f, "list({element})"),
            Self::Map(pair) => write!(f, "map({}, {})", pair.0, pair.1),
            Self::Optional(value) => write!(f, "optional({value})"),
            Self::Meta(_) => f.write_str("type"),
            Self::Object(_) => f.write_str("object"),
            Self::Named(name) => f.write_str(name),
            Self::Variable(_) => f.write_str("dyn"),
            simple => f.write_str(library::SIMPLE_TYPES.iter().find(|(_, t)| t == simple).map_or("", |(name, _)| name)),
        }
    }
}
