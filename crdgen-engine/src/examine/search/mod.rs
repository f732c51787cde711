//! Walks a schema, nearest fields first, with a resource that the server stores and the type reads.

mod members;
mod values;

use std::collections::{HashSet, VecDeque};

use anyhow::Result;
use crdgen_core::crd::{Child, FieldPath, SchemaPath, Slot};
use crdgen_core::server::{Cause, Violation};
use serde_json::Value;

use super::bench::Bench;
use super::fault::{Aspect, Disagreement, Disagreements, Fault};
use super::probes::Probe;
use super::readable::{self, Specimen};
use super::trial::{Trial, Writer};
use super::{Failure, compare, fields};
use crate::sample::Demand;

/// What a search found.
pub(super) struct Outcome {
    pub disagreements: Vec<Disagreement>,
    /// The fields that it could not examine.
    pub unreached: Vec<FieldPath>,
}

/// Examines every field under `root`, except inside the schemas at `built_in`.
pub(super) fn run<'a>(bench: Bench<'a>, root: Slot<'a>, built_in: &[&SchemaPath]) -> Result<Outcome> {
    let mut search = Search {
        bench,
        disagreements: Disagreements::default(),
        waiting: VecDeque::new(),
        written: HashSet::new(),
        reached: HashSet::new(),
        missed: Vec::new(),
    };
    let field = FieldPath::root();
    let smallest = search.bench.sampler.smallest();
    if let Some(specimen) = search.specimen(smallest, &field)? {
        search.waiting.push_back(Site { field, slot: root, schema_path: SchemaPath::root(), specimen });
    }
    while let Some(site) = search.waiting.pop_front() {
        if search.bench.is_spent() {
            search.missed.push(site.field);
            continue;
        }
        search.reached.insert(fields::place(&search.bench.sampler, &site.field));
        if !site.field.is_root() {
            search.try_values(&site)?;
        }
        if !built_in.contains(&&site.schema_path) && !site.slot.is_metadata() {
            search.try_contents(&site)?;
        }
    }

    let Search { bench, disagreements, mut reached, missed, .. } = search;
    let places = missed.iter().map(|field| fields::place(&bench.sampler, field));
    let unreached = places.filter(|place| reached.insert(place.clone())).collect();
    Ok(Outcome { disagreements: disagreements.found, unreached })
}

struct Search<'a> {
    bench: Bench<'a>,
    disagreements: Disagreements,
    waiting: VecDeque<Site<'a>>,
    /// What the type has written, and the server has seen.
    written: HashSet<Value>,
    /// The places that have been examined, and the fields that could not be under some variant.
    reached: HashSet<FieldPath>,
    missed: Vec<FieldPath>,
}

/// A field to examine, with a resource that has it.
struct Site<'a> {
    field: FieldPath,
    slot: Slot<'a>,
    /// Where its schema is, from the root of the schema.
    schema_path: SchemaPath,
    specimen: Specimen,
}

impl<'a> Search<'a> {
    /// Queues `child` of `site`, which is at `field`, in a resource like `like`. Returns that resource.
    fn descend(&mut self, site: &Site<'a>, child: Child<'_>, field: FieldPath, like: &Value) -> Result<Option<Value>> {
        let Some(slot) = site.slot.child(child) else { return Ok(None) };
        let resource = self.bench.sampler.vary(like, &[Demand::present(field.clone())]);
        let Some(specimen) = self.specimen(resource, &field)? else { return Ok(None) };
        let resource = specimen.resource.clone();
        let field = fields::locate(&self.bench.sampler, &field, &resource).unwrap_or(field);
        self.waiting.push_back(Site { field, slot, schema_path: child.schema_path(&site.schema_path), specimen });
        Ok(Some(resource))
    }

    /// A resource like `accepted` that has `field` and that the type reads. If there is none, it reports why.
    fn specimen(&mut self, accepted: Option<Value>, field: &FieldPath) -> Result<Option<Specimen>> {
        let trial = match accepted {
            Some(accepted) if !self.bench.is_spent() => self.bench.try_one(&accepted)?,
            _ => None,
        };
        let Some((trial, start)) = trial.as_ref().and_then(|trial| Some((trial, Specimen::stored_by(trial)?))) else {
            self.missed.push(field.clone());
            return Ok(None);
        };
        self.disagreements.add_all(&mut self.bench, Disagreement::losses(trial, Writer::Person))?;
        let specimen = readable::search(&mut self.bench, start, field)?;
        if specimen.reading.unreadable().is_some() {
            return self.explain(specimen, field);
        }
        self.try_written(specimen.reading.written().cloned().into_iter().collect(), &|_| true)?;
        Ok(Some(specimen))
    }

    /// Reports a resource with `wanted` that could not be made readable, unless what the type writes can serve instead.
    fn explain(&mut self, stuck: Specimen, wanted: &FieldPath) -> Result<Option<Specimen>> {
        let Some(reason) = stuck.reading.unreadable().cloned() else { return Ok(Some(stuck)) };
        let mut misfits = Vec::new();
        if reason.failure != Failure::Hang
            && let Some(written) = readable::written_despite_schema(&mut self.bench, &stuck)?
            && let Some(trial) = self.bench.try_one(&written)?
        {
            let has_wanted = fields::locate(&self.bench.sampler, wanted, &written).is_some();
            if has_wanted && trial.created.is_stored() && trial.unreadable().is_none() {
                return Ok(Specimen::stored_by(&trial));
            }
            misfits = disagreements_of_written(&trial, &|_| true);
        }
        for misfit in &mut misfits {
            misfit.is_unfillable = is_of_another_type(misfit);
        }

        // Without `wanted` the type read the resource, so an error further out is still about it.
        let wanted = fields::locate(&self.bench.sampler, wanted, &stuck.resource).unwrap_or_default();
        let field = if wanted.starts_with(&reason.field) { wanted.clone() } else { reason.field.clone() };
        let is_at_leaf = field.find(&stuck.resource).is_some_and(|value| !value.is_object() && !value.is_array());
        let has_tried_all = field == reason.field
            && self.bench.sampler.slot(&field).is_some_and(|slot| slot.schema.choices().len() > 1);
        let is_unfillable = has_tried_all || misfits.iter().any(|misfit| misfit.is_unfillable && misfit.field == field);
        if field != wanted || !(is_at_leaf || fields::is_unchecked(&self.bench.sampler, &field)) {
            self.missed.push(wanted);
        }
        misfits.push(Disagreement {
            example: stuck.resource,
            field,
            fault: Fault::Unreadable(Aspect::Value, reason),
            is_unfillable: is_unfillable && !self.bench.is_released(),
            needs_apply: false,
        });
        self.disagreements.add_all(&mut self.bench, misfits)?;
        Ok(None)
    }

    /// Runs `probes`, and reports what is lost from them.
    fn try_probes(&mut self, probes: Vec<Probe>) -> Result<Vec<Tried>> {
        let (resources, aims): (Vec<Value>, Vec<(FieldPath, Aspect)>) =
            probes.into_iter().map(|probe| (probe.resource, (probe.field, probe.aspect))).unzip();
        let trials = self.bench.try_all(resources)?;
        for trial in &trials {
            self.disagreements.add_all(&mut self.bench, Disagreement::losses(trial, Writer::Person))?;
        }
        Ok(trials.into_iter().zip(aims).map(|(trial, (field, aspect))| Tried { trial, field, aspect }).collect())
    }

    /// Reports the probes that the server stores and the type cannot read, and tries what the type writes for the others.
    fn report(&mut self, tried: &[Tried]) -> Result<()> {
        let mut written = Vec::new();
        for tried in tried.iter().filter(|tried| tried.trial.stored().is_some()) {
            let Tried { trial, field, aspect } = tried;
            match trial.unreadable() {
                Some(_) if !trial.losses(Writer::Person).is_empty() => {}
                Some(reason) => {
                    let is_dropped = trial.created.stored().is_some_and(|stored| field.find(stored).is_none());
                    let aspect = if *aspect == Aspect::Null && is_dropped { Aspect::Absence } else { *aspect };
                    let disagreement = Disagreement::new(trial, field, Fault::Unreadable(aspect, reason.clone()));
                    self.disagreements.add(&mut self.bench, disagreement)?;
                }
                None if tried.is_echoed() && *aspect != Aspect::Null => {}
                None => written.extend(trial.reread.as_ref().unwrap_or(&trial.meant).written().cloned()),
            }
        }
        self.try_written(written, &|_| true)
    }

    /// Sends what the type wrote to the server. Of its refusals, those that `counts` are reported.
    fn try_written(&mut self, mut resources: Vec<Value>, counts: &dyn Fn(&Violation) -> bool) -> Result<()> {
        if self.bench.is_released() {
            return Ok(());
        }
        resources.retain(|resource| !self.written.contains(resource));
        resources.dedup();
        for trial in self.bench.try_all(resources)? {
            self.disagreements.add_all(&mut self.bench, disagreements_of_written(&trial, counts))?;
            if trial.refusals().is_empty() {
                self.written.insert(trial.sent);
            }
        }
        Ok(())
    }
}

/// A probe after its trial.
struct Tried {
    trial: Trial,
    field: FieldPath,
    aspect: Aspect,
}

impl Tried {
    fn value(&self) -> Option<&Value> {
        self.field.find(&self.trial.sent)
    }

    /// Whether the type writes back the very value that it was given.
    fn is_echoed(&self) -> bool {
        let written = self.trial.meant.written().and_then(|written| self.field.find(written));
        self.value().zip(written).is_some_and(|(sent, written)| compare::is_same(sent, written))
    }
}

/// What goes wrong with a resource that the type wrote.
fn disagreements_of_written(trial: &Trial, counts: &dyn Fn(&Violation) -> bool) -> Vec<Disagreement> {
    let mut found = Disagreement::losses(trial, Writer::Type);
    if let Some(reason) = trial.unreadable().filter(|_| found.is_empty()) {
        found.push(Disagreement::new(trial, &reason.field, Fault::Unreadable(Aspect::Value, reason.clone())));
    }
    for violation in trial.refusals().iter().filter(|violation| counts(violation)) {
        let field = fields::plain(&violation.path);
        if found.iter().all(|lost| lost.field != field) {
            found.push(Disagreement::new(trial, &field, Fault::Refused(violation.clone())));
        }
    }
    found
}

/// Whether the server refuses what the type wrote for being another sort of value altogether.
fn is_of_another_type(misfit: &Disagreement) -> bool {
    let Fault::Refused(violation) = &misfit.fault else { return false };
    let is_null = misfit.field.find(&misfit.example).is_none_or(Value::is_null);
    !is_null && (violation.cause == Cause::WrongType || is_not_in_enum(violation))
}

/// Whether a value is none of those that its schema lists, in one `enum` or in several.
pub(super) fn is_not_in_enum(violation: &Violation) -> bool {
    match &violation.cause {
        Cause::NoBranch { branches } => branches
            .iter()
            .all(|branch| branch.iter().any(|inner| inner.path == violation.path && is_not_in_enum(inner))),
        cause => *cause == Cause::NotInEnum,
    }
}
