//! How a new check is judged: first by a proof that it refuses nothing, and else by a search for what it refuses.
//!
//! Every example has been through the model of the server, under the old CRD and under the new one.

use crdgen_core::crd::{FieldPath, FieldStep, SchemaPath};
use crdgen_core::server::{Verdict, Violation};
use serde_json::Value;

use super::change::Changes;
use super::rules::ChangeRule;
use super::wording::show_whole;
use crate::finding::Example;
use crate::proof::{Endpoint, ExampleSearch, Formula, JsonKinds, PlaceId, Prover, Question, Route, Sketch};

/// The most resources that are tried for one finding: where it rests on an example, and where one only illustrates it.
const TRIES_TO_DECIDE: usize = 400;
const TRIES_TO_ILLUSTRATE: usize = 20;

/// The comparison of one version, in progress.
pub struct Comparison<'a, 'c> {
    pub prover: &'c Prover,
    pub changes: &'c mut Changes,
    /// The way to the field that is being compared.
    pub route: Route<'a>,
    /// The resources of the old CRD.
    pub before: ExampleSearch<'c>,
    pub after: Endpoint<'c>,
}

/// A check of the new schema that has not been proved to pass every value that was valid.
pub struct Doubt<'a, 'd> {
    pub rule: &'static ChangeRule,
    pub path: SchemaPath,
    /// What changed, worded to follow the field's name.
    pub what: String,
    /// What a value that fails it may be like.
    pub sketch: Sketch<'a>,
    /// Whether a violation comes from this check.
    pub is_its_refusal: &'d dyn Fn(&Violation) -> bool,
}

impl<'a> Comparison<'a, '_> {
    /// A valid resource with a value of one of these kinds here, unless there is none.
    pub fn resource_with(&self, kinds: JsonKinds) -> Option<Sketch<'a>> {
        self.prover.refute(&self.route, |_, place| !Formula::is(place, kinds))
    }

    pub fn may_be(&self, kinds: JsonKinds) -> bool {
        self.resource_with(kinds).is_some()
    }

    /// A value here that was valid and may fail `check`, once the new defaults are filled in. `None` proves that no
    /// value does, null aside.
    pub fn refute(&self, check: impl FnOnce(&mut Question<'a, '_>, PlaceId) -> Formula) -> Option<Sketch<'a>> {
        self.prover.refute(&self.route, |question, place| {
            let check = check(question, place);
            Formula::is(place, JsonKinds::BLANK) | question.after_defaults(check)
        })
    }

    /// As [`refute`](Self::refute), for a check that the old schema had too, and that only a default can make fail.
    pub fn refute_again(&self, check: impl FnOnce(&mut Question<'a, '_>, PlaceId) -> Formula) -> Option<Sketch<'a>> {
        self.prover.refute(&self.route, |question, place| {
            let before = check(question, place);
            let after = question.after_defaults(before.clone());
            Formula::Constant(before == after) | Formula::is(place, JsonKinds::BLANK) | after
        })
    }

    /// Reports `doubt`: with a resource that is now refused, or else as a change that cannot be shown safe.
    pub fn report(&mut self, doubt: &Doubt<'a, '_>) {
        if !self.report_if_shown(doubt) {
            let effect = format!("{}, which cannot be shown safe: requests that worked may be refused", doubt.what);
            self.changes.add(doubt.rule, &doubt.path, effect);
        }
    }

    /// Reports `doubt` if there is a resource to show for it, and says whether there is.
    pub fn report_if_shown(&mut self, doubt: &Doubt<'a, '_>) -> bool {
        let Some(example) = self.refused(&doubt.sketch, TRIES_TO_DECIDE, doubt.is_its_refusal) else { return false };
        let effect = format!("{}, {}", doubt.what, harm(&example));
        self.changes.add(doubt.rule, &doubt.path, effect).example = Some(example);
        true
    }

    /// A resource that was stored, and is now refused for a reason that `is_reason` picks.
    pub fn now_refused(&self, sketch: &Sketch<'_>, is_reason: impl Fn(&Violation) -> bool) -> Option<Example> {
        self.refused(sketch, TRIES_TO_ILLUSTRATE, &is_reason)
    }

    fn refused(&self, sketch: &Sketch<'_>, tries: usize, is_reason: &dyn Fn(&Violation) -> bool) -> Option<Example> {
        self.before.find(sketch, tries, |example| {
            let outcomes = self.outcomes(example);
            outcomes.is_some_and(|(_, after)| after.is_refused() && after.violations().iter().any(is_reason))
        })
    }

    /// A resource that was stored, and whose value here is now refused or stored as another.
    pub fn treated_differently(&self, sketch: &Sketch<'_>) -> Option<Example> {
        self.before.find(sketch, TRIES_TO_ILLUSTRATE, |example| match self.outcomes(example) {
            Some((before, Verdict::Stored(after))) => example.field.find(&before) != example.field.find(&after),
            Some((_, Verdict::Refused(violations))) => violations.iter().any(|it| is_under(&it.path, &example.field)),
            Some((_, Verdict::Undecided(_))) | None => false,
        })
    }

    /// What the old CRD stores of `example`, and the verdict on the same request after the upgrade.
    fn outcomes(&self, example: &Example) -> Option<(Value, Verdict)> {
        let stored = self.before.endpoint.prepare(example).ok()?;
        let before = self.before.endpoint.write(stored.as_ref(), &example.resource).into_stored()?;
        Some((before, self.after.write(stored.as_ref(), &example.resource)))
    }
}

/// Whether `violation` comes from the schema at `path`, or from one inside it.
pub fn is_from(violation: &Violation, path: &SchemaPath) -> bool {
    violation.schema_path.as_ref().is_some_and(|schema| schema.starts_with(path))
}

/// The two CRDs may spell a member differently: as the entry of a map, or as a field.
fn is_under(field: &FieldPath, ancestor: &FieldPath) -> bool {
    let is_same = |(a, b): (&&FieldStep, &&FieldStep)| a == b || (a.name().is_some() && a.name() == b.name());
    let (field, ancestor) = (field.steps(), ancestor.steps());
    field.len() >= ancestor.len() && field.iter().zip(&ancestor).all(is_same)
}

/// Who is hurt, going by `example`. A value that would have to be cut short is left to the example itself.
fn harm(example: &Example) -> String {
    let shown =
        |resource: &Value| example.field.find(resource).filter(|_| !example.field.is_root()).and_then(show_whole);
    match (example.earlier.last().map(shown), shown(&example.resource)) {
        (None, Some(value)) => format!("so manifests that give {value} are refused"),
        (None, None) => "so some manifests that were valid are refused".to_owned(),
        (Some(Some(from)), Some(to)) => format!("so an update from {from} to {to} is refused"),
        (Some(_), _) => "so some updates that were valid are refused".to_owned(),
    }
}
