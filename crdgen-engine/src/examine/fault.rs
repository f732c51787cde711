//! The disagreements that a search has found: one for each place and cause, each with a small example.

use std::collections::HashSet;

use anyhow::Result;
use crdgen_core::crd::FieldPath;
use crdgen_core::server::Violation;
use serde_json::Value;

use super::bench::Bench;
use super::trial::{Trial, Writer};
use super::{Failure, Unreadable, compare, fields};
use crate::sample;

/// A resource on which the server and the type disagree.
pub(super) struct Disagreement {
    pub example: Value,
    /// The part of the example that matters.
    pub field: FieldPath,
    pub fault: Fault,
    /// Whether no value of the field suits both.
    pub is_unfillable: bool,
    /// Whether only server-side apply shows it.
    pub needs_apply: bool,
}

pub(super) enum Fault {
    Unreadable(Aspect, Unreadable),
    Refused(Violation),
    /// With what the server has in its place.
    Lost(Writer, Option<Value>),
}

/// What it is about a field that the type cannot read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Aspect {
    /// That it is not there.
    Absence,
    Null,
    Value,
    /// An integer outside these bounds, of which `None` is as good as the schema has it.
    Range(Option<i64>, Option<i64>),
    /// An empty string, though it reads the others.
    Emptiness,
    /// A key of the map.
    Key,
    /// A member that the schema keeps and does not describe.
    UnknownMember,
    /// How many items the list has, or their order.
    Items,
    /// Members that it reads one at a time.
    Combination,
}

#[derive(PartialEq, Eq, Hash)]
enum Cause {
    Unreadable(Aspect, Failure),
    Refused,
    Lost,
}

impl Disagreement {
    pub fn new(trial: &Trial, field: &FieldPath, fault: Fault) -> Self {
        let needs_apply = match fault {
            Fault::Unreadable(..) => !trial.created.is_stored(),
            Fault::Refused(_) => trial.created.is_stored(),
            Fault::Lost(..) => false,
        };
        Self { example: trial.sent.clone(), field: field.clone(), fault, is_unfillable: false, needs_apply }
    }

    /// One for each field of `trial` that is lost.
    pub fn losses(trial: &Trial, writer: Writer) -> Vec<Self> {
        let of_field = |field: &FieldPath| {
            let kept = trial.stored().and_then(|stored| field.find(stored)).cloned();
            Self::new(trial, field, Fault::Lost(writer, kept))
        };
        trial.losses(writer).iter().map(of_field).collect()
    }

    /// Whether another resource shows the same fault.
    fn is_shown_by(&self, trial: &Trial) -> bool {
        let (before, after) = (self.field.find(&self.example), self.field.find(&trial.sent));
        let has_parent = self.field.parent().is_none_or(|parent| parent.find(&trial.sent).is_some());
        let is_same_fault = match &self.fault {
            Fault::Unreadable(_, reason) => {
                let is_same_way = trial.created.is_stored() != self.needs_apply;
                before.is_some() == after.is_some() && is_same_way && trial.unreadable() == Some(reason)
            }
            Fault::Refused(violation) => before == after && trial.refusals().contains(violation),
            Fault::Lost(writer, _) => before == after && trial.losses(*writer).contains(&self.field),
        };
        has_parent && is_same_fault
    }

    fn cause(&self) -> Cause {
        match &self.fault {
            Fault::Unreadable(aspect, reason) => Cause::Unreadable(*aspect, reason.failure),
            Fault::Refused(_) => Cause::Refused,
            Fault::Lost(..) => Cause::Lost,
        }
    }
}

#[derive(Default)]
pub(super) struct Disagreements {
    pub found: Vec<Disagreement>,
    seen: HashSet<(FieldPath, Cause)>,
}

impl Disagreements {
    /// Keeps `disagreement`, shrunk, if it is the first at its place with its cause.
    pub fn add(&mut self, bench: &mut Bench<'_>, mut disagreement: Disagreement) -> Result<()> {
        let mut place = fields::place(&bench.sampler, &disagreement.field);
        if let Fault::Unreadable(aspect @ (Aspect::Value | Aspect::UnknownMember), _) = &mut disagreement.fault
            && fields::is_unchecked(&bench.sampler, &disagreement.field)
            && disagreement.field.find(&disagreement.example).is_some_and(Value::is_object)
        {
            // A recursive type is left unchecked at many places below one field of `spec`, all for one reason.
            *aspect = Aspect::UnknownMember;
            place = place.steps().into_iter().take(2).cloned().collect();
        }
        let key = (place, disagreement.cause());
        if self.seen.contains(&key) || !is_reportable(bench, &disagreement)? {
            return Ok(());
        }
        if !matches!(key.1, Cause::Unreadable(_, Failure::Hang)) {
            disagreement.example = shrunk(bench, &disagreement)?;
        }
        self.seen.insert(key);
        self.found.push(disagreement);
        Ok(())
    }

    pub fn add_all(&mut self, bench: &mut Bench<'_>, disagreements: Vec<Disagreement>) -> Result<()> {
        disagreements.into_iter().try_for_each(|disagreement| self.add(bench, disagreement))
    }
}

fn is_reportable(bench: &mut Bench<'_>, disagreement: &Disagreement) -> Result<bool> {
    let example = &disagreement.example;
    if bench.is_released() {
        return Ok(matches!(disagreement.fault, Fault::Unreadable(..)) && !bench.is_still_stored(example));
    }
    if !matches!(disagreement.fault, Fault::Lost(Writer::Person, _)) {
        return Ok(true);
    }
    // A default such as the time of day changes between any two readings, with nothing lost.
    let (Some(trial), Some(again)) = (bench.try_one(example)?, bench.read_one(example)?) else { return Ok(false) };
    let (Some(meant), Some(again)) = (trial.meant.written(), again.written()) else { return Ok(false) };
    let volatile = compare::changed(meant, again);
    Ok(match trial.reread.as_ref().and_then(|reread| reread.written()) {
        Some(read) => compare::changed(meant, read).iter().any(|field| !volatile.contains(field)),
        None => true,
    })
}

fn shrunk(bench: &mut Bench<'_>, disagreement: &Disagreement) -> Result<Value> {
    let mut failure = None;
    let example = sample::shrink(disagreement.example.clone(), |smaller| {
        let is_in_scope = !bench.is_still_stored(smaller);
        match bench.try_one(smaller) {
            Ok(trial) => is_in_scope && trial.is_some_and(|trial| disagreement.is_shown_by(&trial)),
            Err(error) => {
                failure = Some(error);
                false
            }
        }
    });
    failure.map_or(Ok(example), Err)
}
