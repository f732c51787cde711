//! Walks the old and new schemas of one version together, and compares what is stored at each field.
//!
//! If the same request gives the same value after pruning and defaulting, what remains is whether that value is still
//! valid (`constraints`, `validations`) and still merges in the same way (`merging`).

use crdgen_core::crd::{Child, Declaration, EMBEDDED, SchemaPath, Slot};

use super::change::Changes;
use super::comparison::Comparison;
use super::rules::{FIELD_REMOVED, TYPE_NARROWED};
use super::wording::show;
use super::{constraints, defaults, merging, validations};
use crate::proof::{Difference, Endpoint, ExampleSearch, Filling, JsonKinds, Prover, Route};

/// One field that both schemas keep, and that they treat differently.
pub struct Pair<'a> {
    pub old: Slot<'a>,
    pub new: Slot<'a>,
    pub difference: &'a Difference<'a>,
    /// Where the new schema is, or would be if it were written as the old one was. This names the field.
    pub path: SchemaPath,
    /// Where it is written. That differs for a field of a struct that has become a map.
    pub written_at: SchemaPath,
    /// Whether server-side apply replaces something around it whole, and so never merges it.
    pub in_atomic: bool,
}

/// Compares the schemas of one version.
pub fn compare(before: Endpoint<'_>, after: Endpoint<'_>, prover: &Prover, changes: &mut Changes) {
    let (old, new) = (before.version.slot(), after.version.slot());
    let Some(difference) = Difference::between(Some(old), Some(new)) else { return };
    let route = Route::new(old, Some(&difference));
    let mut comparison = Comparison { prover, changes, route, before: ExampleSearch::new(before), after };
    let path = after.version.schema_path();
    let pair = Pair { old, new, difference: &difference, written_at: path.clone(), path, in_atomic: false };
    if constraints::types(&mut comparison, &pair) {
        value(&mut comparison, &pair);
    }
}

fn value<'a>(comparison: &mut Comparison<'a, '_>, pair: &Pair<'a>) {
    if pair.old.is_resource() != pair.new.is_resource()
        && let Some(sketch) = comparison.resource_with(JsonKinds::OBJECT)
    {
        let effect = if pair.new.is_resource() {
            "is now an embedded resource, so values without a valid `apiVersion`, `kind` and `metadata` are refused"
        } else {
            "is no longer an embedded resource, so its `metadata` is stored and merged differently"
        };
        let example = comparison.treated_differently(&sketch);
        comparison.changes.add(&TYPE_NARROWED, &pair.path.child(EMBEDDED), effect).example = example;
        return;
    }
    constraints::compare(comparison, pair);
    validations::compare(comparison, pair);
    merging::compare(comparison, pair);

    for (child, difference) in pair.difference.children() {
        let path = child.schema_path(&pair.path);
        comparison.route.push(child);
        match (difference.old, difference.new) {
            (Some(old), Some(new)) => {
                let in_atomic = pair.in_atomic || merging::is_atomic(pair, child);
                let is_entry = child != Child::Item && new.declaration == Declaration::Schema;
                let written_at = if is_entry { Child::Other } else { child }.schema_path(&pair.written_at);
                kept(comparison, &Pair { old, new, difference, path, written_at, in_atomic }, child);
            }
            (Some(_), None) => removed(comparison, child, &path),
            (None, Some(new)) => added(comparison, child, new, &path),
            (None, None) => {}
        }
        comparison.route.pop();
    }
}

fn kept<'a>(comparison: &mut Comparison<'a, '_>, pair: &Pair<'a>, child: Child<'a>) {
    let was_named = matches!(pair.old.declaration, Declaration::Property | Declaration::BuiltIn);
    if pair.new.declaration == Declaration::Property && !was_named {
        comparison.changes.compatible(&pair.path, "is now declared");
    }
    if constraints::types(comparison, pair) {
        defaults::compare(comparison, pair, child);
        value(comparison, pair);
    }
}

fn removed(comparison: &mut Comparison<'_, '_>, child: Child<'_>, path: &SchemaPath) {
    let Some(sketch) = comparison.resource_with(!JsonKinds::ABSENT) else { return };
    let (path, effect) = match child {
        Child::Field(_) => {
            (path.clone(), "is gone, so manifests that set it are refused or lose it, and stored objects lose it")
        }
        // The path of the schema itself would name the parent, and a waiver for that covers its declared fields too.
        _ => (
            path.child("type"),
            "is no longer kept, so manifests with undeclared fields there are refused or lose them",
        ),
    };
    let example = comparison.treated_differently(&sketch);
    comparison.changes.add(&FIELD_REMOVED, &path, effect).example = example;
}

/// No valid request has the field. What its default may break is judged by the checks of the objects around it.
fn added(comparison: &mut Comparison<'_, '_>, child: Child<'_>, new: Slot<'_>, path: &SchemaPath) {
    let effect = match Filling::when_left_out(new) {
        Filling::Default(value) => format!("is new, with the default {}", show(&value)),
        _ if child == Child::Other => "now keeps undeclared fields".to_owned(),
        _ => "is new".to_owned(),
    };
    comparison.changes.compatible(path, effect);
}
