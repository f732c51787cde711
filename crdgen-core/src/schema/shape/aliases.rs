//! The other names that serde reads for a field or a variant.

use std::collections::BTreeMap;

use super::extend_distinct;

/// The other names of a field, and of its values. The main name is the one that serde writes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Aliases {
    /// The other names of this field, if it has the main one.
    pub names: Vec<String>,
    /// The main name of this field, if it has another.
    pub main_name: Option<String>,
    /// The main name of each string that is another name for a variant.
    pub values: BTreeMap<String, String>,
}

impl Aliases {
    /// Whether this field can be given under several names.
    pub fn has_several_names(&self) -> bool {
        !self.names.is_empty() || self.main_name.is_some()
    }

    /// Adds the names that `other` knows.
    pub fn absorb(&mut self, other: &Aliases) {
        extend_distinct(&mut self.names, other.names.iter().cloned());
        self.main_name = self.main_name.take().or_else(|| other.main_name.clone());
        self.values.extend(other.values.clone());
    }

    /// The names that any of `all` knows.
    pub fn joined<'a>(all: impl IntoIterator<Item = &'a Aliases>) -> Self {
        let mut joined = Self::default();
        all.into_iter().for_each(|aliases| joined.absorb(aliases));
        joined
    }
}
