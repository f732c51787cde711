//! Searches every key and scalar of a value, making a path only for those that are found.

use serde_json::Value;

use crate::model::{Node, Path};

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

    pub fn is_key(self) -> bool {
        matches!(self, Leaf::Key(_))
    }
}

enum Turn<'a> {
    Member(&'a str),
    Item(usize),
}

/// The leaves under `node` that `is_wanted`, in the order of their paths.
pub fn find<'a>(node: &Node<'a>, is_wanted: impl Fn(Leaf<'a>) -> bool) -> Vec<(Path, Leaf<'a>)> {
    let mut found = Vec::new();
    visit(node.value, &mut Vec::new(), &mut |trail, leaf| {
        if is_wanted(leaf) {
            let path = trail.iter().fold(node.path.clone(), |path, turn| match turn {
                Turn::Member(name) => path.child(name),
                Turn::Item(index) => path.index(*index),
            });
            found.push((path, leaf));
        }
    });
    found.sort_by(|(one, _), (other, _)| one.cmp(other));
    found
}

fn visit<'a>(value: &'a Value, trail: &mut Vec<Turn<'a>>, see: &mut impl FnMut(&[Turn<'a>], Leaf<'a>)) {
    match value {
        Value::Object(members) => {
            for (name, member) in members {
                trail.push(Turn::Member(name));
                see(trail, Leaf::Key(name));
                visit(member, trail, see);
                trail.pop();
            }
        }
        Value::Array(items) => {
            for (index, item) in items.iter().enumerate() {
                trail.push(Turn::Item(index));
                visit(item, trail, see);
                trail.pop();
            }
        }
        scalar => see(trail, Leaf::Scalar(scalar)),
    }
}
