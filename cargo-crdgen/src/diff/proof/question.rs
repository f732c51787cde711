//! The places that one proof speaks of, and what the old schema guarantees about them.

use std::collections::HashMap;

use crdgen_core::crd::{Child, Slot};

use super::domain::{Domain, Specimen};
use super::{Formula, JsonKinds, Predicate, Prover, Route, stored_child, sure_fields, takes_null};
use crate::diff::wording::{and_list, show};

/// The most places that an example names.
const EXAMPLE_PLACES: usize = 4;

pub type PlaceId = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Link {
    Field(String),
    /// One field that no schema names, standing for all of them.
    Other,
    /// One item, standing for all of them.
    Item,
    /// The same place before an update: CEL's `oldSelf`.
    Before,
    /// Not a place in the resource, but a peg for the statement with this text.
    Unknown(String),
}

struct KnownPlace<'a> {
    from: Option<(PlaceId, Link)>,
    /// The old schema here. `None` where it allows nothing.
    slot: Option<Slot<'a>>,
    /// Whether it is settled which of a list's items this place stands for.
    is_chosen: bool,
    /// Whether it is inside an `oldSelf`, of which rules guarantee nothing that is worth the cost of using.
    is_before: bool,
}

/// One proof's vocabulary. A place comes to exist when a formula first mentions it.
pub struct Question<'a, 'p> {
    pub(super) prover: &'p Prover,
    places: Vec<KnownPlace<'a>>,
    children: HashMap<(PlaceId, Link), PlaceId>,
    /// The item of each [`Predicate::Every`], and what it says of that item.
    quantifiers: Vec<(PlaceId, Formula)>,
    known: Vec<Formula>,
}

impl<'a, 'p> Question<'a, 'p> {
    /// A question about the place at the end of `route`, and that place.
    pub(super) fn new(prover: &'p Prover, route: &Route<'a>) -> (Self, PlaceId) {
        let mut question =
            Self { prover, places: Vec::new(), children: HashMap::new(), quantifiers: Vec::new(), known: Vec::new() };
        question.places.push(KnownPlace { from: None, slot: route[0].1, is_chosen: true, is_before: false });
        let mut place = 0;
        for &(child, _) in &route[1..] {
            question.known.push(Formula::is(place, JsonKinds::holding(child)));
            place = question.child(place, child);
            question.places[place].is_chosen = true;
        }
        (question, place)
    }

    pub(super) fn place_count(&self) -> usize {
        self.places.len()
    }

    pub(super) fn slot(&self, place: PlaceId) -> Option<Slot<'a>> {
        self.places[place].slot
    }

    pub fn child(&mut self, parent: PlaceId, child: Child<'_>) -> PlaceId {
        let link = match child {
            Child::Field(name) => Link::Field(name.to_owned()),
            Child::Other => Link::Other,
            Child::Item => Link::Item,
        };
        self.intern(parent, link, self.slot(parent).and_then(|slot| stored_child(slot, child)))
    }

    /// What `place` held before an update. It is absent when the resource is being created.
    pub(super) fn before(&mut self, place: PlaceId) -> PlaceId {
        self.intern(place, Link::Before, self.slot(place))
    }

    /// A statement that may be true or false, but is the same wherever it has the same `text`.
    pub(super) fn unknown(&mut self, text: String) -> Formula {
        Formula::Fact(self.intern(0, Link::Unknown(text), None), Predicate::Opaque)
    }

    /// Whether CEL takes a null at `place` for an absent value, as it does for the fields of a struct.
    pub(super) fn hides_null(&self, place: PlaceId) -> bool {
        let is_struct = |parent: PlaceId| self.slot(parent).is_none_or(|slot| slot.schema.values().is_none());
        matches!(self.places[place].from, Some((parent, Link::Field(_))) if is_struct(parent))
    }

    fn intern(&mut self, parent: PlaceId, link: Link, slot: Option<Slot<'a>>) -> PlaceId {
        *self.children.entry((parent, link.clone())).or_insert_with(|| {
            let is_before = link == Link::Before || self.places[parent].is_before;
            self.places.push(KnownPlace { from: Some((parent, link)), slot, is_chosen: false, is_before });
            self.places.len() - 1
        })
    }

    /// Whether `place` is `ancestor` or lies under it.
    pub(super) fn is_within(&self, place: PlaceId, ancestor: PlaceId) -> bool {
        std::iter::successors(Some(place), |&place| Some(self.places[place].from.as_ref()?.0)).any(|up| up == ancestor)
    }

    /// States that `list` is a list of whose items `body` is true. `body` speaks of the list's [`Child::Item`] child.
    pub(super) fn every(&mut self, list: PlaceId, body: Formula) -> Formula {
        let item = self.child(list, Child::Item);
        let quantifier = (item, Formula::is(item, JsonKinds::ABSENT) | body);
        let number = self.quantifiers.iter().position(|known| *known == quantifier).unwrap_or_else(|| {
            self.quantifiers.push(quantifier);
            self.quantifiers.len() - 1
        });
        Formula::Fact(list, Predicate::Every(number))
    }

    /// Ties the claims about lists in `formula` to their items, as far as it may have to hold or to fail.
    ///
    /// One item stands for all. That is exact for what is true of every item, but only one claim that fails can have that
    /// item as its culprit. The first that may have to fail does.
    fn tie_items(&mut self, formula: &Formula, may_hold: bool, may_fail: bool, ties: &mut Vec<Formula>) {
        match formula {
            Formula::Fact(list, Predicate::Every(number)) => {
                let (item, holds) = self.quantifiers[*number].clone();
                let is_culprit = may_fail && !std::mem::replace(&mut self.places[item].is_chosen, true);
                ties.extend(may_hold.then(|| formula.clone().implies(holds.clone())));
                ties.extend(
                    is_culprit.then(|| (Formula::is(*list, JsonKinds::ARRAY) & holds.clone()).implies(formula.clone())),
                );
                self.tie_items(&holds, may_hold, is_culprit, ties);
            }
            Formula::Count { least, most, parts } => {
                let (along, against) = (*least > 0, *most < parts.len());
                let (hold, fail) =
                    ((along && may_hold) || (against && may_fail), (along && may_fail) || (against && may_hold));
                parts.iter().for_each(|part| self.tie_items(part, hold, fail, ties));
            }
            _ => {}
        }
    }

    /// `question`, and all that is known of the places that it mentions, and of those that this mentions in turn.
    pub(super) fn conditions(&mut self, question: Formula) -> Vec<Formula> {
        self.known.insert(0, question);
        let mut described = 0;
        let mut counted: Vec<(PlaceId, Predicate)> = Vec::new();
        while described < self.places.len() {
            let guarantee = self.guarantee(described);
            self.known.push(guarantee);
            described += 1;
        }
        let mut known = std::mem::take(&mut self.known);
        let mut ties = Vec::new();
        if !self.quantifiers.is_empty() {
            known.iter().for_each(|formula| self.tie_items(formula, true, false, &mut ties));
        }
        known.append(&mut ties);
        for formula in &known {
            formula.visit(&mut |place, test| {
                if matches!(test, Predicate::Reaches { of: JsonKinds::OBJECT, .. })
                    && !counted.contains(&(place, test.clone()))
                {
                    counted.push((place, test.clone()));
                }
            });
        }
        let counts: Vec<Formula> = counted.into_iter().map(|(place, test)| self.field_count(place, test)).collect();
        [known, counts].concat()
    }

    /// What the old schema guarantees of the value at `place`, and of its parent if it is there. Its children speak for
    /// themselves once they are mentioned.
    fn guarantee(&mut self, place: PlaceId) -> Formula {
        let absent = Formula::is(place, JsonKinds::ABSENT);
        let Some(slot) = self.slot(place) else { return absent };
        let (link, child) = match &self.places[place].from {
            None | Some((_, Link::Before)) => (Formula::Constant(true), Child::Item),
            Some((parent, Link::Item)) => {
                let has_items = Predicate::Reaches { of: JsonKinds::ARRAY, bound: 1.0, strictly: false };
                (absent.clone() | Formula::Fact(*parent, has_items), Child::Item)
            }
            Some((parent, link)) => {
                let in_object = Formula::is(*parent, JsonKinds::OBJECT);
                let is_sure =
                    matches!(link, Link::Field(name) if self.slot(*parent).is_some_and(|up| up.always_has(name)));
                let link = if is_sure {
                    Formula::count(1, 1, [absent.clone(), in_object])
                } else {
                    absent.clone() | in_object
                };
                (link, Child::Other)
            }
        };
        let blank =
            if slot.keeps_null(child) && takes_null(slot.schema) { JsonKinds::BLANK } else { JsonKinds::ABSENT };
        let mut checks =
            vec![Formula::is(place, JsonKinds::typed(slot.schema)), self.plain_keywords(place, slot.schema)];
        // A union or a rule can be large, and every proof near it would have to put it again.
        if !self.prover.is_spent() {
            checks.push(self.junctors(place, slot.schema));
        }
        if !self.prover.is_spent() && !self.places[place].is_before {
            checks.extend(slot.schema.rules().map(|rule| self.rule(place, rule, false)));
        }
        link & (Formula::is(place, blank) | Formula::all(checks))
    }

    /// Ties a test of an object's size to which of its fields are there.
    fn field_count(&self, object: PlaceId, test: Predicate) -> Formula {
        let Predicate::Reaches { bound, strictly, .. } = test else { return Formula::Constant(true) };
        let least = (bound as usize).saturating_add(usize::from(strictly));
        let is_field = |place: &PlaceId| matches!(self.places[*place].from, Some((up, Link::Field(_))) if up == object);
        let fields: Vec<PlaceId> = (0..self.place_count()).filter(is_field).collect();
        let is_unmentioned = |name: &&str| !self.children.contains_key(&(object, Link::Field((*name).to_owned())));
        let sure = |slot: Slot<'_>| sure_fields(slot).into_iter().filter(is_unmentioned).count();
        let at_least = |least| {
            Formula::count(least, usize::MAX, fields.iter().map(|&field| !Formula::is(field, JsonKinds::ABSENT)))
        };
        let reaches = Formula::Fact(object, test);
        let mut facts = vec![
            (Formula::is(object, JsonKinds::OBJECT)
                & at_least(least.saturating_sub(self.slot(object).map_or(0, sure))))
            .implies(reaches.clone()),
        ];
        if let Some(slot) = self.slot(object).filter(|slot| stored_child(*slot, Child::Other).is_none()) {
            facts.push(reaches.implies(at_least(least.saturating_sub(slot.names().filter(is_unmentioned).count()))));
        }
        Formula::all(facts)
    }

    /// The value that the solver found at `subject`, in words, going by the places that the demand mentions.
    pub(super) fn describe(&self, subject: PlaceId, mut mentioned: Vec<PlaceId>, domains: &[Domain]) -> Option<String> {
        mentioned.sort_unstable();
        mentioned.dedup();
        let (mut with, mut without) = (Vec::new(), Vec::new());
        for place in mentioned.into_iter().filter(|&place| place != subject) {
            let Some(name) = self.name(place, subject) else { continue };
            match &domains[place].specimen {
                Specimen::Absent => without.push(format!("no `{name}`")),
                Specimen::Value(value) => with.push(format!("`{name}: {}`", show(value))),
                Specimen::Sized(kind, size) if *size > 0 => with.push(format!("`{name}` {}", sized(*kind, *size))),
                _ => with.push(format!("`{name}`")),
            }
        }
        match &domains[subject].specimen {
            Specimen::Value(value) => Some(show(value)),
            Specimen::Sized(kind, size) if with.is_empty() && without.is_empty() => Some(sized(*kind, *size)),
            Specimen::Sized(..) if with.len() + without.len() <= EXAMPLE_PLACES => {
                Some(format!("a value with {}", and_list(with.into_iter().chain(without))))
            }
            Specimen::Sized(..) if (1..=EXAMPLE_PLACES).contains(&with.len()) => {
                Some(format!("a value with just {}", and_list(with)))
            }
            _ => None,
        }
    }

    /// The way from `subject` down to `place`.
    fn name(&self, place: PlaceId, subject: PlaceId) -> Option<String> {
        let (parent, link) = self.places[place].from.as_ref()?;
        let above = if *parent == subject { String::new() } else { self.name(*parent, subject)? };
        match link {
            Link::Field(name) if above.is_empty() => Some(name.clone()),
            Link::Field(name) => Some(format!("{above}.{name}")),
            Link::Item => Some(above + "[*]"),
            Link::Other | Link::Before | Link::Unknown(_) => None,
        }
    }
}

fn sized(kind: JsonKinds, size: i128) -> String {
    let (noun, unit) = match kind {
        JsonKinds::STRING => ("string", "character"),
        JsonKinds::ARRAY => ("list", "item"),
        _ => ("object", "field"),
    };
    match size {
        0 => format!("an empty {noun}"),
        _ => format!(
            "{} {noun} of {size} {unit}{}",
            if kind == JsonKinds::OBJECT { "an" } else { "a" },
            if size == 1 { "" } else { "s" }
        ),
    }
}
