//! How large the server assumes values to be.

use std::collections::{HashMap, HashSet};

use crate::crd::{AdditionalProperties, JsonType, KubeVersion, limits};
use crate::server::Feature;
use crate::server::cel::types::decl::{Class, DeclType};
use crate::values::CompiledSchema;

/// The largest request, from which the server derives the size of whatever has no bound.
const REQUEST: u64 = limits::REQUEST_BYTES as u64;

/// The least and the most elements, entries or bytes that a value can have.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Size {
    pub min: u64,
    pub max: u64,
}

impl Size {
    pub const UNKNOWN: Self = Self::up_to(u64::MAX);

    pub const fn exactly(size: u64) -> Self {
        Self { min: size, max: size }
    }

    pub const fn up_to(max: u64) -> Self {
        Self { min: 0, max }
    }

    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    pub fn plus(self, other: Self) -> Self {
        Self { min: self.min.saturating_add(other.min), max: self.max.saturating_add(other.max) }
    }

    pub fn times(self, other: Self) -> Self {
        Self { min: self.min.saturating_mul(other.min), max: self.max.saturating_mul(other.max) }
    }
}

/// A keyword that bounds the size of a value.
#[derive(Debug, Clone, Copy)]
pub(in crate::server::cel) enum SizeKeyword {
    Items,
    Properties,
    Length,
}

impl SizeKeyword {
    /// The one that bounds how often the rules inside `schema` run, if that is a list or a map.
    pub fn of_container(schema: &CompiledSchema<'_>) -> Option<Self> {
        match schema.json_type? {
            JsonType::Array => Some(Self::Items),
            JsonType::Object if schema.schema.additional_properties() != AdditionalProperties::Unset => {
                Some(Self::Properties)
            }
            _ => None,
        }
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Items => "maxItems",
            Self::Properties => "maxProperties",
            Self::Length => "maxLength",
        }
    }

    /// Its value in `schema`. The server takes a negative one for 0.
    pub(super) fn declared(self, schema: &CompiledSchema<'_>) -> Option<u64> {
        let bounds = match self {
            Self::Items => schema.item_count,
            Self::Properties => schema.member_count,
            Self::Length => schema.length,
        };
        bounds.max.map(|max| max.try_into().unwrap_or(0))
    }
}

/// Answers questions about sizes in one schema, as it is or as it would be with other bounds.
pub(in crate::server::cel) struct Sizes<'a> {
    pub(super) version: KubeVersion,
    shortest_objects: HashMap<DeclType<'a>, u64>,
    /// Bounds to use in place of larger or missing ones, by the number of their schema.
    pub(super) assumed: HashMap<usize, u64>,
}

impl<'a> Sizes<'a> {
    pub fn new(version: KubeVersion) -> Self {
        Self { version, shortest_objects: HashMap::new(), assumed: HashMap::new() }
    }

    /// The keyword that bounds `decl` in the estimate, if one does.
    pub(super) fn keyword(&self, decl: DeclType) -> Option<SizeKeyword> {
        match decl.class() {
            Class::List(_) => Some(SizeKeyword::Items),
            Class::Map(_) => Some(SizeKeyword::Properties),
            Class::String | Class::Bytes => Some(SizeKeyword::Length),
            Class::IntOrString => Feature::CelIntOrStringBound.is_in(self.version).then_some(SizeKeyword::Length),
            _ => None,
        }
    }

    pub(super) fn bound(&self, schema: &CompiledSchema<'_>, keyword: SizeKeyword) -> Option<u64> {
        keyword.declared(schema).into_iter().chain(self.assumed.get(&schema.id).copied()).min()
    }

    /// The most elements, entries or bytes of a value; 0 for objects, numbers and booleans.
    pub(super) fn largest(&mut self, decl: DeclType<'a>) -> u64 {
        let bound = decl.declared().zip(self.keyword(decl)).and_then(|(schema, keyword)| self.bound(schema, keyword));
        let bound = bound.or(decl.name_bound().filter(|_| Feature::CelNameBound.is_in(self.version)));
        match (decl.class(), bound) {
            // A character takes up to four bytes. The server's product wraps around too.
            (Class::String | Class::IntOrString, Some(characters)) => characters.wrapping_mul(4),
            (_, Some(bound)) => bound,
            (Class::List(element), _) => (REQUEST - 2) / (self.shortest(element) + 1),
            (Class::Map(value), _) => (REQUEST - 2) / (self.shortest(value) + 6),
            (Class::String, _) => {
                let values = decl.declared().into_iter().flat_map(|schema| schema.choices);
                values.map(|value| value.as_str().map_or(0, str::len) as u64).max().unwrap_or(REQUEST - 2)
            }
            (Class::Bytes | Class::IntOrString, _) => REQUEST - 2,
            (Class::Duration | Class::DateTime, _) => 32,
            (Class::Date, _) => 12,
            (Class::Object | Class::Bool | Class::Double | Class::Int, _) => 0,
        }
    }

    /// How many values of `decl` fit in a request.
    pub(super) fn most_in_a_request(&mut self, decl: DeclType<'a>) -> u64 {
        REQUEST / (self.shortest(decl) + 1)
    }

    /// The length of the shortest JSON for a value.
    fn shortest(&mut self, decl: DeclType<'a>) -> u64 {
        match decl.class() {
            Class::IntOrString | Class::Double | Class::Int => 1,
            Class::List(_) | Class::Map(_) | Class::String | Class::Bytes => 2,
            Class::Duration => 3,
            Class::Bool => 4,
            Class::Date => 12,
            Class::DateTime => 21,
            Class::Object => {
                if let Some(known) = self.shortest_objects.get(&decl) {
                    return *known;
                }
                let required = decl.declared().into_iter().flat_map(|schema| &schema.required);
                let mut length = 2;
                for name in required.collect::<HashSet<_>>() {
                    if let Some(field) =
                        decl.property(name).filter(|field| field.declared().is_none_or(|it| it.default.is_none()))
                    {
                        length += name.len() as u64 + self.shortest(field) + 4;
                    }
                }
                self.shortest_objects.insert(decl, length);
                length
            }
        }
    }
}
