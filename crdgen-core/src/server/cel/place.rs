//! What a rule's surroundings mean for it: the type of `self`, and whether there is an old value.

use std::collections::HashMap;

use serde_json::Value;

use super::types::shape::Shape;
use crate::crd::cel_names::escape;
use crate::crd::{Edge, Located, SchemaNode};
use crate::crd::{LIST_TYPE, VALIDATIONS};

#[derive(Clone, Copy)]
pub(super) struct Place<'s, 'a> {
    pub root: &'s SchemaNode<'a>,
    /// The type of `self`, or the schema whose lack of a type leaves it without one.
    pub shape: Result<Shape<'a>, &'s SchemaNode<'a>>,
    /// The outermost list above whose items the server cannot match with their old values.
    pub unkeyed_list: Option<&'s SchemaNode<'a>>,
    /// Whether there are rules here or above. From there down, types come from the parent's type.
    under_rules: bool,
}

/// Works out each place once.
#[derive(Default)]
pub(super) struct Places<'s, 'a>(HashMap<*const Value, Place<'s, 'a>>);

impl<'s, 'a> Places<'s, 'a> {
    pub fn of(&mut self, schema: &'s SchemaNode<'a>) -> Place<'s, 'a> {
        if let Some(known) = self.0.get(&std::ptr::from_ref(schema.value)) {
            return *known;
        }
        let parent = schema.parent().map(|parent| (parent, self.of(parent)));
        let inherited = match parent {
            Some((_, Place { under_rules: true, shape, .. })) => shape.map(|shape| child(shape, schema.edge)),
            _ => Ok(None),
        };
        let place = Place {
            root: parent.map_or(schema, |(_, place)| place.root),
            shape: inherited
                .and_then(|shape| shape.or_else(|| Shape::of(schema.value, parent.is_none())).ok_or(schema)),
            unkeyed_list: parent.and_then(|(parent, place)| {
                let is_unkeyed = schema.edge == Edge::Items && parent.located().text(LIST_TYPE) != Some("map");
                place.unkeyed_list.or(is_unkeyed.then_some(parent))
            }),
            under_rules: has_rules(&schema.located()) || parent.is_some_and(|(_, place)| place.under_rules),
        };
        self.0.insert(schema.value, place);
        place
    }
}

fn child<'a>(parent: Shape<'a>, edge: Edge) -> Option<Shape<'a>> {
    match edge {
        Edge::Property(name) => escape(name).and_then(|_| parent.property(name)),
        _ => parent.element(),
    }
}

pub(super) fn has_rules(schema: &Located) -> bool {
    schema.value[VALIDATIONS].as_array().is_some_and(|rules| !rules.is_empty())
}
