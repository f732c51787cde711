//! Whether the CEL rules at one place still accept what they did.

use std::collections::BTreeSet;

use serde_json::Value;

use super::fields::{Pair, Walk};
use super::proof::{Verdict, cel_format};
use super::rules;
use super::slot::{Key, Slot, list};
use super::wording::shorten;
use crdgen_core::crd::{LIST_TYPE, VALIDATIONS};

pub fn compare(walk: &mut Walk<'_, '_>, Pair { old, new, path, .. }: &Pair<'_>) {
    fn identity(rule: &Value) -> (&str, bool) {
        (rule["rule"].as_str().unwrap_or_default(), rule["optionalOldSelf"] == true)
    }
    let [before, after] =
        [old, new].map(|slot| list(slot.schema, VALIDATIONS).iter().map(identity).collect::<BTreeSet<_>>());
    let mut retyped = Vec::new();
    if !after.is_empty() {
        find_retyped(*old, *new, "self", &mut retyped);
    }
    for (index, rule) in list(new.schema, VALIDATIONS).iter().enumerate() {
        let (text, _) = identity(rule);
        // A name with other characters is spelled differently in a rule.
        let is_retyped = retyped
            .iter()
            .any(|name| text.contains(name) || text.contains("oldSelf") || !name.chars().all(char::is_alphanumeric));
        let is_old = before.contains(&identity(rule));
        if is_old && !is_retyped {
            continue;
        }
        let verdict = walk.prove(|problem, place| problem.rule(place, rule, is_retyped));
        let what = match is_old {
            true if verdict == Verdict::Holds => continue,
            true => format!("changes a type under the rule `{}`", shorten(text)),
            false => format!("has the new rule `{}`", shorten(text)),
        };
        walk.changes.demand(
            &rules::RULE_TIGHTENED,
            &path.child(VALIDATIONS).index(index).child("rule"),
            &what,
            verdict,
        );
    }
    for (text, _) in before.difference(&after) {
        walk.changes.compatible(&path.child(VALIDATIONS), format!("no longer has the rule `{}`", shorten(text)));
    }
}

/// Collects the names of the fields, at or under `name`, in which CEL sees the same value as another type.
fn find_retyped<'a>(old: Slot<'a>, new: Slot<'a>, name: &'a str, found: &mut Vec<&'a str>) {
    if old.is_like(new) || !old.is_written() || !new.is_written() {
        return;
    }
    let cel_type = |schema: &Value| {
        (
            cel_format(schema).map(str::to_owned),
            schema["type"] == "number",
            schema["additionalProperties"].is_object(),
            schema[LIST_TYPE].as_str().is_some_and(|kind| kind != "atomic"),
        )
    };
    if cel_type(old.schema) != cel_type(new.schema) {
        found.push(name);
    }
    for key in Slot::keys(&[old, new]) {
        if let (Some(old), Some(new)) = (old.child(key), new.child(key)) {
            find_retyped(old, new, if let Key::Field(name) = key { name } else { name }, found);
        }
    }
}
