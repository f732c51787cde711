//! Changes a resource that the server stores until the type reads it too.
//!
//! serde stops at its first error, so one unreadable field would hide every other.

use std::collections::{HashSet, VecDeque};

use anyhow::Result;
use crdgen_core::crd::{Declaration, FieldPath};
use serde_json::Value;

use super::bench::Bench;
use super::trial::Trial;
use super::{Failure, Reading, Unreadable, fields, probes};
use crate::sample::{self, Demand, edit, texts};

/// The most resources that the type is shown to make one readable.
const MAX_READINGS: usize = 3000;
/// The most changes at one field that are put to the server, and that are followed though they show no sure progress.
const MAX_ADMITTED: usize = 6;
const MAX_GUESSES: usize = 2;
/// The most fields that are given a value which their schema refuses.
const MAX_FORCED: usize = 16;

/// A resource that the server stores as it is, and what the type makes of it.
#[derive(Clone)]
pub(super) struct Specimen {
    pub resource: Value,
    pub reading: Reading,
}

impl Specimen {
    /// `None` if the server refuses `resource`, or the type is no longer asked.
    fn new(bench: &mut Bench<'_>, resource: &Value) -> Result<Option<Self>> {
        let Some(resource) = bench.sampler.store(resource) else { return Ok(None) };
        Ok(bench.read_one(&resource)?.map(|reading| Self { resource, reading }))
    }

    /// The object that `trial` created.
    pub fn stored_by(trial: &Trial) -> Option<Self> {
        Some(Self { resource: trial.created.stored()?.clone(), reading: trial.read_back()?.clone() })
    }
}

/// A specimen like `start` that still has the field `kept` and that the type reads, or else the one that it read furthest.
pub(super) fn search(bench: &mut Bench<'_>, start: Specimen, kept: &FieldPath) -> Result<Specimen> {
    let limit = bench.readings() + MAX_READINGS;
    let mut seen: HashSet<Unreadable> = start.reading.unreadable().cloned().into_iter().collect();
    let mut waiting = VecDeque::from([start.clone()]);
    let mut furthest = start;
    while let Some(specimen) = waiting.pop_front() {
        let Some(reason) = specimen.reading.unreadable() else { return Ok(specimen) };
        for field in suspects(&specimen.resource, &reason.field) {
            if bench.readings() > limit || bench.is_spent() {
                return Ok(furthest);
            }
            let outcomes = vary(bench, &specimen.resource, reason, &field, kept, &mut seen)?;
            if let Some(further) = outcomes.iter().find(|outcome| is_further(&outcome.reading, reason, &field)) {
                furthest = further.clone();
                waiting = VecDeque::from([further.clone()]);
                break;
            }
            waiting.extend(outcomes);
        }
    }
    Ok(furthest)
}

/// The specimens, changed at `field`, that the type reads or refuses for a new reason.
fn vary(
    bench: &mut Bench<'_>,
    resource: &Value,
    reason: &Unreadable,
    field: &FieldPath,
    kept: &FieldPath,
    seen: &mut HashSet<Unreadable>,
) -> Result<Vec<Specimen>> {
    let changed = changes(bench, resource, reason, field, kept);
    let readings = bench.read(&changed)?;
    // Where serde names the very field, another complaint about it is no step forward.
    let is_named = *field == reason.field && field.find(resource).is_some_and(|it| !it.is_object() && !it.is_array());
    let mut promising: Vec<(Value, Reading)> = changed.into_iter().zip(readings).collect();
    promising.retain(|(_, reading)| {
        let is_new = reading.unreadable().is_none_or(|other| !seen.contains(other) && other.failure != Failure::Hang);
        is_new && (!is_named || is_further(reading, reason, field))
    });
    promising.sort_by_key(|(_, reading)| {
        reading.unreadable().map(|other| (!is_further(reading, reason, field), other.message == reason.message))
    });

    let mut specimens = Vec::new();
    for (changed, _) in promising.into_iter().take(MAX_ADMITTED) {
        let mut demands = Vec::from_iter(fields::locate(&bench.sampler, kept, &changed).map(Demand::present));
        demands.extend(
            field.find(&changed).filter(|it| !it.is_object()).map(|it| Demand::value(field.clone(), it.clone())),
        );
        let Some(accepted) = bench.sampler.vary(&changed, &demands) else { continue };
        let Some(specimen) = Specimen::new(bench, &accepted)? else { continue };
        if specimen.reading.unreadable().is_none_or(|other| seen.insert(other.clone())) {
            let is_enough = is_further(&specimen.reading, reason, field);
            specimens.push(specimen);
            if is_enough || specimens.len() >= MAX_GUESSES && field.find(resource).is_none_or(|it| !it.is_object()) {
                break;
            }
        }
    }
    Ok(specimens)
}

/// Whether, after a change at `changed`, serde gets past the place where it stopped `before`.
fn is_further(reading: &Reading, before: &Unreadable, changed: &FieldPath) -> bool {
    reading
        .unreadable()
        .is_none_or(|now| now.failure == Failure::Error && now.field != before.field && !now.field.starts_with(changed))
}

/// The fields that may be why serde stopped at `field`: what is in it, innermost first, itself, and its holder.
fn suspects(resource: &Value, field: &FieldPath) -> Vec<FieldPath> {
    fn add(resource: &Value, field: FieldPath, fields: &mut Vec<FieldPath>) {
        for child in edit::children(resource, &field).into_iter().filter(|child| !edit::is_identity(child)) {
            add(resource, child, fields);
        }
        fields.push(field);
    }
    let mut fields = Vec::new();
    add(resource, field.clone(), &mut fields);
    fields.extend(field.parent().cloned());
    fields
}

/// Copies of `resource` in which `field` has other values that its schema may allow.
fn changes(
    bench: &Bench<'_>,
    resource: &Value,
    reason: &Unreadable,
    field: &FieldPath,
    kept: &FieldPath,
) -> Vec<Value> {
    let (Some(slot), Some(current)) = (bench.sampler.slot(field), field.find(resource)) else { return Vec::new() };
    let schema = slot.schema;
    let mut values = probes::words([reason.message.as_str()].into_iter().chain(schema.description()));
    values.splice(..0, sample::candidates(schema));
    if let Value::Array(items) = current {
        values.extend(probes::lists(items));
    }
    let is_fit = sample::fit_test(schema);
    values.retain(|value| value != current && is_fit(value));
    let mut changed: Vec<Value> = values.iter().map(|value| edit::with(resource, field, value.clone())).collect();

    // In a part that serde reads whole, two fields of one type fail with the same words, and hide each other's progress.
    let mut alike = suspects(resource, &reason.field);
    alike.retain(|other| current.is_string() && other.find(resource) == Some(current));
    if alike.len() > 1 {
        let everywhere =
            |value: &Value| alike.iter().fold(resource.clone(), |all, other| edit::with(&all, other, value.clone()));
        changed.extend(values.iter().map(everywhere));
    }

    if let Value::Object(members) = current {
        let absent = schema.properties().map(|(name, _)| name).filter(|name| !members.contains_key(*name));
        for member in absent.map(|name| field.field(name)).filter(|member| !edit::is_identity(member)) {
            changed
                .extend(bench.sampler.slot(&member).map(|it| edit::with(resource, &member, sample::nth_value(it, 0))));
        }
        for (name, member) in members.keys().map(|name| (name, field.field(name))) {
            if !schema.requires(name) && !edit::is_identity(&member) {
                changed.push(edit::without(resource, &member));
            }
            if slot.field(name).is_some_and(|entry| entry.declaration == Declaration::Schema) {
                let words = probes::quoted(&reason.message).map(str::to_owned);
                changed.extend(
                    words.chain(sample::keys(schema)).filter_map(|key| probes::rekeyed(resource, &member, &key)),
                );
            }
        }
        if slot.preserves_unknown_fields() {
            changed.extend(with_named_members(resource, field, reason));
        }
    }
    changed.retain(|resource| fields::locate(&bench.sampler, kept, resource).is_some());
    changed
}

/// Copies of `resource` in which the object at `field` has a member that `reason` names.
fn with_named_members(resource: &Value, field: &FieldPath, reason: &Unreadable) -> Vec<Value> {
    let members = probes::quoted(&reason.message).map(|name| field.field(name));
    let absent = members.filter(|member| member.find(resource).is_none());
    absent.flat_map(|member| probes::undescribed_values().map(|value| edit::with(resource, &member, value))).collect()
}

/// What the type writes for a resource like `stuck`, if it reads one when the schema is set aside.
pub(super) fn written_despite_schema(bench: &mut Bench<'_>, stuck: &Specimen) -> Result<Option<Value>> {
    let mut current = stuck.clone();
    for _ in 0..MAX_FORCED {
        let Some(reason) = current.reading.unreadable() else { break };
        match force_one(bench, &current.resource, reason)? {
            Some(further) => current = further,
            None => break,
        }
    }
    Ok(current.reading.written().cloned())
}

/// `resource` with any one change that gets serde further.
fn force_one(bench: &mut Bench<'_>, resource: &Value, reason: &Unreadable) -> Result<Option<Specimen>> {
    let mut fields = suspects(resource, &reason.field);
    fields.retain(|field| field.starts_with(&reason.field));
    for field in fields.iter().take(MAX_FORCED) {
        let mut values = probes::of_each_type().to_vec();
        values.extend(probes::words([reason.message.as_str()]));
        values.extend(texts::COMMON.iter().map(|text| Value::from(*text)));
        // The second round has the words of the first round's refusals.
        for _ in 0..2 {
            let mut changed = with_named_members(resource, field, reason);
            if field.find(resource).is_some_and(Value::is_object) {
                values.retain(|value| !value.is_object());
            } else {
                changed.clear();
            }
            let added = changed.len();
            changed
                .extend(values.iter().filter(|_| !field.is_root()).map(|it| edit::with(resource, field, it.clone())));
            let readings = bench.read(&changed)?;
            let is_progress = |(position, reading): (usize, &Reading)| {
                let is_other = |now: &Unreadable| position < added && now.field == reason.field && now != reason;
                is_further(reading, reason, field) || reading.unreadable().is_some_and(is_other)
            };
            if let Some(position) = readings.iter().enumerate().position(is_progress) {
                return Ok(Some(Specimen {
                    resource: changed.swap_remove(position),
                    reading: readings[position].clone(),
                }));
            }
            let refusals =
                readings.iter().skip(added).filter_map(Reading::unreadable).take(probes::of_each_type().len());
            values = probes::words(refusals.map(|refusal| refusal.message.as_str()));
        }
    }
    Ok(None)
}
