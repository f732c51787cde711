//! Searches for the changes that make the server accept a draft.
//!
//! It takes the first violation, lists changes to the fields that its rule mentions, and keeps one that helps. If no
//! single change does, it tries several at once, chosen by a seeded generator.

use std::collections::{HashSet, VecDeque};

use crdgen_core::crd::{FieldPath, FieldStep, JsonType, Schema, Slot, ValidationRule};
use crdgen_core::server::{Cause, Verdict, Violation};
use fastrand::Rng;
use serde_json::Value;

use super::mentions::Mentions;
use super::{Demand, Sampler, candidates, edit, fit_test, keys, nth_value, texts};

/// The most drafts that one search shows the server.
const MAX_DRAFTS: usize = 600;
/// How many of those go to single changes for one violation, and how many to combinations.
const SINGLES: usize = 250;
const COMBINATIONS: usize = 150;
/// The most fields that are changed for one violation.
const MAX_FIELDS: usize = 16;
/// The longest list that is made because a rule mentions its size.
const MAX_ITEMS: usize = 16;

/// Decides whether a draft, with the server's verdict on it, ends the search.
pub(super) type Goal<'g> = &'g mut (dyn FnMut(&Value, &Verdict) -> bool + 'g);

/// A resource that meets `demands` and reaches `goal`.
pub(super) fn search(sampler: &Sampler<'_>, like: &Value, demands: &[Demand], goal: Goal<'_>) -> Option<Value> {
    let mut search = Search { sampler, demands, goal, seen: HashSet::new(), random: Rng::with_seed(0) };
    let mut draft = search.judge(like, &[])?;
    while !draft.is_goal {
        draft = search.improve(&draft)?;
    }
    Some(draft.resource)
}

struct Search<'s> {
    sampler: &'s Sampler<'s>,
    demands: &'s [Demand],
    goal: Goal<'s>,
    seen: HashSet<Value>,
    random: Rng,
}

struct Draft {
    resource: Value,
    violations: Vec<Violation>,
    is_goal: bool,
}

impl Draft {
    /// Less is better. The server runs no rules on a value that is far from its schema, so keywords weigh more.
    fn distance(&self) -> (usize, usize) {
        let rules = self.violations.iter().filter(|violation| is_of_rule(violation)).count();
        (self.violations.len() - rules, rules)
    }
}

fn is_of_rule(violation: &Violation) -> bool {
    matches!(violation.cause, Cause::RuleFailed { .. } | Cause::NoSuchKey { .. } | Cause::RuleError)
}

impl Search<'_> {
    /// `like` with `changes`, unless that breaks a demand or has been tried.
    fn judge(&mut self, like: &Value, changes: &[Demand]) -> Option<Draft> {
        if self.seen.len() >= MAX_DRAFTS {
            return None;
        }
        let resource = self.sampler.draft_like(like, &[changes, self.demands].concat());
        if !self.seen.insert(resource.clone()) || !self.demands.iter().all(|demand| demand.is_met_by(&resource)) {
            return None;
        }
        let verdict = self.sampler.admit(&resource);
        let is_goal = (self.goal)(&resource, &verdict);
        // A verdict that is left open is no acceptance, and nothing that a change would mend.
        (is_goal || verdict.is_refused()).then(|| Draft {
            violations: verdict.violations().to_vec(),
            resource,
            is_goal,
        })
    }

    /// A draft that is nearer to being accepted, or else one that is as near and is refused for another reason.
    fn improve(&mut self, draft: &Draft) -> Option<Draft> {
        let violation = draft.violations.iter().min_by_key(|violation| is_of_rule(violation))?;
        let changes = changes(self.sampler, &draft.resource, violation);
        let mut attempts: Vec<Vec<Demand>> = Vec::new();
        // The likeliest change of every field comes before the second of any.
        for rank in 0..changes.iter().map(Vec::len).max()? {
            attempts.extend(changes.iter().filter_map(|of_field| of_field.get(rank)).map(|one| vec![one.clone()]));
        }
        attempts.truncate(SINGLES);
        if changes.len() > 1 {
            attempts.extend((0..COMBINATIONS).map(|_| self.combination(&changes)));
        }

        let mut sideways = None;
        for attempt in attempts {
            let Some(next) = self.judge(&draft.resource, &attempt) else { continue };
            if next.is_goal || next.distance() < draft.distance() {
                return Some(next);
            }
            let is_same = |other: &Violation| (&other.path, &other.cause) == (&violation.path, &violation.cause);
            if sideways.is_none() && next.distance() == draft.distance() && !next.violations.iter().any(is_same) {
                sideways = Some(next);
            }
        }
        sideways
    }

    /// One change each for some of the fields, with the likelier changes chosen more often.
    fn combination(&mut self, changes: &[Vec<Demand>]) -> Vec<Demand> {
        let mut chosen = Vec::new();
        for of_field in changes {
            if self.random.usize(..changes.len()) < 3 {
                let among = [2, 4, 8, 64][self.random.usize(..4)].min(of_field.len());
                chosen.push(of_field[self.random.usize(..among)].clone());
            }
        }
        chosen
    }
}

/// For each field that bears on `violation`, the changes to try, the likeliest first. None of the lists is empty.
fn changes(sampler: &Sampler<'_>, resource: &Value, violation: &Violation) -> Vec<Vec<Demand>> {
    let rule = violation.schema_path.as_ref().filter(|_| is_of_rule(violation));
    let mentions =
        Mentions::of(rule.and_then(|path| path.find(sampler.crd.value)).map(|value| ValidationRule { value }));
    // A rule's `fieldPath` may report a field below the value that the rule is on.
    let depth = rule.map_or(usize::MAX, |path| path.field().steps().len());
    let start: FieldPath = violation.path.steps().into_iter().take(depth).cloned().collect();

    let mut fields = Vec::new();
    let mut waiting = VecDeque::from([start]);
    while fields.len() < MAX_FIELDS
        && let Some(field) = waiting.pop_front()
    {
        let Some(slot) = sampler.slot(&field) else { continue };
        let mut inside = edit::children(resource, &field);
        if rule.is_some() && slot.schema.values().is_none() && slot.schema.items().is_none() {
            let mentioned = slot.names().filter(|name| mentions.names.contains(*name));
            inside = mentioned.map(|name| field.field(name)).collect();
        } else if inside.is_empty() && slot.schema.items().is_some() {
            inside.push(field.index(0));
        } else if inside.is_empty() && slot.schema.values().is_some() {
            inside.push(sampler.concrete(&field.push(FieldStep::EveryValue)));
        }
        waiting.extend(inside);
        fields.push((field, slot));
    }

    // A rule often compares two fields.
    let values = fields.iter().filter_map(|(field, _)| field.find(resource));
    let mut hints = mentions.values();
    // Where a field has no one type, a rule may ask for any.
    hints.extend([true.into(), false.into(), 1.into(), texts::PLAIN.into()]);
    hints.extend(values.filter(|value| value.is_string() || value.is_number()).cloned());
    let of_fields = fields.iter().map(|(field, slot)| changes_of(field, *slot, resource, &mentions, &hints));
    of_fields.filter(|changes| !changes.is_empty()).collect()
}

fn changes_of(
    field: &FieldPath,
    slot: Slot<'_>,
    resource: &Value,
    mentions: &Mentions,
    hints: &[Value],
) -> Vec<Demand> {
    let (schema, current) = (slot.schema, field.find(resource));
    let mut changes = Vec::new();
    if current.is_none() {
        changes.push(Demand::present(field.clone()));
    } else if !field.is_root() && !edit::is_identity(field) {
        changes.push(Demand::absent(field.clone()));
    }
    if schema.items().is_some() {
        let lengths = mentions.sizes().chain([2]).filter(|length| (1..=MAX_ITEMS).contains(length));
        changes.extend(lengths.map(|length| Demand::present(field.index(length - 1))));
    } else if let Some(entry) = schema.values() {
        changes.extend(
            entries(schema, entry, hints).into_iter().map(|(key, value)| Demand::value(field.key(&key), value)),
        );
    } else if !schema.is(JsonType::Object) {
        let fits = fit_test(schema);
        let values = hints.iter().filter(|hint| fits(hint)).cloned().chain(candidates(schema));
        let others = values.filter(|value| Some(value) != current && !value.is_null());
        changes.extend(others.map(|value| Demand::value(field.clone(), value)));
    }
    changes
}

/// Entries to add to a map: under each string that is in play, and under a few more keys.
fn entries(map: Schema<'_>, entry: Schema<'_>, hints: &[Value]) -> Vec<(String, Value)> {
    let value = nth_value(Slot::value(entry), 0);
    let hinted = hints.iter().filter_map(Value::as_str).map(str::to_owned).take(8);
    hinted.chain(keys(map).take(3)).map(|key| (key, value.clone())).collect()
}
