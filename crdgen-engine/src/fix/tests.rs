//! Random edits to random values in random layouts.

use crdgen_core::crd::{Located, SchemaPath};
use fastrand::Rng;
use serde_json::{Map, Value, json};

use super::{inline, list, splice, structure};
use crate::document::{Source, to_yaml};
use crate::lint::Edit;

fn random_value(rng: &mut Rng, depth: usize) -> Value {
    match rng.usize(..if depth == 0 { 5 } else { 9 }) {
        0 => Value::Null,
        1 => json!(rng.i32(-9..99)),
        2 => json!(rng.choice(["word", "a #b", "é, ]", "", "on", "- x: y"])),
        3 => json!(rng.choice(["two\nlines", "two\n# lines\n"])),
        4 => json!(rng.bool()),
        5 => (0..rng.usize(..4)).map(|_| random_value(rng, depth - 1)).collect(),
        _ => random_object(rng, depth),
    }
}

fn random_object(rng: &mut Rng, depth: usize) -> Value {
    let names = (0..rng.usize(1..5)).map(|index| format!("k{index}"));
    names.map(|name| (name, random_value(rng, depth - 1))).collect::<Map<String, Value>>().into()
}

/// Writes YAML as people do: mixed styles, comments, omitted nulls, and aliases for repeated values.
struct Author<'a> {
    rng: &'a mut Rng,
    comments: usize,
    anchored: Vec<Value>,
}

impl Author<'_> {
    fn line_end(&mut self, indent: usize) -> String {
        self.comments += 1;
        match self.rng.usize(..8) {
            0 => format!(" # note {}:\n", self.comments),
            1 => format!("\n{}# note {}:\n", " ".repeat(indent), self.comments),
            2 => "\n\n".to_owned(),
            _ => "\n".to_owned(),
        }
    }

    /// What follows the colon or dash of an entry at `indent`, up to the start of a line.
    fn value(&mut self, value: &Value, indent: usize, is_item: bool) -> String {
        let is_nested = Located::root(value).members().count() + Located::root(value).items().count() > 0;
        if let Some(anchor) = self.anchored.iter().position(|known| known == value) {
            return format!(" *a{anchor}{}", self.line_end(indent));
        }
        let text = match value {
            Value::Null if !is_item && self.rng.bool() => return self.line_end(indent),
            Value::String(text) if text.contains('\n') && self.rng.bool() => {
                let block = to_yaml(value);
                return format!(" {}\n", block.trim_end().replace('\n', &format!("\n{}", " ".repeat(indent))));
            }
            _ if !is_nested || self.rng.usize(..4) == 0 => {
                format!(" {}{}", inline::value(value, false), self.line_end(indent))
            }
            _ if is_item && self.rng.bool() => return format!(" {}", self.block(value, indent + 2).trim_start()),
            _ => {
                let inner = if value.is_array() && !is_item && self.rng.bool() { indent } else { indent + 2 };
                self.line_end(indent) + &self.block(value, inner)
            }
        };
        if value.is_null() || self.rng.usize(..3) > 0 {
            return text;
        }
        self.anchored.push(value.clone());
        format!(" &a{}{text}", self.anchored.len() - 1)
    }

    fn block(&mut self, value: &Value, indent: usize) -> String {
        let (node, margin) = (Located::root(value), " ".repeat(indent));
        let members = node.members().map(|(name, member)| (format!("{name}:"), member));
        let entries = members.chain(node.items().map(|item| ("-".to_owned(), item)));
        entries.map(|(head, entry)| format!("{margin}{head}{}", self.value(entry.value, indent, head == "-"))).collect()
    }
}

fn random_text(rng: &mut Rng, value: &Value) -> String {
    let text = match rng.usize(..6) {
        0 => value.to_string(),
        1 => format!("{value:#}\n"),
        _ => Author { rng, comments: 0, anchored: Vec::new() }.block(value, 0),
    };
    if rng.usize(..4) == 0 { text.replace('\n', "\r\n") } else { text }
}

fn random_edits(rng: &mut Rng, node: &Located<'_>, edits: &mut Vec<Edit>) {
    for child in node.members().map(|(_, member)| member).chain(node.items()) {
        match rng.usize(..8) {
            0 | 1 => edits.push(Edit::Remove(child.path)),
            2 => edits.push(Edit::Set(child.path, random_value(rng, 1))),
            _ => random_edits(rng, &child, edits),
        }
    }
    if node.value.is_object() && rng.usize(..6) == 0 {
        edits.push(Edit::Set(node.path.child("added"), random_value(rng, 1)));
    }
}

fn assert_keeps_comments_and_line_endings(old: &str, new: &str) {
    let notes = |text: &str| -> Vec<String> {
        let mut notes: Vec<String> =
            text.split("# note ").skip(1).filter_map(|rest| Some(rest.split_once(':')?.0.to_owned())).collect();
        notes.sort();
        notes
    };
    assert_eq!(notes(old), notes(new), "from:\n{old}\nto:\n{new}");
    let returns = if old.contains('\r') { new.matches('\n').count() } else { 0 };
    assert_eq!(new.matches("\r\n").count(), returns, "from:\n{old:?}\nto:\n{new:?}");
}

#[test]
fn any_edits_can_be_made_in_any_layout() {
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let value = random_object(rng, 3);
        let text = random_text(rng, &value);
        let source = Source::read(text.as_bytes()).unwrap();
        assert_eq!(source.documents[0].value, value, "{text}");
        let mut edits = Vec::new();
        random_edits(rng, &Located::root(&value), &mut edits);

        let edited = structure::edit(&source, &[edits.iter().collect()]);
        let edited = edited.unwrap_or_else(|| panic!("seed {seed}: cannot make {edits:?} in:\n{text}"));
        assert_keeps_comments_and_line_endings(&text, &edited.text);
        assert!(edited.is_json || !source.is_json, "no longer JSON: {}", edited.text);
    }
}

#[test]
fn any_list_can_be_unwrapped() {
    for seed in 0..500 {
        let rng = &mut Rng::with_seed(seed);
        let items: Vec<Value> = (0..rng.usize(1..4)).map(|_| json!({"metadata": random_object(rng, 2)})).collect();
        let list = json!({"apiVersion": "v1", "kind": "ThingList", "items": items});
        let text = random_text(rng, &list);

        let unwrapped = list::unwrap(&Source::read(text.as_bytes()).unwrap());
        let (unwrapped, _) = unwrapped.unwrap_or_else(|| panic!("seed {seed}: cannot unwrap:\n{text}"));
        let whole = |item: &Value| json!({"apiVersion": "v1", "kind": "Thing", "metadata": item["metadata"]});
        assert!(splice::means(&unwrapped, &items.iter().map(whole).collect::<Vec<Value>>()), "{}", unwrapped.text);
        assert_keeps_comments_and_line_endings(&text, &unwrapped.text);
    }
}

fn without(text: &str, names: &[&str]) -> String {
    let edit = Edit::Remove(SchemaPath::root().descend(names));
    structure::edit(&Source::read(text.as_bytes()).unwrap(), &[vec![&edit]]).unwrap().text
}

#[test]
fn a_shared_value_changes_in_one_place_only() {
    assert_eq!(without("a: &s {b: 1, c: 2}\nd: *s\n", &["a", "b"]), "a: &s {c: 2}\nd: {b: 1, c: 2}\n");
    assert_eq!(without("a: &s {b: 1, c: 2}\nd: {<<: *s}\n", &["d", "b"]), "a: &s {b: 1, c: 2}\nd: {<<: {c: 2}}\n");
}

#[test]
fn a_repeated_key_goes_with_all_its_repeats() {
    assert_eq!(without("a: 1\nb: 2\na: 3\n", &["a"]), "b: 2\n");
}
