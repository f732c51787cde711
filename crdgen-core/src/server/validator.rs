//! Judging a value by one schema, apart from any resource.

use serde_json::Value;

use super::compiled::CompiledSchema;
use super::defaulting::Nulls;
use super::validate::{Subject, Validation};
use super::verdict::Violations;
use super::{Cause, FieldTrail, Verdict, Violation, defaulting, list_types, numbers, object_meta, prune};
use crate::crd::{FieldPath, KubeVersion, Schema, SchemaPath, Slot};

/// A schema, compiled once for any number of values. For whole resources, see [`Admission`](super::Admission).
///
/// ```
/// use crdgen_core::crd::{KubeVersion, Schema};
/// use crdgen_core::server::{Validator, Verdict};
/// use serde_json::json;
///
/// let schema = json!({"type": "object", "properties": {"port": {"type": "integer", "default": 80}}});
/// let validator = Validator::new(Schema::new(&schema), KubeVersion::default());
/// assert_eq!(validator.admit(&json!({"surplus": 1})), Verdict::Stored(json!({"port": 80})));
/// ```
#[derive(Debug)]
pub struct Validator<'a> {
    schema: CompiledSchema<'a>,
    version: KubeVersion,
}

impl<'a> Validator<'a> {
    /// Judges as a server of that version does. The paths of its violations start at `schema` and at the value.
    pub fn new(schema: Schema<'a>, version: KubeVersion) -> Self {
        Self { schema: CompiledSchema::new(Slot::value(schema), SchemaPath::root()), version }
    }

    /// The verdict when a new resource holds `value` at this schema. Unknown fields are pruned and defaults filled in,
    /// and then every check is made, the CEL rules too.
    pub fn admit(&self, value: &Value) -> Verdict {
        let (mut value, mut found) = (value.clone(), Violations::default());
        found.extend(prune::prune(&self.schema, &mut value).malformed);
        if !defaulting::apply_defaults(&self.schema, &mut value, Nulls::Dropped) {
            found.add(too_many_defaults());
        }
        if found.is_empty() {
            check(&self.schema, &value, None, self.version, &mut found);
        }
        numbers::respell(&mut value);
        found.into_verdict(|| value)
    }

    /// The verdict of the schema's keywords alone on `value` as it is. It does not prune, fill in defaults, look for
    /// duplicate items or run CEL rules.
    pub fn validate(&self, value: &Value) -> Verdict {
        let mut found = Violations::default();
        Validation::new(self.version, Subject::Resource, &mut found).check(
            &self.schema,
            value,
            None,
            &FieldTrail::root(),
        );
        found.into_verdict(|| value.clone())
    }

    /// Removes from `value` what the server would not store, and returns the unknown fields among that.
    pub fn prune(&self, value: &mut Value) -> Vec<FieldPath> {
        prune::prune(&self.schema, value).paths()
    }

    /// Fills in defaults. A null where the schema is not nullable takes the default, or is dropped from its object.
    /// Defaults inside defaulted lists multiply, so it stops once it has added more than a request may hold.
    pub fn apply_defaults(&self, value: &mut Value) {
        defaulting::apply_defaults(&self.schema, value, Nulls::Dropped);
    }
}

pub(super) fn too_many_defaults() -> Violation {
    Violation::new(&FieldPath::root(), Cause::TooLarge, "is too large to store once its defaults are filled in")
}

/// Makes every check that a schema asks for, on a value that has been pruned and defaulted. `old` is what it replaces.
pub(super) fn check(
    schema: &CompiledSchema<'_>,
    value: &Value,
    old: Option<&Value>,
    version: KubeVersion,
    found: &mut Violations,
) {
    let (root, ratchets) = (FieldTrail::root(), super::Feature::Ratcheting.is_in(version));
    Validation::new(version, Subject::Resource, found).check(schema, value, old.filter(|_| ratchets), &root);
    object_meta::check_embedded(schema, value, &root, found);
    check_across_fields(schema, value, old, ratchets, version, found);
}

/// Checks the keys of lists, and runs the rules. A write of the status does this for the whole resource too.
pub(super) fn check_across_fields(
    schema: &CompiledSchema<'_>,
    value: &Value,
    old: Option<&Value>,
    _ratchets: bool,
    _version: KubeVersion,
    found: &mut Violations,
) {
    let (root, before) = (FieldTrail::root(), found.refusals.len());
    list_types::check(schema, value, &root, found);
    // On every version, one duplicate anywhere in the old object excuses all those in the new one.
    if let Some(old) = old.filter(|_| found.refusals.len() > before) {
        let mut in_old = Violations::default();
        list_types::check(schema, old, &root, &mut in_old);
        if !in_old.is_empty() {
            found.ratchet(before);
        }
    }
    if !found.blocks_rules() {
        //RULES
    }
}
