//! A field of a resource, spelled as the apiserver spells it.

use std::fmt;
use std::sync::Arc;

use serde_json::Value;

/// One step of a [`FieldPath`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FieldStep {
    /// A field of an object: `.replicas`.
    Field(Box<str>),
    /// An entry of a map: `[team]`.
    Key(Box<str>),
    /// An item of a list: `[0]`.
    Index(usize),
    /// Each item of a list: `[*]`.
    EveryItem,
    /// Each value of a map: `.*`.
    EveryValue,
}

impl FieldStep {
    /// The name of the field or entry, if the step leads to one.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Field(name) | Self::Key(name) => Some(name),
            Self::Index(_) | Self::EveryItem | Self::EveryValue => None,
        }
    }
}

/// A field of a resource, or of a part of one. For a place in a CRD, see [`SchemaPath`](super::SchemaPath).
///
/// Paths share their beginnings, so cloning or extending one costs the same at any depth.
///
/// ```
/// use crdgen_core::crd::FieldPath;
///
/// let path = FieldPath::root().field("spec").field("ports").index(0).field("name");
/// assert_eq!(path.to_string(), "spec.ports[0].name");
/// ```
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct FieldPath(Option<Arc<(FieldStep, FieldPath)>>);

impl FieldPath {
    /// The resource itself.
    pub fn root() -> Self {
        Self::default()
    }

    /// Whether this is the resource itself.
    pub fn is_root(&self) -> bool {
        self.0.is_none()
    }

    /// The field `name` of the object here.
    pub fn field(&self, name: &str) -> Self {
        self.push(FieldStep::Field(name.into()))
    }

    /// The entry `name` of the map here.
    pub fn key(&self, name: &str) -> Self {
        self.push(FieldStep::Key(name.into()))
    }

    /// An item of the list here.
    pub fn index(&self, index: usize) -> Self {
        self.push(FieldStep::Index(index))
    }

    /// This path and one more step.
    pub fn push(&self, step: FieldStep) -> Self {
        Self(Some(Arc::new((step, self.clone()))))
    }

    /// `rest`, starting here.
    pub fn join(&self, rest: &Self) -> Self {
        rest.steps().into_iter().fold(self.clone(), |path, step| path.push(step.clone()))
    }

    /// The last step, unless this is the root.
    pub fn last(&self) -> Option<&FieldStep> {
        self.0.as_ref().map(|link| &link.0)
    }

    /// The path without its last step.
    pub fn parent(&self) -> Option<&Self> {
        self.0.as_ref().map(|link| &link.1)
    }

    /// The steps, from the root down.
    pub fn steps(&self) -> Vec<&FieldStep> {
        let upwards = std::iter::successors(Some(self), |path| path.parent());
        let mut steps: Vec<&FieldStep> = upwards.filter_map(Self::last).collect();
        steps.reverse();
        steps
    }

    /// Whether this path is `prefix` or lies under it.
    pub fn starts_with(&self, prefix: &Self) -> bool {
        self.steps().starts_with(&prefix.steps())
    }

    /// The value at this path. A path through every item or value leads to no one value.
    pub fn find<'a>(&self, resource: &'a Value) -> Option<&'a Value> {
        self.steps().into_iter().try_fold(resource, |value, step| match step {
            FieldStep::Index(index) => value.get(index),
            step => value.get(step.name()?),
        })
    }

    /// The value at this path, to change.
    pub fn find_mut<'a>(&self, resource: &'a mut Value) -> Option<&'a mut Value> {
        self.steps().into_iter().try_fold(resource, |value, step| match step {
            FieldStep::Index(index) => value.get_mut(index),
            step => value.get_mut(step.name()?),
        })
    }
}

impl FromIterator<FieldStep> for FieldPath {
    fn from_iter<I: IntoIterator<Item = FieldStep>>(steps: I) -> Self {
        steps.into_iter().fold(Self::root(), |path, step| path.push(step))
    }
}

impl fmt::Display for FieldPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, step) in self.steps().into_iter().enumerate() {
            let dot = if position == 0 { "" } else { "." };
            match step {
                FieldStep::Field(name) => write!(out, "{dot}{name}")?,
                FieldStep::Key(name) => write!(out, "[{name}]")?,
                FieldStep::Index(index) => write!(out, "[{index}]")?,
                FieldStep::EveryItem => out.write_str("[*]")?,
                FieldStep::EveryValue => write!(out, "{dot}*")?,
            }
        }
        Ok(())
    }
}

impl fmt::Debug for FieldPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "FieldPath({self})")
    }
}

impl Ord for FieldPath {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.steps().cmp(&other.steps())
    }
}

impl PartialOrd for FieldPath {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}
