//! Where each key and value of a document is written.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use crdgen_core::crd::{SchemaPath, Step};

/// The place of a [`Mark`] in its [`Marks`].
pub type MarkId = usize;

/// How a key or value is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    /// A scalar with no quotes. An omitted value is one, with an empty span.
    Plain,
    /// `'text'`.
    SingleQuoted,
    /// `"text"`.
    DoubleQuoted,
    /// `|` or `>`. The span is the content, without that header.
    Block,
    /// `*anchor`.
    Alias,
    /// A list, in brackets if `flow`.
    List {
        /// Whether it is written in brackets.
        flow: bool,
    },
    /// An object, in braces if `flow`.
    Object {
        /// Whether it is written in braces.
        flow: bool,
    },
}

impl Style {
    /// Whether it is a list in brackets or an object in braces.
    pub fn is_flow(self) -> bool {
        matches!(self, Style::List { flow: true } | Style::Object { flow: true })
    }
}

/// One key or value as it is written.
#[derive(Clone, Debug)]
pub struct Mark {
    /// Its bytes, with quotes and brackets but without an anchor or tag.
    pub span: Range<usize>,
    /// How it is written.
    pub style: Style,
    /// Whether it is a key. Its value is then the next mark.
    pub is_key: bool,
    /// Whether it is the merge key `<<`.
    pub is_merge: bool,
    /// Whether it has a tag such as `!!str`.
    pub is_tagged: bool,
    /// Whether it has an anchor, so that aliases may share it.
    pub is_anchored: bool,
    pub(super) parent: u32,
    /// Its place among its parent's items or members.
    pub(super) ordinal: u32,
    /// The mark after its last descendant.
    pub(super) end: u32,
}

/// Where the value at some path is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Entry {
    /// Its key, if it is a member of an object.
    pub key: Option<MarkId>,
    /// The value, or the alias that stands for it.
    pub value: MarkId,
    /// Whether an alias or merge leads here, so that the text belongs to another place too.
    pub is_aliased: bool,
}

/// The marks of one document, in the order of the text. Mark 0 is the root.
#[derive(Debug, Default)]
pub struct Marks {
    pub(super) all: Vec<Mark>,
    /// The keys that do not read as they are written.
    pub(super) names: HashMap<MarkId, String>,
    /// What each alias stands for.
    pub(super) targets: HashMap<MarkId, MarkId>,
    /// The contents of each list and object that a lookup has passed through.
    contents: Mutex<HashMap<MarkId, HashMap<Step, Entry>>>,
    /// The paths that have been asked for and those above them, so that later ones share their beginnings.
    paths: Mutex<HashMap<MarkId, SchemaPath>>,
}

impl Marks {
    pub(super) fn with_room(count: usize) -> Self {
        Self { all: Vec::with_capacity(count), ..Self::default() }
    }

    /// Every mark. A mark's index is its [`MarkId`].
    pub fn all(&self) -> &[Mark] {
        &self.all
    }

    /// The list or object that holds `id`.
    pub fn parent(&self, id: MarkId) -> Option<MarkId> {
        (id > 0).then(|| self.all[id].parent as usize)
    }

    /// The mark after `id` and all that it holds.
    pub fn end(&self, id: MarkId) -> MarkId {
        self.all[id].end as usize
    }

    /// The items of a list, or the keys and values of an object in turn.
    pub fn children(&self, id: MarkId) -> impl Iterator<Item = MarkId> + '_ {
        let inside = move |child: MarkId| (child < self.all[id].end as usize).then_some(child);
        std::iter::successors(inside(id + 1), move |child| inside(self.all[*child].end as usize))
    }

    /// The name that the key `id` gives its member. `text` is the source's.
    pub fn name<'a>(&'a self, id: MarkId, text: &'a str) -> &'a str {
        self.names.get(&id).map_or_else(|| written_name(&self.all[id], text), String::as_str)
    }

    /// The path, from the document's root, of the value that `id` is or is the key of.
    pub fn path(&self, id: MarkId, text: &str) -> SchemaPath {
        self.remembered_path(id, text, &mut self.paths.lock().unwrap_or_else(PoisonError::into_inner))
    }

    fn remembered_path(&self, id: MarkId, text: &str, known: &mut HashMap<MarkId, SchemaPath>) -> SchemaPath {
        let Some(parent) = self.parent(id) else { return SchemaPath::root() };
        if let Some(path) = known.get(&id) {
            return path.clone();
        }
        let (path, mark) = (self.remembered_path(parent, text, known), &self.all[id]);
        let path = match self.all[parent].style {
            Style::List { .. } if parent > 0 && self.all[parent - 1].is_merge => path,
            Style::List { .. } => path.index(mark.ordinal as usize),
            _ => match if mark.is_key { id } else { id - 1 } {
                key if self.all[key].is_merge => path,
                key => path.child(self.name(key, text)),
            },
        };
        known.entry(id).or_insert(path).clone()
    }

    /// Where the value at `path` is written.
    pub fn find(&self, path: &SchemaPath, text: &str) -> Option<Entry> {
        let (entry, is_exact) = self.nearest(path, text);
        is_exact.then_some(entry)
    }

    /// Where the value at `path` is written or, if there is none, the nearest value above it; and which of the two.
    pub fn nearest(&self, path: &SchemaPath, text: &str) -> (Entry, bool) {
        let mut contents = self.contents.lock().unwrap_or_else(PoisonError::into_inner);
        let mut entry = Entry { key: None, value: 0, is_aliased: false };
        for step in path.steps() {
            let id = self.resolve(entry.value);
            let next = self.among_few(id, step, text).unwrap_or_else(|| {
                let step = step.name().map_or_else(|| step.clone(), |name| Step::Key(name.into()));
                contents.entry(id).or_insert_with(|| self.list_contents(id, text)).get(&step).copied()
            });
            let Some(next) = next else { return (entry, false) };
            entry = Entry { is_aliased: entry.is_aliased || next.is_aliased || id != entry.value, ..next };
        }
        (entry, true)
    }

    /// `id`, or what it is an alias of.
    pub fn resolve(&self, id: MarkId) -> MarkId {
        self.targets.get(&id).copied().unwrap_or(id)
    }

    /// Takes the value `first`, which has just ended, out of the document. An alias in it whose anchor stays behind
    /// then stands for itself.
    pub(super) fn split_off(&mut self, first: MarkId) -> Marks {
        let mut taken = Marks { all: self.all.split_off(first), ..Marks::default() };
        for (id, mark) in taken.all.iter_mut().enumerate() {
            mark.parent = mark.parent.saturating_sub(first as u32);
            mark.end -= first as u32;
            if mark.is_key
                && let Some(name) = self.names.remove(&(first + id))
            {
                taken.names.insert(id, name);
            }
            if mark.style == Style::Alias
                && let Some(target) = self.targets.remove(&(first + id)).and_then(|target| target.checked_sub(first))
            {
                taken.targets.insert(id, target);
            }
        }
        taken
    }

    /// The entry at `step` in the object `id`, if that is small and plain enough to need no index.
    fn among_few(&self, id: MarkId, step: &Step, text: &str) -> Option<Option<Entry>> {
        const FEW: usize = 16;
        let name = step.name().filter(|_| matches!(self.all[id].style, Style::Object { .. }))?;
        let mut found = None;
        for (position, key) in self.children(id).step_by(2).enumerate() {
            if position == FEW || self.all[key].is_merge {
                return None;
            }
            if self.name(key, text) == name {
                found = Some(Entry { key: Some(key), value: key + 1, is_aliased: false });
            }
        }
        Some(found)
    }

    fn list_contents(&self, id: MarkId, text: &str) -> HashMap<Step, Entry> {
        if let Style::List { .. } = self.all[id].style {
            let entries = self.children(id).map(|value| Entry { key: None, value, is_aliased: false });
            return entries.enumerate().map(|(index, entry)| (Step::Index(index), entry)).collect();
        }
        let mut members = HashMap::new();
        for key in self.children(id).step_by(2) {
            if !self.all[key].is_merge {
                let entry = Entry { key: Some(key), value: key + 1, is_aliased: false };
                members.insert(Step::Key(self.name(key, text).into()), entry);
                continue;
            }
            let merged = self.resolve(key + 1);
            let sources: Vec<MarkId> = match self.all[merged].style {
                Style::List { .. } => self.children(merged).collect(),
                _ => vec![merged],
            };
            for source in sources.into_iter().rev() {
                let inherited = self.list_contents(self.resolve(source), text);
                members.extend(inherited.into_iter().map(|(step, entry)| (step, Entry { is_aliased: true, ..entry })));
            }
        }
        members
    }
}

/// The text of a key, without its quotes.
pub(super) fn written_name<'a>(mark: &Mark, text: &'a str) -> &'a str {
    let quotes = usize::from(matches!(mark.style, Style::SingleQuoted | Style::DoubleQuoted));
    text.get(mark.span.start + quotes..mark.span.end.saturating_sub(quotes)).unwrap_or_default()
}
