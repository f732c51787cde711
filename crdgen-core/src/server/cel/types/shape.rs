//! A schema as CEL sees it. Nothing is built ahead: each question is answered from the schema itself.

use serde_json::Value;

use super::Type;
use crate::crd::cel_names;
use crate::crd::{EMBEDDED, INT_OR_STRING, RESOURCE_FIELDS};

/// A schema that has a CEL type.
#[derive(Debug, Clone, Copy)]
pub(in crate::server::cel) struct Shape<'a> {
    schema: &'a Value,
    role: Role,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Role {
    Plain,
    /// A resource that does not declare all of `apiVersion`, `kind`, `metadata.name` and `metadata.generateName`.
    /// The server then puts its own three fields in place of whatever is declared.
    Resource,
    /// The server's own `metadata` for the resource in `schema`.
    Metadata,
    /// One of the server's own unbounded strings for the resource in `schema`.
    Text,
}

#[derive(Debug, Clone, Copy)]
pub(in crate::server::cel) enum Class<'a> {
    IntOrString,
    List(Shape<'a>),
    Map(Shape<'a>),
    Object,
    String,
    Bytes,
    Duration,
    Date,
    DateTime,
    Bool,
    Double,
    Int,
}

pub(in crate::server::cel) const MAX_SUGGESTED: usize = 200;
const METADATA_FIELDS: [&str; 2] = ["name", "generateName"];

impl<'a> Shape<'a> {
    /// `None` if the schema has no type, or is a list or map of such.
    pub fn of(schema: &'a Value, is_root: bool) -> Option<Self> {
        let shape = Self::unchecked(schema, is_root);
        let mut inner = shape;
        loop {
            match inner.try_class()? {
                Class::List(element) | Class::Map(element) => inner = element,
                _ => return Some(shape),
            }
        }
    }

    fn unchecked(schema: &'a Value, is_root: bool) -> Self {
        let is_resource = is_root || schema[EMBEDDED] == true;
        let declares_all = || {
            let (properties, is_string) = (&schema["properties"], |field: &Value| field["type"] == "string");
            is_string(&properties["apiVersion"])
                && is_string(&properties["kind"])
                && properties["metadata"]["type"] == "object"
                && METADATA_FIELDS.iter().all(|name| is_string(&properties["metadata"]["properties"][name]))
        };
        Self { schema, role: if is_resource && !declares_all() { Role::Resource } else { Role::Plain } }
    }

    /// The schema as the author wrote it; `None` for a field that the server supplies.
    pub fn declared(self) -> Option<&'a Value> {
        matches!(self.role, Role::Plain | Role::Resource).then_some(self.schema)
    }

    /// A keyword of the schema as the author wrote it, or null.
    pub fn keyword(self, name: &str) -> &'a Value {
        self.declared().map_or(&Value::Null, |schema| &schema[name])
    }

    pub fn class(self) -> Class<'a> {
        self.try_class().unwrap_or(Class::Object)
    }

    fn try_class(self) -> Option<Class<'a>> {
        match self.role {
            Role::Metadata => return Some(Class::Object),
            Role::Text => return Some(Class::String),
            _ if self.schema[INT_OR_STRING] == true => return Some(Class::IntOrString),
            _ => {}
        }
        let inner = |keyword| self.schema.get(keyword).filter(|s| s.is_object()).map(|s| Self::unchecked(s, false));
        Some(match self.schema["type"].as_str()? {
            "array" => Class::List(inner("items")?),
            "object" => inner("additionalProperties").map_or(Class::Object, Class::Map),
            "string" => match self.schema["format"].as_str() {
                Some("byte") => Class::Bytes,
                Some("duration") => Class::Duration,
                Some("date") => Class::Date,
                Some("date-time") => Class::DateTime,
                _ => Class::String,
            },
            "boolean" => Class::Bool,
            "number" => Class::Double,
            "integer" => Class::Int,
            _ => return None,
        })
    }

    pub fn cel_type(self) -> Type<'a> {
        match self.class() {
            Class::IntOrString => Type::Dyn,
            Class::List(element) => Type::list(element.cel_type()),
            Class::Map(value) => Type::map(Type::String, value.cel_type()),
            Class::Object => Type::Object(self),
            Class::String => Type::String,
            Class::Bytes => Type::Bytes,
            Class::Duration => Type::Duration,
            Class::Date | Class::DateTime => Type::Timestamp,
            Class::Bool => Type::Bool,
            Class::Double => Type::Double,
            Class::Int => Type::Int,
        }
    }

    /// The elements of a list or the values of a map.
    pub fn element(self) -> Option<Self> {
        match self.class() {
            Class::List(element) | Class::Map(element) => Some(element),
            _ => None,
        }
    }

    /// A property of an object by its name in the schema, if it has a type.
    pub fn property(self, name: &str) -> Option<Self> {
        let supplied = |role| Some(Self { schema: self.schema, role });
        match self.role {
            _ if !matches!(self.class(), Class::Object) => None,
            Role::Resource if name == "metadata" => supplied(Role::Metadata),
            Role::Resource if RESOURCE_FIELDS.contains(&name) => supplied(Role::Text),
            Role::Metadata if METADATA_FIELDS.contains(&name) => supplied(Role::Text),
            _ => Self::of(self.keyword("properties").get(name)?, false),
        }
    }

    /// A property of an object by its spelling in a rule.
    pub fn field(self, spelling: &str) -> Option<Self> {
        self.property(&cel_names::unescape(spelling)?)
    }

    /// The names of an object's properties in the schema, those without a type too, in order. It is for suggestions,
    /// so an object with too many to compare has none.
    pub fn property_names(self) -> Vec<&'a str> {
        let properties = self.keyword("properties").as_object().filter(|properties| properties.len() <= MAX_SUGGESTED);
        let mut names: Vec<_> = properties.into_iter().flat_map(|all| all.keys()).map(String::as_str).collect();
        match self.role {
            Role::Resource => names.extend(RESOURCE_FIELDS),
            Role::Metadata => names.extend(METADATA_FIELDS),
            Role::Plain | Role::Text => {}
        }
        names.sort_unstable();
        names.dedup();
        names
    }
}

impl PartialEq for Shape<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.schema, other.schema) && self.role == other.role
    }
}

impl Eq for Shape<'_> {}

impl std::hash::Hash for Shape<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (std::ptr::from_ref(self.schema), self.role).hash(state);
    }
}
