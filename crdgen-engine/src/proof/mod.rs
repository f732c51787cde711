//! Decides whether every resource that a schema accepts meets some demand, and finds one that does not.
//!
//! Schema keywords (`schema`) and CEL rules (`cel`) are both put as a [`Formula`] over facts about places in a resource.
//! The `solver` then looks for a resource that meets the schema and fails the demand, asking `domain` which facts can
//! hold of one value together. Whatever is not understood counts as possible, so finding none is a proof.
//!
//! What it does find is only a [`Sketch`]. An [`ExampleSearch`] turns that into a whole resource, which the model of
//! the server judges, so an example is true even where the formulas are not exact.

mod cel;
mod difference;
mod domain;
mod examples;
mod formula;
mod guarantees;
mod patterns;
mod question;
mod route;
mod schema;
mod sketch;
mod slots;
mod solver;
mod upgrade;
mod values;

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use crdgen_core::crd::{KubeVersion, ValidationRule};
use crdgen_core::server::cel::syntax::{self, Tree};

pub use cel::{Access, FieldUse, call, only_loosens, selections};
pub use difference::Difference;
pub use examples::{Endpoint, ExampleSearch};
pub use formula::{Formula, JsonKinds, Predicate};
pub use guarantees::Premises;
pub use question::{PlaceId, Question};
pub use route::Route;
pub use schema::{Keyword, takes_null};
pub use sketch::Sketch;
pub use slots::{Filling, children, stored_child, sure_fields};
pub use values::Values;

use crate::sample::strings::Strings;

/// The most steps that one proof may take, and all the proofs about one CRD. Past the second, only short proofs finish.
const STEPS_EACH: usize = 3_000_000;
const STEPS_IN_ALL: usize = 10_000_000;
const STEPS_AT_LEAST: usize = 5_000;

/// What the proofs about one CRD share.
pub struct Prover {
    pub version: KubeVersion,
    steps_left: Cell<usize>,
    strings: RefCell<Strings>,
}

impl Prover {
    pub fn new(version: KubeVersion) -> Self {
        Self { version, steps_left: Cell::new(STEPS_IN_ALL), strings: RefCell::default() }
    }

    /// Starts a question about the place at the end of `route`, in the resources that have its parent.
    pub fn ask<'a, 'p>(&'p self, route: &'p Route<'a>) -> Question<'a, 'p> {
        Question::new(self, route)
    }

    /// A valid resource in which `demand` may be false of the place at the end of `route`. `None` proves the demand.
    pub fn refute<'a>(
        &self,
        route: &Route<'a>,
        demand: impl FnOnce(&mut Question<'a, '_>, PlaceId) -> Formula,
    ) -> Option<Sketch<'a>> {
        let mut question = self.ask(route);
        let subject = question.subject();
        let demand = demand(&mut question, subject);
        question.find(!demand, Premises::Valid)
    }

    /// The expression of `rule`, unless it does not parse.
    pub fn tree(&self, rule: ValidationRule<'_>) -> Option<Arc<Tree>> {
        syntax::parse(rule.expression(), self.version).ok()
    }

    /// Whether the proofs so far have used up their steps.
    pub fn is_spent(&self) -> bool {
        self.steps_left.get() == 0
    }

    /// How many steps the next proof may take.
    fn allowance(&self) -> usize {
        self.steps_left.get().clamp(STEPS_AT_LEAST, STEPS_EACH)
    }

    fn spend(&self, steps: usize) {
        self.steps_left.set(self.steps_left.get().saturating_sub(steps));
    }
}
