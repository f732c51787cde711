//! Searches every key and scalar of a value, making a path only for those that are found.

use crdgen_core::crd::{Located, SchemaPath, Trail};
use serde_json::Value;

/// A key, or a value that holds no others.
#[derive(Clone, Copy)]
pub enum Leaf<'a> {
    Key(&'a str),
    Scalar(&'a Value),
}

impl<'a> Leaf<'a> {
    /// The key, or the string.
    pub fn text(self) -> Option<&'a str> {
        match self {
            Leaf::Key(name) => Some(name),
            Leaf::Scalar(value) => value.as_str(),
        }
    }

    /// Whether it has DEL or a character beyond it, or is a key that is long or that YAML takes for a merge.
    pub fn is_odd(self) -> bool {
        matches!(self, Leaf::Key(name) if name == "<<" || name.len() > 100)
            || self.text().is_some_and(|text| text.bytes().fold(0, u8::max) >= 0x7f)
    }

    pub fn is_key(self) -> bool {
        matches!(self, Leaf::Key(_))
    }
}

/// The leaves under `node` that `is_wanted`, in the order of their paths.
pub fn find<'a>(node: &Located<'a>, is_wanted: impl Fn(Leaf<'a>) -> bool) -> Vec<(SchemaPath, Leaf<'a>)> {
    let mut found = Vec::new();
    visit(node.value, &Trail::new(&node.path), &mut |trail, leaf| {
        if is_wanted(leaf) {
            found.push((trail.path().clone(), leaf));
        }
    });
    in_order(found)
}

fn in_order(mut found: Vec<(SchemaPath, Leaf<'_>)>) -> Vec<(SchemaPath, Leaf<'_>)> {
    found.sort_by(|(one, _), (other, _)| one.cmp(other));
    found
}

fn visit<'a>(value: &'a Value, trail: &Trail<'_>, see: &mut impl FnMut(&Trail<'_>, Leaf<'a>)) {
    match value {
        Value::Object(members) => {
            for (name, member) in members {
                let trail = trail.child(name);
                see(&trail, Leaf::Key(name));
                visit(member, &trail, see);
            }
        }
        Value::Array(items) => items.iter().enumerate().for_each(|(index, item)| visit(item, &trail.index(index), see)),
        scalar => see(trail, Leaf::Scalar(scalar)),
    }
}
