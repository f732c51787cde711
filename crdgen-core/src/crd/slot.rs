//! What the server keeps at one field of a resource, whether the schema declares that field or only lets it through.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::{AdditionalProperties, FieldPath, FieldStep, PRESERVE, Schema, SchemaPath, metadata};

/// Any value, kept whole.
static PRESERVED: LazyLock<Value> = LazyLock::new(|| json!({"nullable": true, PRESERVE: true}));

/// Any value, but with every object in it emptied.
static EMPTIED: LazyLock<Value> = LazyLock::new(|| json!({"nullable": true}));

/// How a value hangs from its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Child<'a> {
    /// The member of that name.
    Field(&'a str),
    /// Any member that the schema does not name.
    Other,
    /// Any item of a list.
    Item,
}

impl Child<'_> {
    /// Where the schema of this child is, or would be, when that of its parent is at `parent`.
    pub fn schema_path(self, parent: &SchemaPath) -> SchemaPath {
        match self {
            Child::Field(name) => parent.descend(&["properties", name]),
            Child::Other => parent.child("additionalProperties"),
            Child::Item => parent.child("items"),
        }
    }
}

/// Why the server does not prune the value in a [`Slot`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Declaration {
    /// It is listed under `properties`. Only then does a default fill it in when it is left out.
    Property,
    /// Another schema is written for it: the root, `items` or `additionalProperties`.
    Schema,
    /// Every resource has it, as it has `metadata.name`.
    BuiltIn,
    /// Unknown fields are preserved around it.
    Preserved,
    /// It is allowed with no schema, as by `additionalProperties: true`, so every object in it is emptied.
    Emptied,
    /// `additionalProperties` is false, so the server refuses the resource instead.
    Forbidden,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Plain,
    /// The root, or an embedded resource.
    Resource,
    Metadata,
}

/// A field of a resource that the server does not prune.
///
/// ```
/// use crdgen_core::crd::{Child, Schema, Slot};
///
/// let json = serde_json::json!({"type": "object", "properties": {"spec": {"type": "object"}}});
/// let root = Slot::resource(Schema::new(&json));
/// assert!(root.child(Child::Field("metadata")).is_some());
/// assert!(root.child(Child::Field("status")).is_none());
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Slot<'a> {
    /// The schema that is written for it, or else one that says what the server does there.
    pub schema: Schema<'a>,
    /// Why it is not pruned.
    pub declaration: Declaration,
    /// Items inherit this from their list; fields do not.
    preserves: bool,
    role: Role,
}

impl<'a> Slot<'a> {
    /// A whole resource with this root schema.
    pub fn resource(schema: Schema<'a>) -> Self {
        Self { role: Role::Resource, ..Self::value(schema) }
    }

    /// A value with this schema, taken apart from its resource.
    pub fn value(schema: Schema<'a>) -> Self {
        Self::new(schema, Declaration::Schema)
    }

    fn new(schema: Schema<'a>, declaration: Declaration) -> Self {
        let role = if schema.is_embedded_resource() { Role::Resource } else { Role::Plain };
        Self { schema, declaration, preserves: schema.preserves_unknown_fields(), role }
    }

    /// The slot of `child`, unless the server prunes what is there.
    pub fn child(self, child: Child<'_>) -> Option<Slot<'a>> {
        match child {
            Child::Field(name) => self.field(name),
            Child::Other => self.other(),
            Child::Item => Some(self.item()),
        }
    }

    /// The slot of the member `name`, unless the server prunes it.
    pub fn field(self, name: &str) -> Option<Slot<'a>> {
        let declared = self.schema.property(name).map(|schema| Self::new(schema, Declaration::Property));
        let built_in = || self.built_in().property(name).map(|schema| Self::new(schema, Declaration::BuiltIn));
        let slot = declared.or_else(built_in).or_else(|| self.other())?;
        if self.is_resource() && name == "metadata" {
            // The server reads `metadata` as a Go struct, and does not prune it by the schema.
            return Some(Slot { preserves: true, role: Role::Metadata, ..slot });
        }
        Some(slot)
    }

    /// The slot that `path` leads to from here, unless the server prunes what is there.
    pub fn at(self, path: &FieldPath) -> Option<Slot<'a>> {
        path.steps().into_iter().try_fold(self, |slot, step| match step {
            FieldStep::Field(name) | FieldStep::Key(name) => slot.field(name),
            FieldStep::EveryValue => slot.other(),
            FieldStep::Index(_) | FieldStep::EveryItem => Some(slot.item()),
        })
    }

    /// The slot of a list's items. The server prunes no item.
    pub fn item(self) -> Slot<'a> {
        match self.schema.items() {
            Some(items) => {
                let slot = Self::value(items);
                Slot { preserves: slot.preserves || self.preserves, ..slot }
            }
            None if self.preserves => Self::preserved(),
            None => Self::emptied(Declaration::Emptied),
        }
    }

    fn other(self) -> Option<Slot<'a>> {
        match self.schema.additional_properties() {
            AdditionalProperties::Values(values) => Some(Self::value(values)),
            AdditionalProperties::Allowed => Some(Self::emptied(Declaration::Emptied)),
            AdditionalProperties::Forbidden => Some(Self::emptied(Declaration::Forbidden)),
            AdditionalProperties::Unset => self.preserves.then(Self::preserved),
        }
    }

    fn preserved() -> Self {
        Self::new(Schema::new(&PRESERVED), Declaration::Preserved)
    }

    fn emptied(declaration: Declaration) -> Self {
        Self::new(Schema::new(&EMPTIED), declaration)
    }

    /// The fields that it has whatever its schema says, as the properties of a schema.
    pub fn built_in(self) -> Schema<'static> {
        match self.role {
            Role::Plain => Schema::EMPTY,
            Role::Resource => metadata::resource_schema(),
            Role::Metadata => metadata::schema(),
        }
    }

    /// The fields that it knows by name: its properties, then the built-in ones. A name may come twice.
    pub fn names(self) -> impl Iterator<Item = &'a str> {
        let built_in: Schema<'a> = self.built_in();
        self.schema.properties().chain(built_in.properties()).map(|(name, _)| name)
    }

    /// Whether a schema describes it, so that it does not stand for any value.
    pub fn is_described(self) -> bool {
        matches!(self.declaration, Declaration::Property | Declaration::Schema | Declaration::BuiltIn)
    }

    /// Whether it is the root, or an embedded resource.
    pub fn is_resource(self) -> bool {
        self.role == Role::Resource
    }

    /// Whether it is the `metadata` of a resource.
    pub fn is_metadata(self) -> bool {
        self.role == Role::Metadata
    }

    /// Whether it keeps the members that its schema does not declare.
    pub fn preserves_unknown_fields(self) -> bool {
        self.preserves
    }

    /// Whether the two treat every value alike, going by their text.
    pub fn is_like(self, other: Slot<'_>) -> bool {
        (self.preserves, self.role) == (other.preserves, other.role) && self.schema.value == other.schema.value
    }

    /// Whether every stored object here has the field `name`.
    pub fn always_has(self, name: &str) -> bool {
        (self.is_resource() && matches!(name, "apiVersion" | "kind"))
            || self.schema.property(name).is_some_and(|field| field.default().is_some())
            || self.schema.requires(name)
    }

    /// Whether a null in this slot, which is that of `child`, reaches validation and is not dropped or replaced first.
    pub fn keeps_null(self, child: Child<'_>) -> bool {
        self.schema.is_nullable() || (child == Child::Item && self.schema.default().is_none())
    }
}
