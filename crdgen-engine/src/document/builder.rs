//! Builds values and marks from a parser's events, within the limits.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::Value;

use super::marks::written_name;
use super::{Document, Mark, MarkId, Marks, Stop, Style, limits, scalar};

/// A Kubernetes object that repeats both of these keys is two objects, as joining files with `cat` makes them.
const IDENTITY: [&str; 2] = ["kind", "metadata"];
const JOINED: &str =
    "a second object starts near here, with no `---` or `-` before it; kubectl would send only the last";

/// How a value starts. An `anchor` of 0 is none.
pub struct Head {
    pub span: Range<usize>,
    pub style: Style,
    pub anchor: usize,
    pub is_tagged: bool,
}

/// What a value adds to a document, so that an alias can be refused before it is expanded.
#[derive(Clone, Copy, Default)]
struct Weight {
    nodes: usize,
    objects: usize,
    bytes: usize,
    depth: usize,
}

/// About how much of a CRD's text there is for each key or value.
const BYTES_A_MARK: usize = 48;

/// A list or object whose end has not come yet.
struct Open {
    id: MarkId,
    value: Value,
    key: Option<String>,
    count: u32,
    anchor: usize,
    weight: Weight,
    has_merged: bool,
    /// The first of the [`IDENTITY`] keys that it gives again.
    repeat: Option<MarkId>,
    /// What had been counted when it opened.
    counted: Count,
}

/// What is held against the limits.
#[derive(Clone, Copy, Default)]
struct Count {
    nodes: usize,
    objects: usize,
}

/// How much of a file is held at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holding {
    /// All of it.
    File,
    /// One document, or one resource of a List.
    Object,
}

struct Anchored {
    id: MarkId,
    /// Where it is written. This tells whether its mark has left with an earlier item of a List.
    start: usize,
    value: Value,
    weight: Weight,
}

pub struct Builder<'a> {
    text: &'a str,
    open: Vec<Open>,
    root: Value,
    marks: Marks,
    anchors: HashMap<usize, Anchored>,
    counted: Count,
    copied_bytes: usize,
    holding: Holding,
}

impl<'a> Builder<'a> {
    pub fn new(text: &'a str, holding: Holding) -> Self {
        Self {
            text,
            open: Vec::new(),
            root: Value::Null,
            marks: Marks::with_room(if holding == Holding::File { text.len() / BYTES_A_MARK } else { 0 }),
            anchors: HashMap::new(),
            counted: Count::default(),
            copied_bytes: 0,
            holding,
        }
    }

    pub fn scalar(&mut self, head: Head, value: Value) -> Result<(), Stop> {
        let weight = Weight { nodes: 1, objects: 0, bytes: head.span.len() + 1, depth: 0 };
        let id = self.mark(&head)?;
        self.finish(id, value, head.anchor, weight)
    }

    pub fn alias(&mut self, span: Range<usize>, anchor: usize) -> Result<(), Stop> {
        let offset = span.start;
        let Some(&Anchored { id: target, start, weight, .. }) = self.anchors.get(&anchor) else {
            return Err(Stop::syntax("this alias is inside its own anchor, or names one in another document", offset));
        };
        self.charge_copy(weight, offset)?;
        self.check_depth(weight.depth, offset)?;
        let id = self.mark(&Head { span, style: Style::Alias, anchor: 0, is_tagged: false })?;
        if self.marks.all.get(target).is_some_and(|mark| mark.span.start == start) {
            self.marks.targets.insert(id, target);
        }
        self.finish(id, self.anchors[&anchor].value.clone(), 0, weight)
    }

    pub fn open(&mut self, head: Head) -> Result<(), Stop> {
        self.check_depth(1, head.span.start)?;
        let counted = self.counted;
        let id = self.mark(&head)?;
        let value = match head.style {
            Style::List { .. } => Value::Array(Vec::new()),
            _ => Value::Object(serde_json::Map::new()),
        };
        let weight = Weight { nodes: 1, objects: 0, bytes: 2, depth: 1 };
        self.open.push(Open {
            id,
            value,
            key: None,
            count: 0,
            anchor: head.anchor,
            weight,
            has_merged: false,
            repeat: None,
            counted,
        });
        Ok(())
    }

    /// Ends the innermost list or object. `end` is where its closing bracket ends, if it has one. A resource that
    /// is not to be held with its List is given back, as a document of its own.
    pub fn close(&mut self, end: usize) -> Result<Option<Document>, Stop> {
        let Some(mut open) = self.open.pop() else { return Ok(None) };
        let objects = usize::from(open.value.is_object() && open.count > 0);
        open.weight.objects += objects;
        self.count(0, objects, end)?;
        let after = self.marks.all.len() as u32;
        let mark = &mut self.marks.all[open.id];
        mark.end = after;
        if mark.style.is_flow() {
            mark.span.end = end;
        }
        if self.holding == Holding::Object && self.is_in_root_items() && is_resource(&open.value) {
            self.keep_anchor(open.id, &open.value, open.anchor, open.weight)?;
            self.counted = open.counted;
            return Ok(Some(Document::new(open.value, self.marks.split_off(open.id))));
        }
        self.finish(open.id, open.value, open.anchor, open.weight)?;
        Ok(None)
    }

    /// Whether the innermost open value is the list in the root's `items`. Clients take such a root for a List whatever
    /// its `kind`, which kubectl prints only after the items.
    fn is_in_root_items(&self) -> bool {
        matches!(&self.open[..], [root, list] if root.key.as_deref() == Some("items") && list.value.is_array())
    }

    pub fn is_in_brackets(&self) -> bool {
        self.open.last().is_some_and(|open| self.marks.all[open.id].style.is_flow())
    }

    pub fn is_between_documents(&self) -> bool {
        self.open.is_empty()
    }

    /// Takes the document that has just ended.
    pub fn document(&mut self) -> Document {
        self.anchors.clear();
        if self.holding == Holding::Object {
            self.counted = Count::default();
        }
        Document::new(self.root.take(), std::mem::take(&mut self.marks))
    }

    fn mark(&mut self, head: &Head) -> Result<MarkId, Stop> {
        self.count(1, usize::from(self.open.is_empty()), head.span.start)?;
        let (id, parent) = (self.marks.all.len(), self.open.last());
        self.marks.all.push(Mark {
            span: head.span.clone(),
            style: head.style,
            is_key: parent.is_some_and(|open| open.value.is_object() && open.key.is_none()),
            is_merge: false,
            is_tagged: head.is_tagged,
            is_anchored: head.anchor != 0,
            parent: parent.map_or(0, |open| open.id as u32),
            ordinal: parent.map_or(0, |open| open.count),
            end: id as u32 + 1,
        });
        Ok(id)
    }

    /// Hands a complete key or value to its parent.
    fn finish(&mut self, id: MarkId, value: Value, anchor: usize, weight: Weight) -> Result<(), Stop> {
        let Range { start, end } = self.marks.all[id].span;
        self.keep_anchor(id, &value, anchor, weight)?;
        let Some(parent) = self.open.last_mut() else {
            self.root = value;
            return Ok(());
        };
        parent.weight.nodes += weight.nodes;
        parent.weight.objects += weight.objects;
        parent.weight.bytes += weight.bytes;
        parent.weight.depth = parent.weight.depth.max(weight.depth + 1);
        let parent_span = &mut self.marks.all[parent.id].span;
        parent_span.end = parent_span.end.max(end);

        let mut is_repeat = false;
        match (&mut parent.value, parent.key.take()) {
            (Value::Object(_), None) => {
                parent.key = Some(key_name(&mut self.marks, id, value, self.text)?);
                return Ok(());
            }
            (Value::Object(members), Some(_)) if self.marks.all[id - 1].is_merge => {
                let sources = if let Value::Array(sources) = value { sources } else { vec![value] };
                for source in sources.into_iter().rev() {
                    let Value::Object(source) = source else {
                        return Err(Stop::syntax("`<<` merges only an object or a list of objects", start));
                    };
                    members.extend(source);
                }
                parent.has_merged = true;
            }
            (Value::Object(members), Some(name)) => {
                is_repeat = members.insert(name, value).is_some() && !parent.has_merged;
            }
            (Value::Array(items), _) => items.push(value),
            _ => {}
        }
        parent.count += 1;
        if is_repeat { self.note_repeat(id - 1) } else { Ok(()) }
    }

    /// Takes note that `key` replaces an earlier one of the innermost open object.
    fn note_repeat(&mut self, key: MarkId) -> Result<(), Stop> {
        let name = self.marks.name(key, self.text);
        let object = match &mut self.open[..] {
            [root] => root,
            [root, _, item] if root.key.as_deref() == Some("items") => item,
            _ => return Ok(()),
        };
        if IDENTITY.contains(&name) {
            let first = *object.repeat.get_or_insert(key);
            if self.marks.name(first, self.text) != name {
                return Err(Stop::syntax(JOINED, self.marks.all[first].span.start));
            }
        }
        Ok(())
    }

    fn keep_anchor(&mut self, id: MarkId, value: &Value, anchor: usize, weight: Weight) -> Result<(), Stop> {
        if anchor != 0 {
            let start = self.marks.all[id].span.start;
            // Anchors inside anchors are each kept whole, so keeping one is a copy too.
            self.charge_copy(weight, start)?;
            self.anchors.insert(anchor, Anchored { id, start, value: value.clone(), weight });
        }
        Ok(())
    }

    fn count(&mut self, nodes: usize, objects: usize, offset: usize) -> Result<(), Stop> {
        self.counted.nodes += nodes;
        self.counted.objects += objects;
        if self.counted.objects > limits::OBJECTS {
            return Err(Stop::limit(
                format!("the file holds more than {} objects and documents", limits::OBJECTS),
                offset,
            ));
        }
        if self.counted.nodes > limits::NODES {
            return Err(Stop::limit(format!("the file holds more than {} keys and values", limits::NODES), offset));
        }
        Ok(())
    }

    fn charge_copy(&mut self, weight: Weight, offset: usize) -> Result<(), Stop> {
        self.copied_bytes += weight.bytes;
        if self.copied_bytes > limits::ALIAS_BYTES {
            return Err(Stop::limit(format!("aliases expand to more than {} MiB", limits::ALIAS_BYTES >> 20), offset));
        }
        self.count(weight.nodes, weight.objects, offset)
    }

    fn check_depth(&self, added: usize, offset: usize) -> Result<(), Stop> {
        if self.open.len() + added > limits::DEPTH {
            return Err(Stop::limit(format!("values nest more than {} levels deep", limits::DEPTH), offset));
        }
        Ok(())
    }
}

fn is_resource(value: &Value) -> bool {
    value["apiVersion"].is_string() && value["kind"].is_string()
}

/// The name that the key `id` gives its member, noted in `marks` if it is not what the text says.
fn key_name(marks: &mut Marks, id: MarkId, key: Value, text: &str) -> Result<String, Stop> {
    let mark = &mut marks.all[id];
    let written = written_name(mark, text);
    let name = match key {
        Value::String(name) => name,
        Value::Array(_) | Value::Object(_) => {
            return Err(Stop::syntax("a key must be a scalar, not a list or an object", mark.span.start));
        }
        other => scalar::key_name(&other).unwrap_or_else(|| written.to_owned()),
    };
    mark.is_merge = name == "<<" && mark.style == Style::Plain && !mark.is_tagged;
    if name != written {
        marks.names.insert(id, name.clone());
    }
    Ok(name)
}
