//! One object a file: takes a file apart, and names the parts.

use std::collections::HashSet;

use serde_json::Value;

use super::{list, splice};
use crate::document::{self, Source};

/// File systems allow 255 bytes. This leaves room for a number and the ending.
const LONGEST_STEM: usize = 200;

/// What tells one object of a cluster from every other.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ObjectId {
    group: String,
    kind: String,
    namespace: String,
    name: String,
}

impl ObjectId {
    /// That of `object`, if it has a name.
    fn of(object: &Value) -> Option<Self> {
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        let name = document::name_of(object).filter(|name| !name.is_empty())?.to_owned();
        let group = object["apiVersion"].as_str().and_then(|it| it.split_once('/')).map_or("", |(group, _)| group);
        // The server ignores the namespace of a CRD.
        let namespace = if document::is_crd(object) { String::new() } else { text(&object["metadata"]["namespace"]) };
        Some(Self { group: group.to_owned(), kind: text(&object["kind"]), namespace, name })
    }
}

/// One object, ready to be a file.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ObjectFile {
    /// What its file is called, without an ending: a CRD's name, or else the kind, namespace and name. It holds only
    /// lower-case letters, digits, `.`, `-` and `_`, and starts with a letter or digit.
    pub stem: String,
    /// Which object it is, if it has a name.
    pub id: Option<ObjectId>,
    /// The object as canonical YAML.
    pub yaml: String,
}

/// Every object of `source`, whatever its kind, with Lists unwrapped.
pub fn objects(source: &Source) -> Vec<Value> {
    fn add(value: Value, objects: &mut Vec<Value>) {
        match list::items(&value) {
            Some(items) => items.into_iter().for_each(|item| add(item, objects)),
            None => objects.push(value),
        }
    }
    let mut objects = Vec::new();
    splice::values(source).for_each(|value| add(value.clone(), &mut objects));
    objects
}

/// A file for each object of `source`.
pub fn split(source: &Source) -> Vec<ObjectFile> {
    objects(source).iter().map(ObjectFile::new).collect()
}

impl ObjectFile {
    pub(super) fn new(object: &Value) -> Self {
        Self { stem: stem(object), id: ObjectId::of(object), yaml: document::to_yaml(object) }
    }

    /// This object as a patch, which must not take the file name of what it patches.
    pub fn into_patch(self) -> Self {
        Self { stem: format!("{}.patch", self.stem), ..self }
    }
}

fn stem(object: &Value) -> String {
    let name = document::name_of(object);
    let parts = match document::is_crd(object) {
        true => [None, None, name],
        false => [object["kind"].as_str(), object["metadata"]["namespace"].as_str(), name],
    };
    let joined = parts.into_iter().flatten().collect::<Vec<&str>>().join("-").to_ascii_lowercase();
    let safe = joined.replace(|character: char| !character.is_ascii_alphanumeric() && !".-".contains(character), "_");
    let stem = safe.trim_start_matches(['.', '-', '_']);
    if stem.is_empty() { "object".to_owned() } else { stem[..stem.len().min(LONGEST_STEM)].to_owned() }
}

/// A different file name for each of `files`, which must be sorted. Those that share a stem are numbered in that order,
/// so that the names do not depend on the order of the input.
pub fn file_names(files: &[&ObjectFile]) -> Vec<String> {
    let stems: HashSet<&str> = files.iter().map(|file| file.stem.as_str()).collect();
    let mut names = Vec::new();
    for alike in files.chunk_by(|one, next| one.stem == next.stem) {
        let stem = &alike[0].stem;
        let numbered = (2_usize..).map(|number| format!("{stem}_{number}"));
        let unused = numbered.filter(|name| !stems.contains(name.as_str()));
        names.extend(std::iter::once(stem.clone()).chain(unused).take(alike.len()).map(|name| name + ".yaml"));
    }
    names
}
