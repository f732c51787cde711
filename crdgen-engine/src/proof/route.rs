//! The way from the root of a resource down to one of its fields.

use std::cell::OnceCell;
use std::collections::HashSet;

use crdgen_core::crd::{Child, Edge, FieldPath, SchemaNode, Slot};

use super::{Difference, stored_child, sure_fields};
use crate::sample::{keys, texts};

/// The slots from a version's root down to one field.
pub struct Route<'a> {
    pub(super) stops: Vec<Stop<'a>>,
}

pub(super) struct Stop<'a> {
    /// How it hangs from the stop before.
    pub child: Child<'a>,
    /// `None` where the server prunes the value.
    pub slot: Option<Slot<'a>>,
    /// What an upgrade changes at or under it.
    pub difference: Option<&'a Difference<'a>>,
    /// Kept, because each field of a wide object may have a proof of its own.
    sure_fields: OnceCell<HashSet<String>>,
}

impl<'a> Route<'a> {
    /// The route to a whole resource. If it is being upgraded, `difference` says how.
    pub fn new(root: Slot<'a>, difference: Option<&'a Difference<'a>>) -> Self {
        Self { stops: vec![Stop { child: Child::Other, slot: Some(root), difference, sure_fields: OnceCell::new() }] }
    }

    /// The route to the values that `node` describes, which is in no junctor.
    pub fn to(node: &SchemaNode<'a>) -> Self {
        let Some(parent) = node.parent() else { return Self::new(Slot::resource(node.schema), None) };
        let mut route = Self::to(parent);
        route.push(match node.edge {
            Edge::Property(name) => Child::Field(name),
            Edge::Items => Child::Item,
            _ => Child::Other,
        });
        route
    }

    pub fn push(&mut self, child: Child<'a>) {
        let parent = &self.stops[self.stops.len() - 1];
        let slot = parent.slot.and_then(|slot| stored_child(slot, child));
        let difference = parent.difference.and_then(|difference| difference.child(child));
        self.stops.push(Stop { child, slot, difference, sure_fields: OnceCell::new() });
    }

    /// Takes back the last [`push`](Self::push).
    pub fn pop(&mut self) {
        self.stops.pop();
    }

    /// A field that it may lead to: through the first item of each list, and some entry of each map.
    pub fn field(&self) -> FieldPath {
        self.field_at(self.stops.len() - 1)
    }

    pub(super) fn field_at(&self, stop: usize) -> FieldPath {
        let hops = self.stops[..=stop].windows(2);
        hops.fold(FieldPath::root(), |field, hop| example_field(&field, hop[0].slot, hop[1].child))
    }
}

impl Stop<'_> {
    /// Whether every stored object here has the field `name`.
    pub fn always_has(&self, name: &str) -> bool {
        let names = || self.slot.into_iter().flat_map(sure_fields).map(str::to_owned).collect();
        self.sure_fields.get_or_init(names).contains(name)
    }
}

/// Where an example has `child` of the value at `parent`, which is in `slot`.
pub(super) fn example_field(parent: &FieldPath, slot: Option<Slot<'_>>, child: Child<'_>) -> FieldPath {
    match child {
        Child::Field(name) if slot.is_some_and(|slot| slot.schema.values().is_some()) => parent.key(name),
        Child::Field(name) => parent.field(name),
        Child::Item => parent.index(0),
        Child::Other => parent.key(slot.and_then(|map| keys(map.schema).next()).as_deref().unwrap_or(texts::PLAIN)),
    }
}
