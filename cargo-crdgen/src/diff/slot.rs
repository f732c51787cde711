//! What a schema says about one place in a resource, whether it declares that place or only lets it through.
//!
//! Seeing a preserved or built-in field as a schema of its own lets one comparison cover a field that is declared on
//! one side only.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::values::stored;
use crdgen_core::crd::SchemaPath;
use crdgen_core::crd::{EMBEDDED, PRESERVE};
use crdgen_core::server::apply_defaults;

/// Any value, kept whole.
static PRESERVED: LazyLock<Value> = LazyLock::new(|| json!({"nullable": true, PRESERVE: true}));

/// Any value, but with every object in it emptied, as under `additionalProperties: true`.
static EMPTIED: LazyLock<Value> = LazyLock::new(|| json!({"nullable": true}));

/// The fields that the server gives every resource.
static RESOURCE: LazyLock<Value> = LazyLock::new(
    || json!({"apiVersion": {"type": "string"}, "kind": {"type": "string"}, "metadata": {"type": "object"}}),
);

/// What the server demands of the fields of `metadata` that schemas declare.
static METADATA: LazyLock<Value> = LazyLock::new(|| {
    let text = json!({"type": "string"});
    let map = json!({"type": "object", "additionalProperties": text});
    json!({"name": text, "generateName": text, "namespace": text, "labels": map, "annotations": map})
});

/// How a value hangs from its parent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key<'a> {
    Field(&'a str),
    /// Any field that neither schema names.
    Other,
    /// Any item of a list.
    Item,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    Plain,
    /// The root, or an embedded resource.
    Resource,
    Metadata,
}

/// What becomes of a value that a request leaves out or gives as null.
#[derive(Clone, Debug, PartialEq)]
pub enum Filling {
    Absent,
    Null,
    Default(Value),
}

/// A place whose value the server keeps.
#[derive(Clone, Copy)]
pub struct Slot<'a> {
    pub schema: &'a Value,
    /// Whether fields that the schema does not name are kept. Items inherit this from their list; fields do not.
    preserves: bool,
    /// Whether it is listed under `properties`. Only then does a default fill it in when it is left out.
    pub is_named: bool,
    role: Role,
}

impl<'a> Slot<'a> {
    /// A whole resource of the version `version`, an entry of `spec.versions`.
    pub fn root(version: &'a Value) -> Self {
        Self { role: Role::Resource, ..Self::new(&version["schema"]["openAPIV3Schema"]) }
    }

    fn new(schema: &'a Value) -> Self {
        let role = if schema[EMBEDDED] == true { Role::Resource } else { Role::Plain };
        Self { schema, preserves: schema[PRESERVE] == true, is_named: false, role }
    }

    /// The slot at `key`, unless the server prunes what is there.
    pub fn child(self, key: Key<'_>) -> Option<Slot<'a>> {
        match key {
            Key::Field(name) => self.field(name),
            Key::Other => match &self.schema["additionalProperties"] {
                values @ Value::Object(_) => Some(Self::new(values)),
                Value::Bool(allowed) => allowed.then(|| Self::new(&EMPTIED)),
                _ => self.preserves.then(|| Self::new(&PRESERVED)),
            },
            Key::Item => Some(match &self.schema["items"] {
                items @ Value::Object(_) => {
                    let slot = Self::new(items);
                    Slot { preserves: slot.preserves || self.preserves, ..slot }
                }
                _ => Self::new(if self.preserves { &PRESERVED } else { &EMPTIED }),
            }),
        }
    }

    fn field(self, name: &str) -> Option<Slot<'a>> {
        let declared = self.schema["properties"].get(name).map(|schema| Slot { is_named: true, ..Self::new(schema) });
        let built_in = || self.built_in().and_then(|fields| fields.get(name)).map(Self::new);
        let slot = declared.or_else(built_in).or_else(|| self.child(Key::Other))?;
        Some(match self.role {
            Role::Resource if name == "metadata" => Slot { preserves: true, role: Role::Metadata, ..slot },
            _ => slot,
        })
    }

    fn built_in(self) -> Option<&'static Value> {
        match self.role {
            Role::Plain => None,
            Role::Resource => Some(&RESOURCE),
            Role::Metadata => Some(&METADATA),
        }
    }

    /// The fields that it knows by name.
    pub fn names(self) -> impl Iterator<Item = &'a str> {
        let maps = [self.schema.get("properties"), self.built_in()];
        maps.into_iter().flatten().filter_map(Value::as_object).flat_map(|map| map.keys().map(String::as_str))
    }

    /// Every child that must be compared to compare `slots`.
    pub fn keys(slots: &[Slot<'a>]) -> impl Iterator<Item = Key<'a>> + use<'a> {
        let names: BTreeSet<&str> = slots.iter().flat_map(|slot| slot.names()).collect();
        // Where no schema is written, the items are like their list, and so on without end.
        let items = slots.iter().any(|slot| slot.is_written()).then_some(Key::Item);
        names.into_iter().map(Key::Field).chain([Key::Other]).chain(items)
    }

    /// Whether it stands for something that the author wrote, rather than for any value.
    pub fn is_written(self) -> bool {
        !std::ptr::eq(self.schema, &*PRESERVED) && !std::ptr::eq(self.schema, &*EMPTIED)
    }

    pub fn is_resource(self) -> bool {
        self.role == Role::Resource
    }

    /// Whether the two treat every value alike, going by their text.
    pub fn is_like(self, other: Slot<'_>) -> bool {
        (self.preserves, self.role) == (other.preserves, other.role) && self.schema == other.schema
    }

    /// Whether every stored object here has the field `name`.
    pub fn always_has(self, name: &str) -> bool {
        (self.is_resource() && matches!(name, "apiVersion" | "kind"))
            || !self.schema["properties"][name]["default"].is_null()
            || list(self.schema, "required").iter().any(|required| required == name)
    }

    /// Whether a null reaches validation here, rather than being dropped or replaced first.
    pub fn keeps_null(self, key: Key<'_>) -> bool {
        self.schema["nullable"] == true || (key == Key::Item && self.schema["default"].is_null())
    }

    pub fn when_left_out(self) -> Filling {
        self.default().filter(|_| self.is_named).map_or(Filling::Absent, Filling::Default)
    }

    pub fn when_null(self, key: Key<'_>) -> Filling {
        if self.keeps_null(key) { Filling::Null } else { self.default().map_or(Filling::Absent, Filling::Default) }
    }

    /// The default, with the defaults inside it filled in.
    fn default(self) -> Option<Value> {
        let mut value = self.schema.get("default").filter(|value| !value.is_null())?.clone();
        apply_defaults(self.schema, &mut value);
        Some(stored(&value))
    }

    /// Where the schema of the child at `key` is, or would be, when this one is at `path`.
    pub fn path_of(path: &SchemaPath, key: Key<'_>) -> SchemaPath {
        match key {
            Key::Field(name) => path.descend(&["properties", name]),
            Key::Other => path.child("additionalProperties"),
            Key::Item => path.child("items"),
        }
    }
}

/// The items of the list in the member `name`.
pub fn list<'a>(object: &'a Value, name: &str) -> &'a [Value] {
    object[name].as_array().map_or(&[], Vec::as_slice)
}
