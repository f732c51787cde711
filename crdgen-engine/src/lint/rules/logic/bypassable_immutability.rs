use std::borrow::Cow;

use cel::common::ast::operators as op;
use crdgen_core::crd::{Child, Edge, FieldPath, FieldStep, JsonType, SchemaNode, cel_names};
use crdgen_core::server::cel::syntax::{Id, Tree};
use serde_json::Value;

use super::{PlacedRule, each_rule};
use crate::finding::{Example, Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};
use crate::proof::{ExampleSearch, Formula, JsonKinds, Premises, Route, call, selections};
use crate::sample::{candidates, edit, nth_value};

pub const RULE: Rule = Rule {
    name: "bypassable-immutability",
    profiles: &[Profile::Apiserver],
    level: Level::Warning,
    summary: "A field that `self == oldSelf` protects can be removed, and added again with another value",
    explanation: "\
The server runs a rule with `oldSelf` only when the field is there both before and after an update. So an optional field
with `self == oldSelf` can still be changed in two steps: one update removes it, and the next gives it a new value.

Forbid the removal with a rule on the object that holds the field, or require the field:

```yaml
x-kubernetes-validations:
- rule: '!has(oldSelf.class) || has(self.class)'
  message: class cannot be removed once set
```

In Rust, `#[schemars(transform = field::immutable)]` writes both rules.

It is a note when the field itself cannot go, but an optional object around it can. Removing an item of a list or an entry
of a map is taken to be meant, and so is removing a whole `spec` or `status` for the sake of a field inside it.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

/// The most resources that are tried to get a first value stored, and the most other values that are tried after it.
const TRIES: usize = 20;
const MAX_VALUES: usize = 24;

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    each_rule(crd, |placed, search| {
        let Some(tree) = crd.prover.tree(placed.rule) else { return };
        for (id, names) in (0..tree.nodes.len()).filter_map(|id| Some((id, kept_equal(&tree, id)?))) {
            let Some(names) = names.into_iter().map(cel_names::unescape).collect::<Option<Vec<_>>>() else { continue };
            let route = Route::to(placed.node);
            let field = names.iter().fold(route.field(), |path, name| path.field(name));
            let Some(removed) = removable(search, &field) else { continue };
            if removed == field && is_removal_refused(crd, placed.node, &names) {
                continue;
            }

            let mut question = crd.prover.ask(&route);
            let place = names.iter().fold(question.subject(), |place, name| question.child(place, Child::Field(name)));
            let Some(sketch) = question.find(!Formula::is(place, JsonKinds::BLANK), Premises::Valid) else { continue };
            let is_set_and_stored = |first: &Example| {
                field.find(&first.resource).is_some_and(|value| !value.is_null())
                    && search.endpoint.judge(first).is_some_and(|verdict| verdict.is_stored())
            };
            let Some(first) = search.find(&sketch.created(), TRIES, is_set_and_stored) else { continue };
            let Some(example) = example(placed, search, first.resource, &field, &removed) else { continue };
            let Some(name) = removed.last().and_then(FieldStep::name).and_then(cel_names::escape) else { continue };

            let shown = |field: &FieldPath| format!("`{}`", for_every_item(field));
            let how = if removed == field { "it".to_owned() } else { shown(&removed) };
            let holder = removed.parent().filter(|parent| !parent.is_root()).map_or("the root".to_owned(), shown);
            let draft = report
                .add(
                    &placed.path(),
                    format!("{} can still be changed, by removing {how} and adding it again", shown(&field)),
                )
                .within(tree[id].at..tree[id].at + "==".len())
                .detail(steps(&example))
                .example(example)
                .help(format!("add the rule `!has(oldSelf.{name}) || has(self.{name})` to {holder}"));
            if removed == field {
                draft.help_in_rust(
                    "use `#[schemars(transform = field::immutable)]`, which also forbids removing the field",
                );
            } else {
                draft.level(Level::Note);
            }
        }
    });
}

/// The names that lead from `self` to a field, if `id` compares that field with its old value.
fn kept_equal(tree: &Tree, id: Id) -> Option<Vec<&str>> {
    let (op::EQUALS | op::NOT_EQUALS, &[a, b]) = call(tree, id)? else { return None };
    let side = |id: Id| match call(tree, id) {
        Some(("value" | "orValue", &[optional, ..])) => selections(tree, optional),
        _ => selections(tree, id),
    };
    match (side(a)?, side(b)?) {
        (("self", now), ("oldSelf", before)) | (("oldSelf", before), ("self", now)) if now == before => Some(now),
        _ => None,
    }
}

/// `field`, or else the nearest object around it, if the schema lets an update take that away.
fn removable(search: &ExampleSearch<'_>, field: &FieldPath) -> Option<FieldPath> {
    let mut candidate = field;
    while let (Some(parent), Some(FieldStep::Field(name))) = (candidate.parent(), candidate.last()) {
        let (holder, slot) = (search.sampler.slot(parent)?, search.sampler.slot(candidate)?);
        if (candidate != field && parent.is_root()) || holder.schema.property(name).is_none() {
            return None;
        }
        if slot.schema.is_nullable() || !holder.always_has(name) {
            return Some(candidate.clone());
        }
        candidate = parent;
    }
    None
}

/// Whether the rules are sure to refuse an update that removes the field which `names` lead to from `node`.
fn is_removal_refused(crd: &CrdUnderCheck<'_>, node: &SchemaNode<'_>, names: &[Cow<'_, str>]) -> bool {
    if let ([], Some(holder), Edge::Property(name)) = (names, node.parent(), node.edge) {
        return is_removal_refused(crd, holder, &[name.into()]);
    }
    let removal = crd.prover.refute(&Route::to(node), |question, holder| {
        let [now, before] = [holder, question.before(holder)]
            .map(|start| names.iter().fold(start, |place, name| question.child(place, Child::Field(name))));
        Formula::is(holder, JsonKinds::BLANK) | question.is_set(before).implies(question.is_set(now))
    });
    removal.is_none()
}

/// A resource that is stored as `first`, then without `removed`, and then with a value that the rule
/// would have refused.
fn example(
    placed: &PlacedRule<'_, '_>,
    search: &ExampleSearch<'_>,
    first: Value,
    field: &FieldPath,
    removed: &FieldPath,
) -> Option<Example> {
    let write = |stored: Option<&Value>, resource: &Value| {
        search.affords(resource).then(|| search.endpoint.write(stored, resource))
    };
    let stored = write(None, &first)?.into_stored()?;
    let removals = [edit::without(&first, removed), edit::with(&first, removed, Value::Null)];
    let (without, stored_without) = removals.into_iter().find_map(|without| {
        let written = write(Some(&stored), &without)?.into_stored()?;
        removed.find(&written).is_none_or(Value::is_null).then_some((without, written))
    })?;

    let entry = placed.entry();
    let changed = others(search, &first, field).take(MAX_VALUES).find(|changed| {
        let directly = write(Some(&stored), changed);
        directly.is_some_and(|verdict| verdict.violations().iter().any(|it| it.schema_path.as_ref() == Some(&entry)))
            && write(Some(&stored_without), changed).is_some_and(|verdict| verdict.is_stored())
    })?;
    Some(Example { resource: changed, field: field.clone(), earlier: vec![first, without] })
}

/// Copies of `resource` with other values in `field`. An object may differ by one more member.
fn others(search: &ExampleSearch<'_>, resource: &Value, field: &FieldPath) -> impl Iterator<Item = Value> {
    let slot = search.sampler.slot(field);
    let values = slot.into_iter().flat_map(|slot| candidates(slot.schema)).filter(|value| !value.is_null());
    let members = slot.into_iter().filter(|slot| slot.schema.is(JsonType::Object)).flat_map(|slot| {
        slot.schema.properties().filter_map(move |(name, _)| Some((name, nth_value(slot.field(name)?, 1))))
    });
    let replaced = values.map(|value| edit::with(resource, field, value));
    replaced.chain(members.map(|(name, value)| edit::with(resource, &field.field(name), value)))
}

fn steps(example: &Example) -> String {
    let value = |resource: &Value| example.field.find(resource).map(Value::to_string).unwrap_or_default();
    format!("the server takes {}, then the removal, then {}", value(&example.earlier[0]), value(&example.resource))
}

/// `field` as a schema knows it, whichever item or entry an example has.
fn for_every_item(field: &FieldPath) -> FieldPath {
    let general = field.steps().into_iter().map(|step| match step {
        FieldStep::Index(_) => FieldStep::EveryItem,
        FieldStep::Key(_) => FieldStep::EveryValue,
        step => step.clone(),
    });
    general.collect()
}
