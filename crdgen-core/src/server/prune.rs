//! Decoding a resource: dropping the fields that its schema does not declare, and reading each `metadata` as a struct.

use chrono::DateTime;
use serde_json::{Map, Value};

use super::decode::unmet_in_metadata;
use super::defaulting::{Nulls, apply_defaults};
use super::{Cause, Violation};
use crate::crd::{Declaration, FieldPath, JsonType, RESOURCE_FIELDS, Schema, SchemaPath, metadata};
use crate::values::{CompiledSchema, FieldTrail};

/// What decoding took out of a value.
#[derive(Default)]
pub(super) struct Pruned<'s> {
    pub unknown: Vec<UnknownField<'s>>,
    /// The parts of `metadata` that are of the wrong type. A request with one is refused; a stored object loses it.
    pub malformed: Vec<Violation>,
}

pub(super) struct UnknownField<'s> {
    pub path: FieldPath,
    /// The schema of the object that had it.
    parent: Schema<'s>,
    /// Where that schema is, unless the server supplies it.
    parent_path: Option<&'s SchemaPath>,
}

impl UnknownField<'_> {
    pub fn is_in_metadata(&self) -> bool {
        self.parent_path.is_none() && self.parent.has_properties()
    }

    pub fn violation(&self) -> Violation {
        let known = self.parent.properties().map(|(name, _)| name.to_owned()).collect();
        let violation = Violation::new(&self.path, Cause::UnknownField { known }, "is not declared by the schema");
        Violation { schema_path: self.parent_path.cloned(), ..violation }
    }
}

/// Removes from `value` what the server would not store.
pub(super) fn prune<'s>(schema: &'s CompiledSchema<'s>, value: &mut Value) -> Pruned<'s> {
    let mut pruned = Pruned::default();
    pruned.value(schema, value, &FieldTrail::root());
    pruned
}

impl<'s> Pruned<'s> {
    pub fn paths(&self) -> Vec<FieldPath> {
        self.unknown.iter().map(|field| field.path.clone()).collect()
    }

    fn value(&mut self, schema: &'s CompiledSchema<'s>, value: &mut Value, at: &FieldTrail<'_>) {
        match (value, &schema.items) {
            (Value::Object(members), _) => {
                members.retain(|name, member| self.member(schema, name, member, &at.child(name)));
            }
            (Value::Array(items), Some(item_schema)) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.value(item_schema, item, &at.index(index));
                }
            }
            (value, _) if !schema.preserves_unknown_fields => self.empty(value, at),
            _ => {}
        }
    }

    /// Prunes a member of an object with that schema, and says whether the member stays.
    fn member(&mut self, object: &'s CompiledSchema<'s>, name: &str, member: &mut Value, at: &FieldTrail<'_>) -> bool {
        if object.is_resource && RESOURCE_FIELDS.contains(&name) {
            return name != "metadata" || self.whole_metadata(object.property(name), member, at);
        }
        match (object.member(name), object.other_members) {
            (Some(schema), _) => self.value(schema, member, at),
            (None, Some(Declaration::Preserved)) => {}
            (None, Some(_)) => self.empty(member, at),
            (None, None) => {
                self.unknown(at, object.schema, Some(&object.path));
                return false;
            }
        }
        true
    }

    /// Empties every object in a value that has no schema.
    fn empty(&mut self, value: &mut Value, at: &FieldTrail<'_>) {
        match value {
            Value::Object(members) => {
                for name in std::mem::take(members).keys() {
                    self.unknown(&at.child(name), Schema::EMPTY, None);
                }
            }
            Value::Array(items) => {
                for (index, item) in items.iter_mut().enumerate() {
                    self.empty(item, &at.index(index));
                }
            }
            _ => {}
        }
    }

    /// Reads `metadata`, and says whether it stays. The nulls that the author's schema has a say in go first.
    fn whole_metadata(
        &mut self,
        declared: Option<&CompiledSchema<'_>>,
        value: &mut Value,
        at: &FieldTrail<'_>,
    ) -> bool {
        if let Some(declared) = declared {
            apply_defaults(declared, value, Nulls::Dropped);
            if value.is_null() && !declared.is_nullable {
                return false;
            }
        }
        self.metadata(metadata::schema(), value, at)
    }

    /// Rewrites a part of `metadata` as a trip through the server's struct does, and says whether it stays.
    fn metadata(&mut self, schema: Schema<'static>, value: &mut Value, at: &FieldTrail<'_>) -> bool {
        if let Some(expected) = unmet_in_metadata(schema, value) {
            self.malformed.push(Violation::new(at.path(), Cause::Metadata, format!("must be {expected}")));
            return false;
        }
        match value {
            Value::Null if schema.is(JsonType::String) => *value = Value::from(""),
            Value::Null if schema.is(JsonType::Object) => *value = Value::Object(Map::new()),
            Value::String(text) if schema.format().is_some() => {
                if let Ok(time) = DateTime::parse_from_rfc3339(text) {
                    *text = time.to_utc().format("%Y-%m-%dT%H:%M:%SZ").to_string();
                }
            }
            Value::Array(items) => {
                let (item_schema, mut positions) = (schema.items().unwrap_or(Schema::EMPTY), 0..);
                items.retain_mut(|item| self.metadata(item_schema, item, &at.index(positions.next().unwrap_or(0))));
            }
            Value::Object(members) if let Some(values) = schema.values() => {
                members.retain(|key, member| self.metadata(values, member, &at.key(key)));
            }
            Value::Object(members) if schema.has_properties() => members.retain(|name, member| {
                let Some(field) = schema.property(name) else {
                    self.unknown(&at.child(name), schema, None);
                    return false;
                };
                self.metadata(field, member, &at.child(name)) && !is_omitted(name, member)
            }),
            _ => {}
        }
        true
    }

    fn unknown(&mut self, at: &FieldTrail<'_>, parent: Schema<'s>, parent_path: Option<&'s SchemaPath>) {
        self.unknown.push(UnknownField { path: at.path().clone(), parent, parent_path });
    }
}

/// Whether Go leaves out this field of a struct in `metadata`, because it has its zero value.
fn is_omitted(name: &str, value: &Value) -> bool {
    match value {
        Value::Null => true,
        Value::Bool(_) => false,
        Value::Number(_) => name == "generation" && value == 0,
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(members) => members.is_empty() && name != "fieldsV1",
    }
}
