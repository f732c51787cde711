use std::collections::BTreeSet;

use crdgen_core::crd::{Child, Declaration, JsonType, SchemaPath, Slot};

use crate::finding::{Level, Profile, Rule};
use crate::lint::versions::{WEBHOOK_IN_RUST, unconverted_trips};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "lossy-versions",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "Versions with different fields have no conversion webhook",
    explanation: "\
Without a webhook the server converts an object by changing its `apiVersion` and pruning the fields that the other version
lacks. A field that the storage version lacks is accepted and never stored. A field that a served version lacks is lost
when a client of that version reads an object and writes it back. The server reports neither.

This is an error in a CRD that is generated from your types, and a warning in a file, which the server does accept.

Give the versions the same fields, stop serving the old one, or declare a webhook with `#[crd(conversion_webhook(...))]`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let level = if crd.options.is_generated { Level::Error } else { Level::Warning };
    for (from, into) in unconverted_trips(crd.crd) {
        let mut lost = Vec::new();
        find_pruned(from.slot(), into.slot(), &from.schema_path(), &mut lost);
        lost.dedup();
        let (ours, theirs) = (from.name(), into.name());
        for (path, loss) in lost {
            let message = match (loss, into.is_storage()) {
                (Loss::Field, true) => {
                    format!("this field of {ours} is never stored: the storage version {theirs} lacks it")
                }
                (Loss::Field, false) => {
                    format!("this field of {ours} is lost when an object is updated through {theirs}")
                }
                (Loss::Content, true) => format!("{ours} takes fields here that the storage version {theirs} prunes"),
                (Loss::Content, false) => {
                    format!("{ours} keeps fields here that are lost when an object is updated through {theirs}")
                }
            };
            report
                .add(&path, message)
                .level(level)
                .help("give both versions the field, or convert between them with a webhook")
                .help_in_rust(format!("give the type of {theirs} the same field, or {WEBHOOK_IN_RUST}"));
        }
    }
}

/// What is pruned at a place.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Loss {
    /// The declared field itself.
    Field,
    /// Members that the schema lets through without naming them.
    Content,
}

/// Adds the outermost places under `from`, whose schema is at `path`, where it keeps something that `into` prunes.
fn find_pruned(from: Slot<'_>, into: Slot<'_>, path: &SchemaPath, lost: &mut Vec<(SchemaPath, Loss)>) {
    let has_nothing_to_lose = matches!(from.declaration, Declaration::Emptied | Declaration::Forbidden);
    if has_nothing_to_lose || from.is_metadata() || keeps_everything(into) {
        return;
    }
    if !from.is_described() && !into.is_described() {
        lost.push((path.clone(), Loss::Content));
        return;
    }
    // Where `from` lets any value through, only those that `into` would take are of interest.
    let shape = if from.is_described() { from.schema } else { into.schema };
    let can_be = |wanted: JsonType| !shape.is_int_or_string() && shape.json_type().is_none_or(|only| only == wanted);
    let path_of =
        |slot: Slot<'_>, child: Child<'_>| if slot.is_described() { child.schema_path(path) } else { path.clone() };

    if can_be(JsonType::Array) {
        find_pruned(from.item(), into.item(), &path_of(from.item(), Child::Item), lost);
    }
    if !can_be(JsonType::Object) {
        return;
    }
    for name in from.names().collect::<BTreeSet<&str>>() {
        let path = Child::Field(name).schema_path(path);
        match (from.field(name), into.field(name)) {
            (Some(from), Some(into)) => find_pruned(from, into, &path, lost),
            _ => lost.push((path, Loss::Field)),
        }
    }
    let Some(other) = from.child(Child::Other).filter(|other| other.declaration != Declaration::Forbidden) else {
        return;
    };
    let Some(other_there) = into.child(Child::Other) else { return lost.push((path.clone(), Loss::Content)) };
    let named_only_there = into.schema.properties().filter(|(name, _)| from.schema.property(name).is_none());
    for there in named_only_there.filter_map(|(name, _)| into.field(name)).chain([other_there]) {
        let found = lost.len();
        find_pruned(other, there, &path_of(other, Child::Other), lost);
        // One schema stands for all these members, so more of them would only repeat the findings.
        if lost.len() > found {
            return;
        }
    }
}

fn keeps_everything(slot: Slot<'_>) -> bool {
    let is_preserved = |child: Child<'_>| slot.child(child).is_some_and(|it| it.declaration == Declaration::Preserved);
    !slot.schema.has_properties() && is_preserved(Child::Other) && is_preserved(Child::Item)
}
