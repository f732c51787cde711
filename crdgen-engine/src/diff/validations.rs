//! Whether the CEL rules at one field still accept what they did.

use std::collections::BTreeSet;

use crdgen_core::crd::{Child, Schema, VALIDATIONS, ValidationRule, cel_names};
use crdgen_core::server::cel::syntax::{ExprKind, Tree};
use crdgen_core::server::{Validator, Violation};
use serde_json::{Map, Value, json};

use super::comparison::{Comparison, Doubt, is_from};
use super::fields::Pair;
use super::rules;
use super::wording::shorten;
use crate::proof::{only_loosens, selections};
use crate::sample::mentioned_values;

/// The most rules that are gone from a field, and that a new rule there is compared with.
const MAX_REPLACED: usize = 32;

/// What decides a rule's verdicts. Its message does not.
fn identity(rule: ValidationRule<'_>) -> (&str, bool) {
    (rule.expression(), rule.has_optional_old_self())
}

pub fn compare<'a>(comparison: &mut Comparison<'a, '_>, pair: &Pair<'a>) {
    let Pair { old, new, difference, path, .. } = pair;
    let [before, after] = [old, new].map(|slot| BTreeSet::from_iter(slot.schema.rules().map(identity)));
    let gone: Vec<ValidationRule<'_>> = old.schema.rules().filter(|rule| !after.contains(&identity(*rule))).collect();

    for (index, rule) in new.schema.rules().enumerate() {
        let is_old = before.contains(&identity(rule));
        if is_old && !difference.retypes && !difference.changes_default {
            continue;
        }
        let (entry, text) = (path.child(VALIDATIONS).index(index), shorten(rule.expression()));
        let what = match (is_old, difference.retypes) {
            (false, _) => format!("has the new rule `{text}`"),
            (true, true) => format!("changes a type under the rule `{text}`"),
            (true, false) => format!("changes a default under the rule `{text}`"),
        };
        let sketch = comparison.refute(|question, place| {
            question.mention_all(place, rule);
            question.new_rule(place, rule)
        });
        let is_safe =
            || !is_old && (loosens_one_of(comparison, pair, &gone, rule) || passes_defaults(comparison, pair, rule));
        let Some(sketch) = sketch.filter(|_| !is_safe()) else {
            if !is_old {
                comparison.changes.compatible(&entry.child("rule"), what);
            }
            continue;
        };
        let written_at = pair.written_at.child(VALIDATIONS).index(index);
        let doubt = Doubt {
            rule: &rules::RULE_TIGHTENED,
            path: entry.child("rule"),
            what,
            sketch: sketch.with_hints(mentioned_values(rule)),
            is_its_refusal: &|violation: &Violation| is_from(violation, &written_at),
        };
        // A changed default is reported as such, which covers what cannot be shown safe about it.
        if is_old && !difference.retypes {
            comparison.report_if_shown(&doubt);
        } else {
            comparison.report(&doubt);
        }
    }
    for rule in gone {
        let effect = format!("no longer has the rule `{}`", shorten(rule.expression()));
        comparison.changes.compatible(&path.child(VALIDATIONS), effect);
    }
}

/// Whether `rule` is one of the rules that are `gone`, with guards or alternatives added.
fn loosens_one_of(
    comparison: &Comparison<'_, '_>,
    pair: &Pair<'_>,
    gone: &[ValidationRule<'_>],
    rule: ValidationRule<'_>,
) -> bool {
    let tree = |rule: ValidationRule<'_>| comparison.prover.tree(rule).filter(|_| !rule.has_optional_old_self());
    let Some(new) = tree(rule).filter(|_| !pair.difference.retypes) else { return false };
    // A rule with `oldSelf` says nothing of a resource that is being created.
    let runs_as_often = |old: &Tree| !mentions(old, "oldSelf") || mentions(&new, "oldSelf");
    gone.iter()
        .take(MAX_REPLACED)
        .filter_map(|old| tree(*old))
        .any(|old| runs_as_often(&old) && only_loosens(&old, &new))
}

fn mentions(tree: &Tree, variable: &str) -> bool {
    count_of(tree, variable) > 0
}

fn count_of(tree: &Tree, variable: &str) -> usize {
    tree.nodes.iter().filter(|node| matches!(&node.kind, ExprKind::Ident(name) if name == variable)).count()
}

/// Whether `rule` reads only new fields, and passes what they default to. No valid request sets one, so running the
/// rule once is a proof, whatever functions it calls.
fn passes_defaults(comparison: &Comparison<'_, '_>, pair: &Pair<'_>, rule: ValidationRule<'_>) -> bool {
    let Some(tree) = comparison.prover.tree(rule).filter(|tree| !mentions(tree, "oldSelf")) else { return false };
    let (mut fields, mut selected) = (Map::new(), 0);
    for id in 0..tree.nodes.len() {
        let Some(("self", names)) = selections(&tree, id) else { continue };
        let [spelled] = names[..] else { continue };
        let name = cel_names::unescape(spelled).unwrap_or(spelled.into());
        let is_new = pair.difference.child(Child::Field(&name)).is_some_and(|field| field.old.is_none());
        let Some(field) = pair.new.schema.property(&name).filter(|_| is_new) else { return false };
        fields.insert(name.into_owned(), field.value.clone());
        selected += 1;
    }
    if selected != count_of(&tree, "self") {
        return false;
    }
    let holder = json!({"type": "object", "properties": fields, VALIDATIONS: [rule.value]});
    Validator::new(Schema::new(&holder), comparison.prover.version).admit(&Value::Object(Map::new())).is_stored()
}
