//! A place in a CRD, spelled as the apiserver spells it.

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::Value;

use super::{FieldPath, FieldStep};

/// Fields whose members the author names. The server writes those members in brackets.
const MAPS: [&str; 7] =
    ["properties", "patternProperties", "definitions", "dependencies", "labels", "annotations", "paths"];

/// One step of a [`SchemaPath`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Step {
    /// A field that Kubernetes names: `.spec`.
    Field(Box<str>),
    /// A member that the author names: `[replicas]`.
    Key(Box<str>),
    /// A list item: `[0]`.
    Index(usize),
}

impl Step {
    /// The member's name, unless this is a list item.
    pub fn name(&self) -> Option<&str> {
        match self {
            Step::Field(name) | Step::Key(name) => Some(name),
            Step::Index(_) => None,
        }
    }
}

/// A place in a CRD, or in the document around one. For a field of a resource, see [`FieldPath`].
///
/// Paths share their beginnings, so cloning or extending one costs the same at any depth.
///
/// ```
/// use crdgen_core::crd::SchemaPath;
///
/// let path = SchemaPath::root().child("anyOf").index(0).child("properties").child("port");
/// assert_eq!(path.to_string(), "anyOf[0].properties[port]");
/// ```
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct SchemaPath(Option<Arc<(Step, SchemaPath)>>);

impl SchemaPath {
    /// The document itself.
    pub fn root() -> Self {
        Self::default()
    }

    /// Whether this is the document itself.
    pub fn is_root(&self) -> bool {
        self.0.is_none()
    }

    /// The entry number `index` of a CRD's `spec.versions`.
    pub fn of_version(index: usize) -> Self {
        Self::root().descend(&["spec", "versions"]).index(index)
    }

    /// The root schema of a CRD's version number `index`.
    pub fn of_root_schema(index: usize) -> Self {
        Self::of_version(index).descend(&["schema", "openAPIV3Schema"])
    }

    /// The place of `field` inside the value that is written here, such as a default.
    pub fn inside(&self, field: &FieldPath) -> Self {
        field.steps().into_iter().fold(self.clone(), |path, step| match step {
            FieldStep::Field(name) | FieldStep::Key(name) => path.child(name),
            FieldStep::Index(index) => path.index(*index),
            FieldStep::EveryItem | FieldStep::EveryValue => path,
        })
    }

    /// The member `name` of the object here.
    pub fn child(&self, name: &str) -> Self {
        self.push(if self.holds_names() { Step::Key(name.into()) } else { Step::Field(name.into()) })
    }

    /// The members `names`, each inside the one before.
    pub fn descend(&self, names: &[&str]) -> Self {
        names.iter().fold(self.clone(), |path, name| path.child(name))
    }

    /// An item of the list here.
    pub fn index(&self, index: usize) -> Self {
        self.push(Step::Index(index))
    }

    /// `rest`, starting here.
    pub fn join(&self, rest: &SchemaPath) -> Self {
        if self.is_root() {
            return rest.clone();
        }
        rest.steps().into_iter().fold(self.clone(), |path, step| path.push(step.clone()))
    }

    /// This path and one more step.
    pub fn push(&self, step: Step) -> Self {
        Self(Some(Arc::new((step, self.clone()))))
    }

    /// Whether the members of the object here are named by the author, as under `properties`.
    pub fn holds_names(&self) -> bool {
        matches!(self.last(), Some(Step::Field(name)) if MAPS.contains(&&**name))
    }

    /// The last step, unless this is the root.
    pub fn last(&self) -> Option<&Step> {
        self.0.as_ref().map(|link| &link.0)
    }

    /// The path without its last step.
    pub fn parent(&self) -> Option<&SchemaPath> {
        self.0.as_ref().map(|link| &link.1)
    }

    /// The steps, from the root down.
    pub fn steps(&self) -> Vec<&Step> {
        let from_the_end = || std::iter::successors(Some(self), |path| path.parent()).filter_map(SchemaPath::last);
        let mut steps = Vec::with_capacity(from_the_end().count());
        steps.extend(from_the_end());
        steps.reverse();
        steps
    }

    /// The number of the entry of a CRD's `spec.versions` that this path is in.
    pub fn version_index(&self) -> Option<usize> {
        match self.steps()[..] {
            [spec, versions, Step::Index(index), ..]
                if [spec.name(), versions.name()] == [Some("spec"), Some("versions")] =>
            {
                Some(*index)
            }
            _ => None,
        }
    }

    /// Whether this path is `prefix` or lies under it.
    pub fn starts_with(&self, prefix: &SchemaPath) -> bool {
        self.steps().starts_with(&prefix.steps())
    }

    /// The value at this path.
    pub fn find<'a>(&self, root: &'a Value) -> Option<&'a Value> {
        self.steps().into_iter().try_fold(root, |value, step| match step {
            Step::Field(name) | Step::Key(name) => value.get(&**name),
            Step::Index(index) => value.get(index),
        })
    }

    /// The value at this path, to change.
    pub fn find_mut<'a>(&self, root: &'a mut Value) -> Option<&'a mut Value> {
        self.steps().into_iter().try_fold(root, |value, step| match step {
            Step::Field(name) | Step::Key(name) => value.get_mut(&**name),
            Step::Index(index) => value.get_mut(index),
        })
    }

    /// The field of a resource that the schema here describes, such as `spec.ports[*].name`. Outside the schemas of a
    /// CRD, that is the root.
    pub fn field(&self) -> FieldPath {
        let mut field = FieldPath::root();
        let steps = self.steps();
        for (position, step) in steps.iter().enumerate() {
            let after_properties = position > 0 && steps[position - 1].name() == Some("properties");
            let is_last = position + 1 == steps.len();
            field = match step {
                Step::Key(name) if after_properties => field.field(name),
                Step::Field(name) if matches!(&**name, "default" | "example" | "enum") => break,
                Step::Field(name) if &**name == "items" => field.push(FieldStep::EveryItem),
                Step::Field(name) if &**name == "additionalProperties" && !is_last => field.push(FieldStep::EveryValue),
                _ => field,
            };
        }
        field
    }
}

impl fmt::Display for SchemaPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.steps().into_iter().enumerate().try_for_each(|(position, step)| match step {
            Step::Field(name) if position == 0 => out.write_str(name),
            Step::Field(name) => write!(out, ".{name}"),
            Step::Key(name) => write!(out, "[{name}]"),
            Step::Index(index) => write!(out, "[{index}]"),
        })
    }
}

impl fmt::Debug for SchemaPath {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "Path({self})")
    }
}

impl Ord for SchemaPath {
    fn cmp(&self, other: &Self) -> std::cmp::Ordering {
        self.steps().cmp(&other.steps())
    }
}

impl PartialOrd for SchemaPath {
    fn partial_cmp(&self, other: &Self) -> Option<std::cmp::Ordering> {
        Some(self.cmp(other))
    }
}

/// A list of names and indices, because the displayed form is ambiguous when a name holds a bracket.
impl Serialize for SchemaPath {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.steps().into_iter().map(|step| match step {
            Step::Field(name) | Step::Key(name) => Value::from(&**name),
            Step::Index(index) => Value::from(*index),
        }))
    }
}

impl<'de> Deserialize<'de> for SchemaPath {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Vec::<Value>::deserialize(deserializer)?.into_iter().try_fold(SchemaPath::root(), |path, step| match step {
            Value::String(name) => Ok(path.child(&name)),
            other => usize::deserialize(other).map(|index| path.index(index)).map_err(serde::de::Error::custom),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_property_named_like_a_keyword_is_still_a_name() {
        let path = SchemaPath::root().descend(&["properties", "properties", "properties", "items", "items", "type"]);
        assert_eq!(path.to_string(), "properties[properties].properties[items].items.type");
        assert_eq!(path.field().to_string(), "properties.items[*]");
    }

    #[test]
    fn survives_serialization() {
        let path = SchemaPath::root().child("allOf").index(2).descend(&["properties", "a].b["]);
        assert_eq!(serde_json::from_value::<SchemaPath>(serde_json::to_value(&path).unwrap()).unwrap(), path);
    }
}
