//! A path that is made only if it is asked for.

use std::cell::OnceCell;

use super::SchemaPath;

/// Where a walk over a whole document is. Nearly every value is fine and needs no path. Those that are made share their
/// beginnings, so that many faults deep in a document do not take quadratic memory.
pub struct Trail<'a> {
    from: Option<(&'a Trail<'a>, Turn<'a>)>,
    path: OnceCell<SchemaPath>,
}

enum Turn<'a> {
    Member(&'a str),
    Item(usize),
}

impl<'a> Trail<'a> {
    /// A walk that starts at `path`.
    pub fn new(path: &SchemaPath) -> Self {
        Self { from: None, path: path.clone().into() }
    }

    /// The member `name` of the object here.
    pub fn child(&'a self, name: &'a str) -> Self {
        Self { from: Some((self, Turn::Member(name))), path: OnceCell::new() }
    }

    /// An item of the list here.
    pub fn index(&'a self, index: usize) -> Self {
        Self { from: Some((self, Turn::Item(index))), path: OnceCell::new() }
    }

    /// The path to here.
    pub fn path(&self) -> &SchemaPath {
        self.path.get_or_init(|| match self.from {
            Some((parent, Turn::Member(name))) => parent.path().child(name),
            Some((parent, Turn::Item(index))) => parent.path().index(index),
            None => SchemaPath::root(),
        })
    }
}
