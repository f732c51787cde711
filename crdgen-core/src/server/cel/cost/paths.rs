//! The way from `self` to a value, by which the estimate finds the value's bound in the schema.
//!
//! The server keeps these in Go slices and extends them with `append`, so two paths with a common start can share
//! storage, and the later one overwrites a step of the earlier. That changes real estimates: in
//! `self.a.all(x, x.b.all(y, x.c > 0))` the inner loop is sized by `x.c`. So the sharing is reproduced here.

use crate::crd::cel_names::unescape;
use crate::server::cel::types::decl::{Class, DeclType};

#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum SizeStep<'t> {
    Name(&'t str),
    /// The elements of a list or the values of a map.
    Element,
    Key,
    Index,
}

/// The first `length` steps of a buffer, whose capacity is the next power of two.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct SizePath {
    buffer: usize,
    length: usize,
}

/// What a path leads to.
pub(super) enum Target<'a> {
    Value(DeclType<'a>),
    /// The keys of a map, which the server takes to be empty strings.
    Keys,
}

#[derive(Default)]
pub(super) struct SizePaths<'t> {
    buffers: Vec<Vec<SizeStep<'t>>>,
}

impl<'t> SizePaths<'t> {
    pub fn steps(&self, path: SizePath) -> &[SizeStep<'t>] {
        self.buffers.get(path.buffer).map_or(&[], |buffer| &buffer[..path.length])
    }

    pub fn append(&mut self, path: SizePath, step: SizeStep<'t>) -> SizePath {
        let mut buffer = path.buffer;
        if path.length == 0 || path.length.is_power_of_two() {
            buffer = self.buffers.len();
            self.buffers.push(self.steps(path).to_vec());
        }
        match self.buffers[buffer].get_mut(path.length) {
            Some(shared) => *shared = step,
            None => self.buffers[buffer].push(step),
        }
        SizePath { buffer, length: path.length + 1 }
    }
}

/// Follows `steps` from `root`. The first stands for `root` whatever it says, as on the server.
pub(super) fn follow<'s, 'a>(
    root: DeclType<'a>,
    mut steps: impl Iterator<Item = &'s SizeStep<'s>>,
) -> Option<Target<'a>> {
    steps.next()?;
    steps.try_fold(Target::Value(root), |target, step| match (target, step) {
        (Target::Value(decl), SizeStep::Name(field)) => decl.field(field).map(Target::Value),
        (Target::Value(decl), SizeStep::Element) => decl.element().map(Target::Value),
        (Target::Value(decl), SizeStep::Key) => matches!(decl.class(), Class::Map(_)).then_some(Target::Keys),
        _ => None,
    })
}

/// The steps after the first, as in `.ports[*].name`.
pub(super) fn spell<'s>(steps: impl Iterator<Item = &'s SizeStep<'s>>) -> String {
    let spelled = steps.skip(1).map(|step| match step {
        SizeStep::Name(field) => format!(".{}", unescape(field).unwrap_or_default()),
        _ => "[*]".to_owned(),
    });
    spelled.collect()
}
