//! The places that one proof speaks of, and what the old schema guarantees about them.

use std::collections::HashMap;

use serde_json::Value;

use super::domain::{Domain, Sample};
use super::schema::{JUNCTORS, LIMITS};
use super::{Formula, Kinds, Prover, Test, Trail};
use crate::diff::slot::{Key, Slot, list};
use crate::diff::wording::{and_list, show};
use crdgen_core::crd::VALIDATIONS;

/// The most places that an example names.
const EXAMPLE_PLACES: usize = 4;

pub type PlaceId = usize;

#[derive(Clone, PartialEq, Eq, Hash)]
enum Step {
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

struct Place<'a> {
    from: Option<(PlaceId, Step)>,
    /// The old schema here. `None` where it allows nothing.
    slot: Option<Slot<'a>>,
    /// Whether it is settled which of a list's items this place stands for.
    is_chosen: bool,
    /// Whether it is inside an `oldSelf`, of which rules guarantee nothing that is worth the cost of using.
    is_before: bool,
}

/// One proof's vocabulary. A place comes to exist when a formula first mentions it.
pub struct Problem<'a, 'p> {
    pub(super) prover: &'p Prover,
    places: Vec<Place<'a>>,
    children: HashMap<(PlaceId, Step), PlaceId>,
    /// The item of each [`Test::Every`], and what it says of that item.
    quantifiers: Vec<(PlaceId, Formula)>,
    known: Vec<Formula>,
}

impl<'a, 'p> Problem<'a, 'p> {
    /// A problem about the place at the end of `trail`, and that place.
    pub(super) fn new(prover: &'p Prover, trail: &Trail<'a>) -> (Self, PlaceId) {
        let mut problem =
            Self { prover, places: Vec::new(), children: HashMap::new(), quantifiers: Vec::new(), known: Vec::new() };
        problem.places.push(Place { from: None, slot: trail[0].1, is_chosen: true, is_before: false });
        let mut place = 0;
        for &(key, _) in &trail[1..] {
            problem.known.push(Formula::is(place, if key == Key::Item { Kinds::ARRAY } else { Kinds::OBJECT }));
            place = problem.child(place, key);
            problem.places[place].is_chosen = true;
        }
        (problem, place)
    }

    pub(super) fn place_count(&self) -> usize {
        self.places.len()
    }

    pub(super) fn slot(&self, place: PlaceId) -> Option<Slot<'a>> {
        self.places[place].slot
    }

    pub fn child(&mut self, parent: PlaceId, key: Key<'_>) -> PlaceId {
        let step = match key {
            Key::Field(name) => Step::Field(name.to_owned()),
            Key::Other => Step::Other,
            Key::Item => Step::Item,
        };
        self.intern(parent, step, self.slot(parent).and_then(|slot| slot.child(key)))
    }

    /// What `place` held before an update. It is absent when the resource is being created.
    pub(super) fn before(&mut self, place: PlaceId) -> PlaceId {
        self.intern(place, Step::Before, self.slot(place))
    }

    /// A statement that may be true or false, but is the same wherever it has the same `text`.
    pub(super) fn unknown(&mut self, text: String) -> Formula {
        Formula::Fact(self.intern(0, Step::Unknown(text), None), Test::Opaque)
    }

    /// Whether CEL takes a null at `place` for an absent value, as it does for the fields of a struct.
    pub(super) fn hides_null(&self, place: PlaceId) -> bool {
        let is_struct =
            |parent: PlaceId| self.slot(parent).is_none_or(|slot| !slot.schema["additionalProperties"].is_object());
        matches!(self.places[place].from, Some((parent, Step::Field(_))) if is_struct(parent))
    }

    fn intern(&mut self, parent: PlaceId, step: Step, slot: Option<Slot<'a>>) -> PlaceId {
        *self.children.entry((parent, step.clone())).or_insert_with(|| {
            let is_before = step == Step::Before || self.places[parent].is_before;
            self.places.push(Place { from: Some((parent, step)), slot, is_chosen: false, is_before });
            self.places.len() - 1
        })
    }

    /// Whether `place` is `ancestor` or lies under it.
    pub(super) fn is_within(&self, place: PlaceId, ancestor: PlaceId) -> bool {
        std::iter::successors(Some(place), |&place| Some(self.places[place].from.as_ref()?.0)).any(|up| up == ancestor)
    }

    /// States that `list` is a list of whose items `body` is true. `body` speaks of the list's [`Key::Item`] child.
    pub(super) fn every(&mut self, list: PlaceId, body: Formula) -> Formula {
        let item = self.child(list, Key::Item);
        let quantifier = (item, Formula::is(item, Kinds::ABSENT) | body);
        let number = self.quantifiers.iter().position(|known| *known == quantifier).unwrap_or_else(|| {
            self.quantifiers.push(quantifier);
            self.quantifiers.len() - 1
        });
        Formula::Fact(list, Test::Every(number))
    }

    /// Ties the claims about lists in `formula` to their items, as far as it may have to hold or to fail.
    ///
    /// One item stands for all. That is exact for what is true of every item, but only one claim that fails can have that
    /// item as its culprit. The first that may have to fail does.
    fn tie_items(&mut self, formula: &Formula, may_hold: bool, may_fail: bool, ties: &mut Vec<Formula>) {
        match formula {
            Formula::Fact(list, Test::Every(number)) => {
                let (item, holds) = self.quantifiers[*number].clone();
                let is_culprit = may_fail && !std::mem::replace(&mut self.places[item].is_chosen, true);
                ties.extend(may_hold.then(|| formula.clone().implies(holds.clone())));
                ties.extend(
                    is_culprit.then(|| (Formula::is(*list, Kinds::ARRAY) & holds.clone()).implies(formula.clone())),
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
        let mut counted: Vec<(PlaceId, Test)> = Vec::new();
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
                if matches!(test, Test::Reaches { of: Kinds::OBJECT, .. }) && !counted.contains(&(place, test.clone()))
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
        let absent = Formula::is(place, Kinds::ABSENT);
        let Some(slot) = self.slot(place) else { return absent };
        let (link, key) = match &self.places[place].from {
            None | Some((_, Step::Before)) => (Formula::Constant(true), Key::Item),
            Some((parent, Step::Item)) => {
                let has_items = Test::Reaches { of: Kinds::ARRAY, bound: 1.0, strictly: false };
                (absent.clone() | Formula::Fact(*parent, has_items), Key::Item)
            }
            Some((parent, step)) => {
                let in_object = Formula::is(*parent, Kinds::OBJECT);
                let is_sure =
                    matches!(step, Step::Field(name) if self.slot(*parent).is_some_and(|up| up.always_has(name)));
                let link = if is_sure {
                    Formula::count(1, 1, [absent.clone(), in_object])
                } else {
                    absent.clone() | in_object
                };
                (link, Key::Other)
            }
        };
        let blank = if slot.keeps_null(key) && Self::takes_null(slot.schema) { Kinds::BLANK } else { Kinds::ABSENT };
        let mut checks =
            vec![Formula::is(place, Kinds::typed(slot.schema)), self.keywords(place, slot.schema, &LIMITS)];
        // A union or a rule can be large, and every proof near it would have to put it again.
        if !self.prover.is_spent() {
            checks.push(self.keywords(place, slot.schema, &JUNCTORS));
        }
        if !self.prover.is_spent() && !self.places[place].is_before {
            checks.extend(list(slot.schema, VALIDATIONS).iter().map(|rule| self.rule(place, rule, false)));
        }
        link & (Formula::is(place, blank) | Formula::all(checks))
    }

    /// Ties a test of an object's size to which of its fields are there.
    fn field_count(&self, object: PlaceId, test: Test) -> Formula {
        let Test::Reaches { bound, strictly, .. } = test else { return Formula::Constant(true) };
        let least = (bound as usize).saturating_add(usize::from(strictly));
        let is_field = |place: &PlaceId| matches!(self.places[*place].from, Some((up, Step::Field(_))) if up == object);
        let fields: Vec<PlaceId> = (0..self.place_count()).filter(is_field).collect();
        let is_unmentioned = |name: &&str| !self.children.contains_key(&(object, Step::Field((*name).to_owned())));
        let sure = |slot: Slot<'_>| {
            slot.schema["properties"]
                .as_object()
                .into_iter()
                .flatten()
                .map(|(name, _)| name.as_str())
                .filter(is_unmentioned)
                .filter(|name| slot.always_has(name))
                .count()
        };
        let at_least =
            |least| Formula::count(least, usize::MAX, fields.iter().map(|&field| !Formula::is(field, Kinds::ABSENT)));
        let reaches = Formula::Fact(object, test);
        let mut facts = vec![
            (Formula::is(object, Kinds::OBJECT) & at_least(least.saturating_sub(self.slot(object).map_or(0, sure))))
                .implies(reaches.clone()),
        ];
        if let Some(slot) = self.slot(object).filter(|slot| slot.child(Key::Other).is_none()) {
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
            match &domains[place].sample {
                Sample::Absent => without.push(format!("no `{name}`")),
                Sample::Value(value) => with.push(format!("`{name}: {}`", show(value))),
                Sample::Sized(kind, size) if *size > 0 => with.push(format!("`{name}` {}", sized(*kind, *size))),
                _ => with.push(format!("`{name}`")),
            }
        }
        match &domains[subject].sample {
            Sample::Value(value) => Some(show(value)),
            Sample::Sized(kind, size) if with.is_empty() && without.is_empty() => Some(sized(*kind, *size)),
            Sample::Sized(..) if with.len() + without.len() <= EXAMPLE_PLACES => {
                Some(format!("a value with {}", and_list(with.into_iter().chain(without))))
            }
            Sample::Sized(..) if (1..=EXAMPLE_PLACES).contains(&with.len()) => {
                Some(format!("a value with just {}", and_list(with)))
            }
            _ => None,
        }
    }

    /// The way from `subject` down to `place`.
    fn name(&self, place: PlaceId, subject: PlaceId) -> Option<String> {
        let (parent, step) = self.places[place].from.as_ref()?;
        let above = if *parent == subject { String::new() } else { self.name(*parent, subject)? };
        match step {
            Step::Field(name) if above.is_empty() => Some(name.clone()),
            Step::Field(name) => Some(format!("{above}.{name}")),
            Step::Item => Some(above + "[*]"),
            Step::Other | Step::Before | Step::Unknown(_) => None,
        }
    }

    /// Whether `schema` passes a null that reaches it. The server then checks only `type` and `enum`, and no `enum`
    /// takes null, even if it lists it.
    pub fn takes_null(schema: &Value) -> bool {
        list(schema, "enum").is_empty() && (schema["nullable"] == true || Kinds::typed(schema) == !Kinds::BLANK)
    }
}

fn sized(kind: Kinds, size: i128) -> String {
    let (noun, unit) = match kind {
        Kinds::STRING => ("string", "character"),
        Kinds::ARRAY => ("list", "item"),
        _ => ("object", "field"),
    };
    match size {
        0 => format!("an empty {noun}"),
        _ => format!(
            "{} {noun} of {size} {unit}{}",
            if kind == Kinds::OBJECT { "an" } else { "a" },
            if size == 1 { "" } else { "s" }
        ),
    }
}
