//! Takes objects out of `List` wrappers.

use crdgen_core::crd::SchemaPath;
use serde_json::Value;

use super::layout::{self, Layout};
use super::splice::{self, Splice};
use super::{aliases, structure};
use crate::document::{self, Source};
use crate::lint::Edit;

/// The items of `list` as whole objects, if it is a wrapper and nothing more. A resource that only looks like one,
/// such as an `AllowList` with `items` of its own, is not.
pub fn items(list: &Value) -> Option<Vec<Value>> {
    let is_wrapping = |field: &String| matches!(field.as_str(), "apiVersion" | "kind" | "metadata" | "items");
    if !document::is_list(list) || !list.as_object()?.keys().all(is_wrapping) {
        return None;
    }
    let kind = list["kind"].as_str()?.strip_suffix("List").filter(|kind| !kind.is_empty());
    let items = list["items"].as_array().map_or(&[][..], Vec::as_slice);
    if items.is_empty() && kind.is_some() && document::name_of(list).is_some() {
        return None;
    }
    let whole = |item: &Value| {
        let mut item = item.as_object()?.clone();
        // The server leaves these out of a typed list's items, and kubectl puts them back.
        if !item.contains_key("kind") && item.get("metadata").is_some_and(Value::is_object) {
            item.insert("kind".to_owned(), kind?.into());
            item.entry("apiVersion").or_insert(list.get("apiVersion")?.clone());
        }
        item.get("kind")?.is_string().then(|| item.into())
    };
    items.iter().map(whole).collect()
}

/// `source` with each item of its lists as a document, and how many lists that was.
pub fn unwrap(source: &Source) -> Option<(Source, usize)> {
    let lists: Vec<Option<Vec<Value>>> = source.documents.iter().map(|document| items(&document.value)).collect();
    let count = Some(lists.iter().flatten().count()).filter(|count| *count > 0)?;
    let completed = complete(source, &lists)?;
    let documents = source.documents.iter().zip(&lists);
    let expected: Vec<Value> =
        documents.flat_map(|(document, items)| items.clone().unwrap_or_else(|| vec![document.value.clone()])).collect();

    let attempt = |source: &Source| {
        let wrappers = source.documents.iter().zip(&lists).filter(|(_, items)| items.is_some());
        let splices = wrappers
            .map(|(document, _)| as_documents(Layout::new(source, document)))
            .collect::<Option<Vec<Splice>>>()?;
        splice::apply(source, splices).filter(|next| splice::means(next, &expected))
    };
    // An alias cannot reach from one document into another.
    let next = attempt(&completed).or_else(|| attempt(&aliases::expand(&completed, |_| true)?))?;
    Some((next, count))
}

/// `source` with the `apiVersion` and `kind` that the items of its lists leave out.
fn complete(source: &Source, lists: &[Option<Vec<Value>>]) -> Option<Source> {
    let mut edits: Vec<Vec<Edit>> = vec![Vec::new(); lists.len()];
    for ((document, items), edits) in source.documents.iter().zip(lists).zip(&mut edits) {
        for (index, item) in items.iter().flatten().enumerate() {
            let path = SchemaPath::root().child("items").index(index);
            let missing = ["apiVersion", "kind"]
                .into_iter()
                .filter(|name| document.value["items"][index].get(name) != item.get(name));
            edits.extend(missing.map(|name| Edit::Set(path.child(name), item[name].clone())));
        }
    }
    structure::edit(source, &edits.iter().map(|edits| edits.iter().collect()).collect::<Vec<Vec<&Edit>>>())
}

/// Replaces a wrapper with the text of its items, moved to the margin, and with its comments.
fn as_documents(layout: Layout<'_>) -> Option<Splice> {
    let Layout { text, marks, is_json } = layout;
    let newline = layout.newline();
    // A comment on a value's last line stays with it.
    let end_of = |id| match layout.end(id) {
        end if text[end..].trim_start_matches([' ', '\t']).starts_with('#') => layout::line_end(text, end),
        end => end,
    };
    let wrapper = layout.span(0).start..end_of(0);
    let (mut lines, mut from): (Vec<&str>, usize) = (Vec::new(), wrapper.start);
    for (index, item) in marks.children(marks.find(&SchemaPath::root().child("items"), text)?.value).enumerate() {
        let span = layout.span(item).start..end_of(item);
        lines.extend((index > 0 && !is_json).then_some("---"));
        lines.extend(layout.comments(from..span.start));
        let has_own_margin = !layout.is_flow(item) || layout::starts_line(text, span.start);
        let margin = if has_own_margin { layout::column(text, span.start) } else { 0 };
        lines.extend(text[span.clone()].lines().map(|line| {
            let indent = line.len() - line.trim_start_matches(if is_json { &[' ', '\t'][..] } else { &[' '] }).len();
            &line[indent.min(margin)..]
        }));
        from = span.end;
    }
    lines.extend(layout.comments(from..wrapper.end));
    Some(Splice::new(wrapper, lines.join(newline)))
}
