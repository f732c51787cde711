//! One object a file: takes a file apart, and names the parts.

use std::collections::HashSet;

use serde_json::Value;

use super::list;
use crate::document::{self, Source};

/// File systems allow 255 bytes. This leaves room for a number, the ending and a temporary name.
const LONGEST_STEM: usize = 200;

/// One object, ready to be a file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    /// What its file is called, without an ending: a CRD's name, or else the kind, namespace and name. It holds only
    /// lower-case letters, digits, `.`, `-` and `_`, and starts with a letter or digit.
    pub stem: String,
    /// The object as canonical YAML.
    pub yaml: String,
}

/// Every object of `source`, whatever its kind, with Lists unwrapped.
pub fn split(source: &Source) -> Vec<Piece> {
    let mut pieces = Vec::new();
    super::splice::values(source).for_each(|value| add(value, &mut pieces));
    pieces
}

fn add(object: &Value, pieces: &mut Vec<Piece>) {
    match list::items(object) {
        Some(items) => items.iter().for_each(|item| add(item, pieces)),
        None => pieces.push(Piece { stem: stem(object), yaml: document::to_yaml(object) }),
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

/// A different file name for each piece. Those that share a stem are numbered by their content, so that the names do
/// not depend on the order of the input.
pub fn file_names(pieces: &[&Piece]) -> Vec<String> {
    let mut order: Vec<usize> = (0..pieces.len()).collect();
    order.sort_by_key(|index| (&pieces[*index].stem, &pieces[*index].yaml));
    let stems: HashSet<&str> = pieces.iter().map(|piece| piece.stem.as_str()).collect();
    let mut names = vec![String::new(); pieces.len()];
    for alike in order.chunk_by(|one, next| pieces[*one].stem == pieces[*next].stem) {
        let stem = &pieces[alike[0]].stem;
        let numbered =
            (2_usize..).map(|number| format!("{stem}_{number}")).filter(|name| !stems.contains(name.as_str()));
        for (index, name) in alike.iter().zip(std::iter::once(stem.clone()).chain(numbered)) {
            names[*index] = name + ".yaml";
        }
    }
    names
}
