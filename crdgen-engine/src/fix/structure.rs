//! Makes the edits that name a path: in the value, and in the text, which must then agree.

use std::collections::{BTreeMap, HashSet};

use crdgen_core::crd::{SchemaPath, Step, dropped};
use serde_json::Value;

use super::container::{self, EntryEdits};
use super::layout::Layout;
use super::splice::{self, Splice};
use super::{Round, aliases};
use crate::document::{Document, MarkId, Source};
use crate::lint::{Edit, Repair};

/// Writing out one alias can put an edit under another.
const MOST_EXPANSIONS: usize = 8;

/// Makes the structural edits of `repairs`, and says which findings that repairs.
pub fn apply(source: &Source, repairs: &[&Repair]) -> Option<Round> {
    let is_structural = |edit: &Edit| matches!(edit, Edit::Remove(_) | Edit::Set(..));
    let has_merges = source.text.contains("<<");
    let can_be_made = |repair: &&Repair| {
        let uncovers =
            |edit: &Edit| has_merges && uncovers_merged(&source.documents[repair.document], &source.text, edit);
        repair.edits.iter().any(is_structural) && !repair.edits.iter().any(uncovers)
    };
    let repairs: Vec<&Repair> = repairs.iter().copied().filter(can_be_made).collect();
    repairs.first()?;
    let mut edits = vec![Vec::new(); source.documents.len()];
    repairs.iter().for_each(|repair| edits[repair.document].extend(&repair.edits));
    Some(Round { source: edit(source, &edits)?, repaired: repairs.iter().map(|repair| repair.finding).collect() })
}

/// `source` with `edits`, which has a list for each document.
pub fn edit(source: &Source, edits: &[Vec<&Edit>]) -> Option<Source> {
    let edits: Vec<Vec<&Edit>> = edits.iter().map(|edits| without_conflicts(edits)).collect();
    let documents = source.documents.iter().zip(&edits);
    let expected: Vec<Value> = documents.map(|(document, edits)| edited(document.value.clone(), edits)).collect();

    let mut expanded = None;
    for _ in 0..MOST_EXPANSIONS {
        let source = expanded.as_ref().unwrap_or(source);
        let mut splices = Vec::new();
        for (document, edits) in source.documents.iter().zip(&edits) {
            splices.extend(in_text(Layout::new(source, document), edits)?);
        }
        if let Some(next) = splice::apply(source, splices.clone()).filter(|next| splice::means(next, &expected)) {
            return Some(next);
        }
        // Some of the text that changed is shared with a place that must not.
        let is_touched = |shared: &std::ops::Range<usize>| {
            splices.iter().any(|splice| splice.span.start <= shared.end && shared.start <= splice.span.end)
        };
        expanded = Some(aliases::expand(source, is_touched)?);
    }
    None
}

/// Where one rule mends a value and another would remove it, it is mended.
fn without_conflicts<'a>(edits: &[&'a Edit]) -> Vec<&'a Edit> {
    let set: HashSet<&SchemaPath> =
        edits.iter().filter_map(|edit| if let Edit::Set(path, _) = edit { Some(path) } else { None }).collect();
    edits.iter().copied().filter(|edit| !matches!(edit, Edit::Remove(path) if set.contains(path))).collect()
}

fn edited(mut value: Value, edits: &[&Edit]) -> Value {
    let mut removals = Vec::new();
    for edit in edits {
        match edit {
            Edit::Remove(path) => removals.push(path.clone()),
            Edit::Set(path, new) => match (path.parent().and_then(|parent| parent.find_mut(&mut value)), path.last()) {
                (Some(Value::Object(members)), Some(Step::Field(name) | Step::Key(name))) => {
                    members.insert(name.to_string(), new.clone());
                }
                (Some(Value::Array(items)), Some(Step::Index(index))) if *index < items.len() => {
                    items[*index] = new.clone()
                }
                _ => {}
            },
            Edit::Rewrite(..) | Edit::ReEncode | Edit::UnwrapList => {}
        }
    }
    dropped::remove_all(&mut value, removals);
    value
}

fn in_text(layout: Layout<'_>, edits: &[&Edit]) -> Option<Vec<Splice>> {
    let Layout { marks, text, .. } = layout;
    let mut changes: BTreeMap<MarkId, EntryEdits<'_>> = BTreeMap::new();
    for edit in edits {
        let (path, new) = match edit {
            Edit::Remove(path) => (path, None),
            Edit::Set(path, new) => (path, Some(new)),
            Edit::Rewrite(..) | Edit::ReEncode | Edit::UnwrapList => continue,
        };
        match (marks.find(path, text), new) {
            (Some(entry), None) => {
                changes.entry(marks.parent(entry.value)?).or_default().removed.insert(entry.value);
            }
            (Some(entry), Some(new)) => {
                changes.entry(marks.parent(entry.value)?).or_default().replaced.insert(entry.value, new);
            }
            (None, Some(new)) => {
                let object = marks.resolve(marks.find(path.parent()?, text)?.value);
                changes.entry(object).or_default().added.insert(path.last()?.name()?, new);
            }
            (None, None) => {}
        }
    }
    Some(changes.iter().flat_map(|(id, changes)| container::splices(layout, *id, changes)).collect())
}

/// Whether `edit` removes a member that overrides one from a merge, which would then apply.
fn uncovers_merged(document: &Document, text: &str, edit: &Edit) -> bool {
    let Document { marks, value: root, .. } = document;
    let Edit::Remove(path) = edit else { return false };
    let (Some(entry), Some(name)) = (marks.find(path, text), path.last().and_then(Step::name)) else { return false };
    let mut merges = marks
        .parent(entry.value)
        .into_iter()
        .flat_map(|object| marks.children(object))
        .filter(|key| marks.all()[*key].is_merge);
    merges.any(|merge| {
        let sources =
            std::iter::once(merge + 1).chain(marks.children(merge + 1)).filter(|id| marks.resolve(*id) != *id);
        let mut merged = sources.filter_map(|alias| marks.path(marks.resolve(alias), text).find(root));
        merged.any(|merged| merged.get(name).is_some_and(|value| Some(value) != path.find(root)))
    })
}
