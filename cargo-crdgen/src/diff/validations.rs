//! Whether the CEL rules at one place still accept what they did.

use std::collections::BTreeSet;

use crdgen_core::crd::{Child, JsonType, ListType, Schema, Slot, VALIDATIONS, ValidationRule};

use super::fields::{Comparison, Pair};
use super::proof::{Conclusion, cel_format, children, stored_child};
use super::rules;
use super::wording::shorten;

pub fn compare(walk: &mut Comparison<'_, '_>, Pair { old, new, path, .. }: &Pair<'_>) {
    fn identity(rule: ValidationRule<'_>) -> (&str, bool) {
        (rule.expression(), rule.has_optional_old_self())
    }
    let [before, after] = [old, new].map(|slot| BTreeSet::from_iter(slot.schema.rules().map(identity)));
    let mut retyped = Vec::new();
    if !after.is_empty() {
        find_retyped(*old, *new, "self", &mut retyped);
    }
    for (index, rule) in new.schema.rules().enumerate() {
        let (text, _) = identity(rule);
        // A name with other characters is spelled differently in a rule.
        let is_retyped = retyped
            .iter()
            .any(|name| text.contains(name) || text.contains("oldSelf") || !name.chars().all(char::is_alphanumeric));
        let is_old = before.contains(&identity(rule));
        if is_old && !is_retyped {
            continue;
        }
        let conclusion = walk.prove(|question, place| question.rule(place, rule, is_retyped));
        let what = match is_old {
            true if conclusion == Conclusion::Holds => continue,
            true => format!("changes a type under the rule `{}`", shorten(text)),
            false => format!("has the new rule `{}`", shorten(text)),
        };
        walk.changes.demand(
            &rules::RULE_TIGHTENED,
            &path.child(VALIDATIONS).index(index).child("rule"),
            &what,
            conclusion,
        );
    }
    for (text, _) in before.difference(&after) {
        walk.changes.compatible(&path.child(VALIDATIONS), format!("no longer has the rule `{}`", shorten(text)));
    }
}

/// Collects the names of the fields, at or under `name`, in which CEL sees the same value as another type.
fn find_retyped<'a>(old: Slot<'a>, new: Slot<'a>, name: &'a str, found: &mut Vec<&'a str>) {
    if old.is_like(new) || !old.is_described() || !new.is_described() {
        return;
    }
    let cel_type = |schema: Schema<'_>| {
        (
            cel_format(schema),
            schema.is(JsonType::Number),
            schema.values().is_some(),
            schema.list_type() != ListType::Atomic,
        )
    };
    if cel_type(old.schema) != cel_type(new.schema) {
        found.push(name);
    }
    for key in children(&[old, new]) {
        if let (Some(old), Some(new)) = (stored_child(old, key), stored_child(new, key)) {
            find_retyped(old, new, if let Child::Field(name) = key { name } else { name }, found);
        }
    }
}
