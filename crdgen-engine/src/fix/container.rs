//! The splices that remove, replace and add entries of one list or object. Comments are never removed.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde_json::Value;

use super::inline;
use super::layout::{self, Layout, WrittenEntry};
use super::splice::Splice;
use crate::document::MarkId;

/// What is to happen to the entries of one list or object.
#[derive(Debug, Default)]
pub struct EntryEdits<'a> {
    /// By the mark of their value.
    pub removed: BTreeSet<MarkId>,
    pub replaced: BTreeMap<MarkId, &'a Value>,
    pub added: BTreeMap<&'a str, &'a Value>,
}

/// The splices that make `changes` to the list or object `id`.
pub fn splices(layout: Layout<'_>, id: MarkId, changes: &EntryEdits<'_>) -> Vec<Splice> {
    let entries = layout.entries(id);
    let container = Container { layout, id, entries: &entries };
    let name = |entry: &WrittenEntry| entry.key.map(|key| layout.marks.name(key, layout.text));
    // An earlier member of the same name would take a removed one's place.
    let names: BTreeSet<&str> =
        entries.iter().filter(|it| changes.removed.contains(&it.value)).filter_map(name).collect();
    let goes = |entry: &WrittenEntry| {
        changes.removed.contains(&entry.value) || name(entry).is_some_and(|it| names.contains(it))
    };
    let mut is_removed: Vec<bool> = entries.iter().map(goes).collect();

    let mut splices: Vec<Splice> = (entries.iter())
        .filter_map(|entry| Some(container.replace(entry, changes.replaced.get(&entry.value)?)))
        .collect();
    let added: Vec<String> =
        changes.added.iter().map(|(name, value)| inline::member(name, value, layout.is_json)).collect();
    if !added.is_empty() {
        splices.push(match is_removed.iter().position(|goes| *goes) {
            Some(index) => {
                is_removed[index] = false;
                let entry = &entries[index];
                container.keeping_comments(entry.span.clone(), &added.join(&container.separator(entry)))
            }
            None => container.add(&added),
        });
    }
    let mut first = 0;
    for run in is_removed.chunk_by(|one, next| one == next) {
        if run[0] {
            splices.extend(container.remove(first..first + run.len()));
        }
        first += run.len();
    }
    splices
}

struct Container<'a> {
    layout: Layout<'a>,
    id: MarkId,
    entries: &'a [WrittenEntry],
}

impl Container<'_> {
    /// Replaces `span` with `text`, after the comments that were in it.
    fn keeping_comments(&self, span: Range<usize>, text: &str) -> Splice {
        let before = &self.layout.text[..span.start];
        let space = if before.is_empty() || before.ends_with(char::is_whitespace) { "" } else { " " };
        let comments = self.layout.comments(span.clone()).into_iter();
        let comments: String = comments.map(|it| [space, it, &self.layout.line_break(span.start)].concat()).collect();
        Splice::new(span, comments + text)
    }

    /// What goes between `entry` and a new neighbour.
    fn separator(&self, entry: &WrittenEntry) -> String {
        let (text, start) = (self.layout.text, entry.span.start);
        match self.layout.is_flow(self.id) {
            false => self.layout.line_break(start),
            true if !layout::starts_line(text, start) => ", ".to_owned(),
            true => [",", self.layout.newline(), &text[start - layout::column(text, start)..start]].concat(),
        }
    }

    fn replace(&self, entry: &WrittenEntry, value: &Value) -> Splice {
        let Layout { text, marks, is_json } = self.layout;
        if self.layout.is_inline(entry.value) {
            return Splice::new(self.layout.span(entry.value), inline::value(value, is_json));
        }
        let whole = match entry.key {
            Some(key) => inline::member(marks.name(key, text), value, is_json),
            None if self.layout.is_flow(self.id) => inline::value(value, is_json),
            None => format!("- {}", inline::value(value, is_json)),
        };
        self.keeping_comments(entry.span.clone(), &whole)
    }

    fn add(&self, members: &[String]) -> Splice {
        let is_flow = self.layout.is_flow(self.id);
        // After the last short member, so that no comment is parted from what it describes.
        let short = self.entries.iter().rfind(|entry| self.layout.is_inline(entry.value));
        let (at, text) = match (short, self.entries.first()) {
            (Some(entry), _) => {
                let separator = self.separator(entry);
                let at = if is_flow { entry.span.end } else { layout::line_end(self.layout.text, entry.span.end) };
                (at, separator.clone() + &members.join(&separator))
            }
            (None, Some(first)) => (first.span.start, members.join(&self.separator(first)) + &self.separator(first)),
            (None, None) => (self.layout.span(self.id).start + 1, members.join(", ")),
        };
        Splice::new(at..at, text)
    }

    /// Removes neighbouring entries.
    fn remove(&self, run: Range<usize>) -> Vec<Splice> {
        let (start, end) = (self.entries[run.start].span.start, self.entries[run.end - 1].span.end);
        let (previous, next) = (self.entries[..run.start].last(), self.entries.get(run.end));
        let is_flow = self.layout.is_flow(self.id);
        vec![match (previous, next) {
            (None, None) => self.empty(start..end),
            _ if !is_flow && layout::starts_line(self.layout.text, start) => {
                return self.entries[run].iter().map(|entry| self.remove_lines(entry)).collect();
            }
            // The next entry moves up, to follow the comma or dash that this one followed.
            (_, Some(next)) => self.keeping_comments(start..next.span.start, ""),
            (Some(previous), None) => self.keeping_comments(previous.span.end..end, ""),
        }]
    }

    fn remove_lines(&self, entry: &WrittenEntry) -> Splice {
        let text = self.layout.text;
        let mut lines =
            entry.span.start - layout::column(text, entry.span.start)..layout::next_line(text, entry.span.end);
        let indent = &text[lines.start..entry.span.start];
        // A deeper comment that follows would join a block scalar above, so it moves out with those inside.
        let mut end = lines.end;
        for line in text[end..].split_inclusive('\n') {
            end += line.len();
            match line.trim_start() {
                "" => {}
                rest if rest.starts_with('#') && line.len() - rest.len() > indent.len() => lines.end = end,
                _ => break,
            }
        }
        let comments = self.layout.comments(lines.clone()).into_iter();
        Splice::new(lines, comments.flat_map(|comment| [indent, comment, self.layout.newline()]).collect::<String>())
    }

    /// Removes every entry. With none, a block would be read as null, so it gets brackets.
    fn empty(&self, entries: Range<usize>) -> Splice {
        if self.layout.is_flow(self.id) {
            let span = self.layout.span(self.id);
            return self.keeping_comments(span.start + 1..span.end - 1, "");
        }
        let brackets = if self.entries[0].key.is_some() { "{}" } else { "[]" };
        let key_end = self.id.checked_sub(1).map(|key| self.layout.span(key).end);
        match key_end.filter(|end| self.layout.text.get(*end..entries.start).is_some_and(|gap| gap.trim() == ":")) {
            Some(end) if self.layout.comments(entries.clone()).is_empty() => {
                Splice::new(end..entries.end, format!(": {brackets}"))
            }
            // A block list may stand at its key's own indentation, and brackets may not.
            _ if self.entries[0].key.is_none() => self.keeping_comments(entries, "  []"),
            _ => self.keeping_comments(entries, brackets),
        }
    }
}
