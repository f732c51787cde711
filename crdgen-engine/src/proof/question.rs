//! The places in a resource that one proof speaks of.

use std::collections::HashMap;
use std::iter;

use crdgen_core::crd::{Child, SchemaPath, Slot};

use super::solver::Solver;
use super::{Difference, Formula, JsonKinds, Predicate, Premises, Prover, Route, Sketch, stored_child};

/// How many enclosing schemas a proof draws on. Leaving out the others can only make it fail.
const ANCESTORS: usize = 8;

/// A place, by its number in one [`Question`]. A parent has a lower number than its children.
pub type PlaceId = usize;

/// How a place hangs from its parent.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Link {
    Field(String),
    /// One field that no schema names, standing for all of them.
    Other,
    /// One item. The first stands for all of them; a loop inside a loop needs a second.
    Item(usize),
    /// The same place before an update: CEL's `oldSelf`.
    Before,
    /// Not a place in the resource, but a peg for the statement with this text.
    Unknown(String),
}

impl Link {
    /// The child of the parent's schema that it is, if it is one.
    pub fn child(&self) -> Option<Child<'_>> {
        match self {
            Link::Field(name) => Some(Child::Field(name)),
            Link::Other => Some(Child::Other),
            Link::Item(_) => Some(Child::Item),
            Link::Before | Link::Unknown(_) => None,
        }
    }
}

#[derive(Clone)]
pub(super) struct KnownPlace<'a> {
    pub from: Option<(PlaceId, Link)>,
    /// The schema that resources are known to meet. `None` where it allows nothing.
    pub slot: Option<Slot<'a>>,
    /// The same after the upgrade, if there is one.
    pub new_slot: Option<Slot<'a>>,
    pub difference: Option<&'a Difference<'a>>,
    /// Whether it is settled which of a list's items this place stands for.
    pub is_chosen: bool,
    /// Whether it is inside an `oldSelf`, of which rules guarantee nothing that is worth the cost of using.
    pub is_before: bool,
}

/// One proof's vocabulary. A place comes to exist when a formula first mentions it.
#[derive(Clone)]
pub struct Question<'a, 'p> {
    pub(super) prover: &'p Prover,
    pub(super) route: &'p Route<'a>,
    /// The stop of the route that is the first place. The other stops are the places after it.
    pub(super) first_stop: usize,
    pub(super) places: Vec<KnownPlace<'a>>,
    pub(super) children: HashMap<(PlaceId, Link), PlaceId>,
    /// The item of each [`Predicate::Every`], and what it says of that item.
    pub(super) quantifiers: Vec<(PlaceId, Formula)>,
}

impl<'a, 'p> Question<'a, 'p> {
    pub(super) fn new(prover: &'p Prover, route: &'p Route<'a>) -> Self {
        let first_stop = route.stops.len().saturating_sub(ANCESTORS + 1);
        let first = &route.stops[first_stop];
        let top = KnownPlace {
            from: None,
            slot: first.slot,
            new_slot: first.difference.map_or(first.slot, |difference| difference.new),
            difference: first.difference,
            is_chosen: true,
            is_before: false,
        };
        let mut question =
            Self { prover, route, first_stop, places: vec![top], children: HashMap::new(), quantifiers: Vec::new() };
        for (parent, stop) in route.stops[first_stop + 1..].iter().enumerate() {
            let place = question.child(parent, stop.child);
            question.places[place].is_chosen = true;
        }
        question
    }

    /// The place at the end of the route.
    pub fn subject(&self) -> PlaceId {
        self.route.stops.len() - self.first_stop - 1
    }

    /// A resource that meets the `premises`, and of which `wanted` may be true. `None` if there is certainly none.
    pub fn find(&self, wanted: Formula, premises: Premises) -> Option<Sketch<'a>> {
        if wanted == Formula::Constant(false) {
            return None;
        }
        let mut whole = self.clone();
        let conditions = whole.conditions(wanted, premises);
        let size: usize = conditions.iter().map(Formula::size).sum();

        let (allowance, mut strings) = (self.prover.allowance(), self.prover.strings.borrow_mut());
        let mut solver = Solver::new(whole.places.len(), allowance, &mut strings);
        let is_possible = solver.solve(conditions);
        self.prover.spend(size + allowance - solver.steps_left);
        is_possible.then(|| Sketch::new(&whole, self.places.len(), solver.domains))
    }

    /// The schema that resources are known to meet at `place`.
    pub fn slot(&self, place: PlaceId) -> Option<Slot<'a>> {
        self.places[place].slot
    }

    /// The schema that a rule sees at `place`, which may be a field that only the upgrade declares.
    pub(super) fn declared(&self, place: PlaceId) -> Option<Slot<'a>> {
        self.places[place].slot.or(self.places[place].new_slot)
    }

    pub fn child(&mut self, parent: PlaceId, child: Child<'_>) -> PlaceId {
        let link = match child {
            Child::Field(name) => Link::Field(name.to_owned()),
            Child::Other => Link::Other,
            Child::Item => Link::Item(0),
        };
        self.intern(parent, link)
    }

    /// What `place` held before an update. It is absent when the resource is being created.
    pub fn before(&mut self, place: PlaceId) -> PlaceId {
        self.intern(place, Link::Before)
    }

    /// Mentions two items of `list`, so that a search for an example varies both.
    pub fn two_items(&mut self, list: PlaceId) {
        (0..2).for_each(|index| _ = self.intern(list, Link::Item(index)));
    }

    /// A statement that may be true or false, but is the same wherever it has the same `text`.
    pub(super) fn unknown(&mut self, text: String) -> Formula {
        Formula::Fact(self.intern(0, Link::Unknown(text)), Predicate::Opaque)
    }

    pub(super) fn intern(&mut self, parent: PlaceId, link: Link) -> PlaceId {
        let from = (parent, link);
        if let Some(known) = self.children.get(&from) {
            return *known;
        }
        let up = &self.places[parent];
        let (slot, new_slot, difference) = match from.1.child() {
            Some(child) => (
                up.slot.and_then(|slot| stored_child(slot, child)),
                up.new_slot.and_then(|slot| stored_child(slot, child)),
                up.difference.and_then(|difference| difference.child(child)),
            ),
            None if from.1 == Link::Before => (up.slot, up.new_slot, up.difference),
            None => (None, None, None),
        };
        let is_before = from.1 == Link::Before || up.is_before;
        self.places.push(KnownPlace {
            from: Some(from.clone()),
            slot,
            new_slot,
            difference,
            is_chosen: false,
            is_before,
        });
        self.children.insert(from, self.places.len() - 1);
        self.places.len() - 1
    }

    /// The place that holds `place`. The value before an update is held by none.
    pub fn parent(&self, place: PlaceId) -> Option<PlaceId> {
        let (parent, link) = self.places[place].from.as_ref()?;
        link.child().map(|_| *parent)
    }

    /// Where the schema of `place` is, if that of the subject, which holds it, is at `subject`.
    pub fn schema_path(&self, place: PlaceId, subject: &SchemaPath) -> SchemaPath {
        let Some((parent, link)) = self.places[place].from.as_ref().filter(|_| place != self.subject()) else {
            return subject.clone();
        };
        let above = self.schema_path(*parent, subject);
        let is_map = self.slot(*parent).is_some_and(|slot| slot.schema.values().is_some());
        link.child().map_or(above.clone(), |child| if is_map { Child::Other } else { child }.schema_path(&above))
    }

    /// `place`, and each place that holds it, from the nearest outwards.
    pub(super) fn upwards(&self, place: PlaceId) -> impl Iterator<Item = PlaceId> {
        iter::successors(Some(place), |place| self.parent(*place))
    }

    /// Whether `place` is `ancestor` or lies under it.
    pub fn is_within(&self, place: PlaceId, ancestor: PlaceId) -> bool {
        self.upwards(place).any(|up| up == ancestor)
    }

    /// Whether CEL takes a null at `place` for an absent value, as it does for the fields of a struct.
    pub(super) fn hides_null(&self, place: PlaceId) -> bool {
        let is_struct = |parent: PlaceId| self.declared(parent).is_none_or(|slot| slot.schema.values().is_none());
        matches!(self.places[place].from, Some((parent, Link::Field(_))) if is_struct(parent))
    }

    /// That CEL's `has` is true of the field at `place`.
    pub fn is_set(&self, place: PlaceId) -> Formula {
        !Formula::is(place, if self.hides_null(place) { JsonKinds::BLANK } else { JsonKinds::ABSENT })
    }

    /// Whether every stored object that holds `place` has it.
    pub fn is_sure(&self, place: PlaceId) -> bool {
        let Some((parent, Link::Field(name))) = &self.places[place].from else { return false };
        let is_root = |place: PlaceId| match self.places[place].from {
            Some((now, Link::Before)) => now == 0 && self.first_stop == 0,
            _ => place == 0 && self.first_stop == 0,
        };
        let is_metadata =
            self.slot(*parent).is_some_and(Slot::is_metadata) && self.parent(*parent).is_some_and(is_root);
        if (name == "metadata" && is_root(*parent)) || (name == "name" && is_metadata) {
            return true;
        }
        match self.route.stops.get(self.first_stop + parent) {
            Some(stop) => stop.always_has(name),
            None => self.slot(*parent).is_some_and(|slot| slot.always_has(name)),
        }
    }

    /// States that `list` is a list of whose items `body` is true. `body` speaks of the list's [`Child::Item`].
    pub(super) fn every(&mut self, list: PlaceId, body: Formula) -> Formula {
        let item = self.child(list, Child::Item);
        self.quantify(list, item, Formula::is(item, JsonKinds::ABSENT) | body)
    }

    /// As [`every`](Self::every), where `holds` is already true if there is no `item`.
    pub(super) fn quantify(&mut self, list: PlaceId, item: PlaceId, holds: Formula) -> Formula {
        let quantifier = (item, holds);
        let number = self.quantifiers.iter().position(|known| *known == quantifier).unwrap_or_else(|| {
            self.quantifiers.push(quantifier);
            self.quantifiers.len() - 1
        });
        Formula::Fact(list, Predicate::Every(number))
    }
}
