//! A schema as CEL sees it, which Kubernetes calls its declared type.

use super::Type;
use crate::crd::{JsonType, ListType, RESOURCE_FIELDS, cel_names};
use crate::values::CompiledSchema;

/// A schema that has a CEL type. Two are equal if they are the same place in one schema.
#[derive(Debug, Clone, Copy)]
pub(in crate::server::cel) struct DeclType<'a> {
    schema: &'a CompiledSchema<'a>,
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
    /// Its own `apiVersion` or `kind`.
    TypeField,
    Name,
    GenerateName,
}

#[derive(Debug, Clone, Copy)]
pub(in crate::server::cel) enum Class<'a> {
    IntOrString,
    List(DeclType<'a>),
    Map(DeclType<'a>),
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
const MAX_NAME: u64 = 253;

impl<'a> DeclType<'a> {
    /// `None` if the schema has no type, or is a list or map of such.
    pub fn of(schema: &'a CompiledSchema<'a>) -> Option<Self> {
        Self::unchecked(schema).checked()
    }

    fn checked(self) -> Option<Self> {
        let mut inner = self;
        loop {
            match inner.try_class()? {
                Class::List(element) | Class::Map(element) => inner = element,
                _ => return Some(self),
            }
        }
    }

    fn unchecked(schema: &'a CompiledSchema<'a>) -> Self {
        let has_string = |object: &CompiledSchema<'_>, name| {
            object.property(name).is_some_and(|field| field.json_type == Some(JsonType::String))
        };
        let declares_all = || {
            let metadata = schema.property("metadata").filter(|metadata| metadata.json_type == Some(JsonType::Object));
            has_string(schema, "apiVersion")
                && has_string(schema, "kind")
                && metadata.is_some_and(|metadata| METADATA_FIELDS.iter().all(|name| has_string(metadata, name)))
        };
        Self { schema, role: if schema.is_resource && !declares_all() { Role::Resource } else { Role::Plain } }
    }

    /// The schema as the author wrote it; `None` for a field that the server supplies.
    pub fn declared(self) -> Option<&'a CompiledSchema<'a>> {
        matches!(self.role, Role::Plain | Role::Resource).then_some(self.schema)
    }

    pub fn is_nullable(self) -> bool {
        self.declared().is_some_and(|schema| schema.is_nullable)
    }

    pub fn list_type(self) -> ListType {
        self.schema.list_type
    }

    pub fn list_keys(self) -> &'a [&'a str] {
        &self.schema.list_keys
    }

    /// The most characters in the `name` or `generateName` that the server supplies, for a server that bounds them.
    pub fn name_bound(self) -> Option<u64> {
        let (name, most) = match self.role {
            Role::Name => ("name", MAX_NAME),
            Role::GenerateName => ("generateName", MAX_NAME - 1),
            _ => return None,
        };
        let declared = self.schema.property("metadata").and_then(|metadata| metadata.property(name)?.length.max);
        Some(declared.map_or(most, |declared| most.min(declared.try_into().unwrap_or(0))))
    }

    pub fn class(self) -> Class<'a> {
        self.try_class().unwrap_or(Class::Object)
    }

    /// `None` for a [`member`](Self::member) that has no type.
    pub fn try_class(self) -> Option<Class<'a>> {
        let schema = self.schema;
        match self.role {
            Role::Metadata => return Some(Class::Object),
            Role::TypeField | Role::Name | Role::GenerateName => return Some(Class::String),
            _ if schema.is_int_or_string => return Some(Class::IntOrString),
            _ => {}
        }
        Some(match schema.json_type? {
            JsonType::Array => Class::List(Self::unchecked(schema.items.as_deref()?)),
            JsonType::Object => {
                schema.values.as_deref().map_or(Class::Object, |values| Class::Map(Self::unchecked(values)))
            }
            // Here the server takes only the usual spelling of a format.
            JsonType::String => match schema.format_name {
                Some("byte") => Class::Bytes,
                Some("duration") => Class::Duration,
                Some("date") => Class::Date,
                Some("date-time") => Class::DateTime,
                _ => Class::String,
            },
            JsonType::Boolean => Class::Bool,
            JsonType::Number => Class::Double,
            JsonType::Integer => Class::Int,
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

    /// A property of an object or a value of a map, as a running rule meets it. It may have no type.
    pub fn member(self, name: &str) -> Option<Self> {
        let supplied = |role| Some(Self { schema: self.schema, role });
        match (self.role, name) {
            (Role::Resource, "metadata") => supplied(Role::Metadata),
            (Role::Resource, "apiVersion" | "kind") => supplied(Role::TypeField),
            (Role::Metadata, "name") => supplied(Role::Name),
            (Role::Metadata, "generateName") => supplied(Role::GenerateName),
            _ => self.declared()?.member(name).map(Self::unchecked),
        }
    }

    /// A property of an object by its name in the schema, if it has a type.
    pub fn property(self, name: &str) -> Option<Self> {
        if matches!(self.class(), Class::Object) { self.member(name)?.checked() } else { None }
    }

    /// A property of an object by its spelling in a rule.
    pub fn field(self, spelling: &str) -> Option<Self> {
        self.property(&cel_names::unescape(spelling)?)
    }

    /// The names of an object's properties in the schema, those without a type too, in order. It is for suggestions,
    /// so an object with too many to compare has none.
    pub fn property_names(self) -> Vec<&'a str> {
        let few = self.declared().filter(|schema| schema.properties.len() <= MAX_SUGGESTED);
        let mut names: Vec<&str> =
            few.into_iter().flat_map(|schema| &schema.properties).map(|(name, _)| *name).collect();
        match self.role {
            Role::Resource => names.extend(RESOURCE_FIELDS),
            Role::Metadata => names.extend(METADATA_FIELDS),
            _ => {}
        }
        names.sort_unstable();
        names.dedup();
        names
    }
}

impl PartialEq for DeclType<'_> {
    fn eq(&self, other: &Self) -> bool {
        (self.schema.id, self.role) == (other.schema.id, other.role)
    }
}

impl Eq for DeclType<'_> {}

impl std::hash::Hash for DeclType<'_> {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        (self.schema.id, self.role).hash(state);
    }
}
