//! Judging a value by one schema, apart from any resource.

use serde_json::Value;

use super::cel::{Allowance, Rules};
use super::defaulting::Nulls;
use super::{Cause, Feature, Verdict, Violation, defaulting, object_meta, prune};
use crate::crd::{FieldPath, KubeVersion, Schema, SchemaPath, Slot};
use crate::values::{CompiledSchema, FieldTrail, Subject, Validation, Violations, list_types, numbers, validate};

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
    pub(super) schema: CompiledSchema<'a>,
    rules: Rules,
    version: KubeVersion,
    pub(super) allowance: Option<&'a Allowance>,
}

impl<'a> Validator<'a> {
    /// Judges as a server of that version does. The paths of its violations start at `schema` and at the value.
    pub fn new(schema: Schema<'a>, version: KubeVersion) -> Self {
        Self::at(Slot::value(schema), SchemaPath::root(), version)
    }

    /// For the schema of `slot`, which is at `path`.
    pub(super) fn at(slot: Slot<'a>, path: SchemaPath, version: KubeVersion) -> Self {
        let schema = CompiledSchema::new(slot, path);
        Self { rules: Rules::new(&schema, version), schema, version, allowance: None }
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
            self.check(&value, None, &mut found);
        }
        numbers::respell(&mut value);
        found.into_verdict(|| value)
    }

    /// The verdict of the schema's keywords alone on `value` as it is. It does not prune, fill in defaults, look for
    /// duplicate items or run CEL rules.
    pub fn validate(&self, value: &Value) -> Verdict {
        validate(&self.schema, value, Subject::Resource, self.version).into_verdict(|| value.clone())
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

    /// Makes every check that the schema asks for, on a value that has been pruned and defaulted and that replaces `old`.
    pub(super) fn check(&self, value: &Value, old: Option<&Value>, found: &mut Violations) {
        let (root, ratchets) = (FieldTrail::root(), Feature::Ratcheting.is_in(self.version));
        Validation::new(self.version, Subject::Resource, found).check(
            &self.schema,
            value,
            old.filter(|_| ratchets),
            &root,
        );
        object_meta::check_embedded(&self.schema, value, &root, found);
        self.check_lists_and_rules(value, old, ratchets, found);
    }

    /// Checks a write of the status subresource. Only the status is held to the schema's keywords, but the lists and the
    /// rules of the whole resource are checked.
    pub(super) fn check_status(&self, resource: &Value, old: &Value, found: &mut Violations) {
        let (root, ratchets) = (FieldTrail::root(), Feature::StatusRatcheting.is_in(self.version));
        if let Some((schema, status)) = self.schema.property("status").zip(resource.get("status")) {
            let old_status = old.get("status").filter(|_| ratchets);
            Validation::new(self.version, Subject::Resource, found).check(
                schema,
                status,
                old_status,
                &root.child("status"),
            );
        }
        self.check_lists_and_rules(resource, Some(old), ratchets, found);
    }

    fn check_lists_and_rules(&self, value: &Value, old: Option<&Value>, ratchets: bool, found: &mut Violations) {
        let (root, before) = (FieldTrail::root(), found.refusals.len());
        list_types::check(&self.schema, value, &root, found);
        // On every version, one duplicate anywhere in the old object excuses all those in the new one.
        if let Some(old) = old.filter(|_| found.refusals.len() > before) {
            let mut in_old = Violations::default();
            list_types::check(&self.schema, old, &root, &mut in_old);
            if !in_old.is_empty() {
                found.ratchet(before);
            }
        }
        if !found.blocks_rules() {
            self.rules.check(&self.schema, value, old, ratchets, self.allowance, found);
        }
    }
}

pub(super) fn too_many_defaults() -> Violation {
    Violation::new(&FieldPath::root(), Cause::TooLarge, "is too large to store once its defaults are filled in")
}
