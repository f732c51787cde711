//! The repairs that a rule can offer to `fix`.

use std::ops::Range;

use crdgen_core::crd::SchemaPath;
use serde_json::Value;

/// A change that keeps a document's meaning.
#[derive(Clone, Debug, PartialEq)]
pub enum Edit {
    /// Removes a member or item.
    Remove(SchemaPath),
    /// Adds or replaces a member.
    Set(SchemaPath, Value),
    /// Replaces bytes of the source's text.
    Rewrite(Range<usize>, String),
    /// Saves the file as UTF-8.
    ReEncode,
    /// Makes each item of a List a document.
    UnwrapList,
}

/// The edits that repair one finding.
#[derive(Clone, Debug)]
pub struct Repair {
    /// The finding's index in its outcome.
    pub finding: usize,
    /// The document's index in its source.
    pub document: usize,
    /// The edits, with paths from the document's root.
    pub edits: Vec<Edit>,
}

impl Edit {
    /// This edit of an object, as an edit of the document that holds the object at `base`.
    pub(super) fn under(self, base: &SchemaPath) -> Self {
        match self {
            Edit::Remove(path) => Edit::Remove(base.join(&path)),
            Edit::Set(path, value) => Edit::Set(base.join(&path), value),
            Edit::Rewrite(..) | Edit::ReEncode | Edit::UnwrapList => self,
        }
    }
}
