//! A value that knows where it is.

use serde_json::Value;

use super::SchemaPath;
use super::keywords::member;

/// A value and its path. Every accessor tolerates a value of the wrong type, so rules need not check shapes first.
#[derive(Clone, Debug)]
pub struct Located<'a> {
    /// The value.
    pub value: &'a Value,
    /// Where it is.
    pub path: SchemaPath,
}

impl<'a> Located<'a> {
    /// A whole document.
    pub fn root(value: &'a Value) -> Self {
        Self { value, path: SchemaPath::root() }
    }

    /// The member `name`. A null member counts as absent, as it does to the server.
    pub fn get(&self, name: &str) -> Option<Located<'a>> {
        let value = Some(member(self.value, name)).filter(|value| !value.is_null())?;
        Some(Located { value, path: self.path.child(name) })
    }

    /// The members `names`, each inside the one before.
    pub fn descend(&self, names: &[&str]) -> Option<Located<'a>> {
        names.iter().try_fold(self.clone(), |node, name| node.get(name))
    }

    /// Whether there is a member `name` that is not null.
    pub fn has(&self, name: &str) -> bool {
        self.value.get(name).is_some_and(|value| !value.is_null())
    }

    /// The member `name`, if it is a string.
    pub fn text(&self, name: &str) -> Option<&'a str> {
        self.value.get(name)?.as_str()
    }

    /// Whether the member `name` is `true`.
    pub fn flag(&self, name: &str) -> bool {
        self.value.get(name) == Some(&Value::Bool(true))
    }

    /// The items of this list.
    pub fn items(&self) -> impl Iterator<Item = Located<'a>> + use<'a> {
        let path = self.path.clone();
        let items = self.value.as_array().into_iter().flatten();
        items.enumerate().map(move |(index, value)| Located { value, path: path.index(index) })
    }

    /// The items of the list in the member `name`.
    pub fn list(&self, name: &str) -> impl Iterator<Item = Located<'a>> + use<'a> {
        self.get(name).into_iter().flat_map(|list| list.items())
    }

    /// The members of this object, null ones included, sorted by name whatever order the map keeps.
    pub fn members(&self) -> impl Iterator<Item = (&'a str, Located<'a>)> + use<'a> {
        let path = self.path.clone();
        let mut members: Vec<(&String, &Value)> = self.value.as_object().into_iter().flatten().collect();
        members.sort_unstable_by_key(|(name, _)| *name);
        members.into_iter().map(move |(name, value)| (name.as_str(), Located { value, path: path.child(name) }))
    }
}
