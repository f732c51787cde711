//! A path that is made only if it is asked for.

use std::cell::OnceCell;

use super::{FieldPath, SchemaPath};

/// Where a walk over a whole document is. Nearly every value is fine and needs no path. Those that are made share their
/// beginnings, so that many faults deep in a document do not take quadratic memory.
pub struct Trail<'a, P = SchemaPath> {
    from: Option<(&'a Trail<'a, P>, Turn<'a>)>,
    path: OnceCell<P>,
}

enum Turn<'a> {
    Member(&'a str),
    Key(&'a str),
    Item(usize),
}

impl<'a, P: Clone> Trail<'a, P> {
    /// A walk that starts at `path`.
    pub fn new(path: &P) -> Self {
        Self { from: None, path: path.clone().into() }
    }

    /// The member `name` of the object here.
    pub fn child(&'a self, name: &'a str) -> Self {
        self.turn(Turn::Member(name))
    }

    /// An item of the list here.
    pub fn index(&'a self, index: usize) -> Self {
        self.turn(Turn::Item(index))
    }

    fn turn(&'a self, turn: Turn<'a>) -> Self {
        Self { from: Some((self, turn)), path: OnceCell::new() }
    }
}

impl Trail<'_, SchemaPath> {
    /// The path to here.
    pub fn path(&self) -> &SchemaPath {
        self.path.get_or_init(|| match self.from {
            Some((parent, Turn::Member(name) | Turn::Key(name))) => parent.path().child(name),
            Some((parent, Turn::Item(index))) => parent.path().index(index),
            None => SchemaPath::root(),
        })
    }
}

impl<'a> Trail<'a, FieldPath> {
    /// A walk that starts at the top of a resource, or of a value.
    pub fn root() -> Self {
        Self::new(&FieldPath::root())
    }

    /// The entry `name` of the map here.
    pub fn key(&'a self, name: &'a str) -> Self {
        self.turn(Turn::Key(name))
    }

    /// The path to here.
    pub fn path(&self) -> &FieldPath {
        self.path.get_or_init(|| match self.from {
            Some((parent, Turn::Member(name))) => parent.path().field(name),
            Some((parent, Turn::Key(name))) => parent.path().key(name),
            Some((parent, Turn::Item(index))) => parent.path().index(index),
            None => FieldPath::root(),
        })
    }
}
