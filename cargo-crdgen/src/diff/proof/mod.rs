//! Decides whether every value that the old schema accepts meets some demand.
//!
//! Schema keywords (`schema`) and CEL rules (`cel`) are both put as a [`Formula`] over facts about places in a resource.
//! The `solver` then looks for a resource that meets the old schema and fails the demand, asking `domain` which facts
//! can hold of one value together. Whatever is not understood counts as possible, so [`Conclusion::Holds`] is a proof.

mod cel;
mod domain;
mod formula;
mod question;
mod schema;
mod slots;
mod solver;
mod values;

use std::cell::{Cell, RefCell};

use crdgen_core::crd::{Child, KubeVersion, Slot};

pub use cel::cel_format;
pub use formula::{Formula, JsonKinds, Predicate};
pub use question::{PlaceId, Question};
pub use schema::{Keyword, takes_null};
pub use slots::{Filling, children, stored_child, sure_fields};
pub use values::Values;

/// The most steps that one proof may take, and all the proofs about one CRD. Past the second, only short proofs finish.
const STEPS_EACH: usize = 3_000_000;
const STEPS_IN_ALL: usize = 10_000_000;
const STEPS_AT_LEAST: usize = 5_000;

/// How many enclosing schemas a proof draws on. Leaving out the others can only make it fail.
const ANCESTORS: usize = 8;

/// The old schemas from a version's root down to one place, each with how it hangs from the one before.
pub type Route<'a> = [(Child<'a>, Option<Slot<'a>>)];

/// The answer to [`Prover::prove`].
#[derive(Debug, PartialEq, Eq)]
pub enum Conclusion {
    Holds,
    /// Some value fails it. The text describes one, when that can be done in a few words.
    Fails(Option<String>),
    Unknown,
}

/// What the proofs about one CRD share.
pub struct Prover {
    pub version: KubeVersion,
    steps_left: Cell<usize>,
    strings: RefCell<crate::sample::strings::Strings>,
    rules: RefCell<cel::Parsed>,
}

impl Prover {
    pub fn new(version: KubeVersion) -> Self {
        Self { version, steps_left: Cell::new(STEPS_IN_ALL), strings: RefCell::default(), rules: RefCell::default() }
    }

    /// Whether `demand` is true of the place at the end of `route`, in every valid resource that has its parent.
    pub fn prove<'a>(
        &self,
        route: &Route<'a>,
        demand: impl FnOnce(&mut Question<'a, '_>, PlaceId) -> Formula,
    ) -> Conclusion {
        let (mut question, place) = Question::new(self, &route[route.len().saturating_sub(ANCESTORS + 1)..]);
        let demand = demand(&mut question, place);
        let mut mentioned = Vec::new();
        let mut is_understood = true;
        demand.visit(&mut |place, test| {
            mentioned.push(place);
            is_understood &= *test != Predicate::Opaque;
        });
        let was_spent = self.is_spent();
        let conditions = question.conditions(!demand);

        let mut size = 0;
        conditions.iter().for_each(|condition| condition.visit(&mut |_, _| size += 1));
        let allowance = self.steps_left.get().clamp(STEPS_AT_LEAST, STEPS_EACH);
        let mut strings = self.strings.borrow_mut();
        let mut solver = solver::Solver::new(question.place_count(), allowance, &mut strings);
        let is_possible = solver.solve(conditions);
        self.steps_left.set(self.steps_left.get().saturating_sub(size + allowance - solver.steps_left));
        match is_possible {
            false => Conclusion::Holds,
            true if solver.gave_up() || !is_understood || was_spent => Conclusion::Unknown,
            true => Conclusion::Fails(question.describe(place, mentioned, &solver.domains)),
        }
    }

    /// Whether the proofs so far have used up their steps.
    fn is_spent(&self) -> bool {
        self.steps_left.get() == 0
    }

    /// Whether some valid resource may have a value of one of these `kinds` at the end of `route`.
    pub fn may_be(&self, route: &Route<'_>, kinds: JsonKinds) -> bool {
        self.prove(route, |_, place| !Formula::is(place, kinds)) != Conclusion::Holds
    }
}
