//! How large the server assumes values to be.

use std::collections::{HashMap, HashSet};

use serde_json::Value;

use crate::crd::KubeVersion;
use crate::server::Feature;
use crate::server::cel::types::shape::{Class, Shape};

/// The largest request, from which the server derives the size of whatever has no bound.
const REQUEST: u64 = 3 * 1024 * 1024;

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

/// Answers questions about sizes in one schema, as it is or as it would be with other bounds.
pub(in crate::server::cel) struct Sizes<'a> {
    pub(super) version: KubeVersion,
    shortest_objects: HashMap<Shape<'a>, u64>,
    /// Bounds to use in place of larger or missing ones.
    pub(super) assumed: HashMap<*const Value, u64>,
}

impl<'a> Sizes<'a> {
    pub fn new(version: KubeVersion) -> Self {
        Self { version, shortest_objects: HashMap::new(), assumed: HashMap::new() }
    }

    /// The keyword that bounds `shape` in the estimate, if one does.
    pub(super) fn keyword(&self, shape: Shape) -> Option<&'static str> {
        match shape.class() {
            Class::List(_) => Some("maxItems"),
            Class::Map(_) => Some("maxProperties"),
            Class::String | Class::Bytes => Some("maxLength"),
            Class::IntOrString => Feature::CelIntOrStringBound.is_in(self.version).then_some("maxLength"),
            _ => None,
        }
    }

    pub(super) fn bound(&self, schema: &Value, keyword: &str) -> Option<u64> {
        let declared = schema[keyword].as_u64().or_else(|| schema[keyword].as_f64().map(|bound| bound as u64));
        declared.into_iter().chain(self.assumed.get(&std::ptr::from_ref(schema)).copied()).min()
    }

    /// The most elements, entries or bytes of a value; 0 for objects, numbers and booleans.
    pub(super) fn largest(&mut self, shape: Shape<'a>) -> u64 {
        let bound = shape.declared().zip(self.keyword(shape)).and_then(|(schema, keyword)| self.bound(schema, keyword));
        match (shape.class(), bound) {
            // A character takes up to four bytes. The server's product wraps around too.
            (Class::String | Class::IntOrString, Some(characters)) => characters.wrapping_mul(4),
            (_, Some(bound)) => bound,
            (Class::List(element), _) => (REQUEST - 2) / (self.shortest(element) + 1),
            (Class::Map(value), _) => (REQUEST - 2) / (self.shortest(value) + 6),
            (Class::String, _) => {
                let values = shape.keyword("enum").as_array().into_iter().flatten();
                values.map(|value| value.as_str().map_or(0, str::len) as u64).max().unwrap_or(REQUEST - 2)
            }
            (Class::Bytes | Class::IntOrString, _) => REQUEST - 2,
            (Class::Duration | Class::DateTime, _) => 32,
            (Class::Date, _) => 12,
            (Class::Object | Class::Bool | Class::Double | Class::Int, _) => 0,
        }
    }

    /// How many values of `shape` fit in a request.
    pub(super) fn most_in_a_request(&mut self, shape: Shape<'a>) -> u64 {
        REQUEST / (self.shortest(shape) + 1)
    }

    /// The length of the shortest JSON for a value.
    fn shortest(&mut self, shape: Shape<'a>) -> u64 {
        match shape.class() {
            Class::IntOrString | Class::Double | Class::Int => 1,
            Class::List(_) | Class::Map(_) | Class::String | Class::Bytes => 2,
            Class::Duration => 3,
            Class::Bool => 4,
            Class::Date => 12,
            Class::DateTime => 21,
            Class::Object => {
                if let Some(known) = self.shortest_objects.get(&shape) {
                    return *known;
                }
                let required = shape.keyword("required").as_array().into_iter().flatten().filter_map(Value::as_str);
                let mut length = 2;
                for name in required.collect::<HashSet<_>>() {
                    if let Some(field) = shape.property(name).filter(|field| field.keyword("default").is_null()) {
                        length += name.len() as u64 + self.shortest(field) + 4;
                    }
                }
                self.shortest_objects.insert(shape, length);
                length
            }
        }
    }
}
