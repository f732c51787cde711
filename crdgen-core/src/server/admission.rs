//! What the server does with a write of a custom resource, from the request to the stored object.

use std::collections::HashSet;
use std::sync::OnceLock;

use serde_json::{Map, Value};

use super::cel::Allowance;
use super::defaulting::{Nulls, apply_defaults};
use super::prune::prune;
use super::{Cause, Response, Validator, Violation, object_meta, scale, validator};
use crate::crd::size::json_bytes;
use crate::crd::{Crd, FieldPath, KubeVersion, Version, limits, metadata};
use crate::values::{CompiledSchema, FieldTrail, Violations, numbers};

/// Stands for the five random characters that the server puts after `generateName`.
const GENERATED_SUFFIX: &str = "x7k2q";
/// How much of `generateName` it keeps.
const MAX_PREFIX_BYTES: usize = 58;

/// A server that has one CRD installed. Each version, rule and pattern is compiled once, when it is first needed, and
/// threads can share the result.
///
/// It judges a resource alone. It knows of no other object, namespace, webhook or admission policy.
#[derive(Debug)]
pub struct Admission<'a> {
    crd: Crd<'a>,
    kube_version: KubeVersion,
    is_strict: bool,
    nulls: Nulls,
    allowance: Option<&'a Allowance>,
    /// One for each of the CRD's versions.
    validators: Vec<OnceLock<Validator<'a>>>,
}

/// What a request asks for.
#[derive(Clone, Copy)]
enum Operation<'v> {
    Create,
    Update { old: &'v Value },
    UpdateStatus { old: &'v Value },
}

/// What one request has led to so far.
#[derive(Default)]
struct Progress {
    found: Violations,
    unknown_fields: Vec<FieldPath>,
    warnings: Vec<String>,
}

impl<'a> Admission<'a> {
    /// A server of that version, which refuses unknown fields as it does for kubectl.
    pub fn new(crd: Crd<'a>, kube_version: KubeVersion) -> Self {
        Self {
            crd,
            kube_version,
            is_strict: true,
            nulls: Nulls::Dropped,
            allowance: None,
            validators: crd.versions().map(|_| OnceLock::new()).collect(),
        }
    }

    /// Prunes unknown fields and goes on, as the server does for a client that does not ask for strict decoding.
    #[must_use]
    pub fn lenient(self) -> Self {
        Self { is_strict: false, ..self }
    }

    /// Takes each request for the object that server-side apply has merged. A null that other writes would drop is then
    /// validated, and is dropped only when the object is read.
    #[must_use]
    pub fn applying(self) -> Self {
        Self { nulls: Nulls::Kept, ..self }
    }

    /// For a search, which makes many requests: their rules share the work of `allowance`. Once that is spent, a verdict
    /// that needs a rule is undecided.
    #[must_use]
    pub fn searching(self, allowance: &'a Allowance) -> Self {
        Self { allowance: Some(allowance), ..self }
    }

    /// The CRD that is installed.
    pub fn crd(&self) -> Crd<'a> {
        self.crd
    }

    /// Creates `resource`.
    pub fn create(&self, resource: &Value) -> Response {
        self.respond(Operation::Create, resource)
    }

    /// Replaces the stored object `old` with `new`. `old` is [read](Self::read) and not validated, since an earlier CRD
    /// may have let it in.
    pub fn update(&self, old: &Value, new: &Value) -> Response {
        self.respond(Operation::Update { old }, new)
    }

    /// Like [`update`](Self::update), through the status subresource, which takes only the `status` of `new`.
    pub fn update_status(&self, old: &Value, new: &Value) -> Response {
        self.respond(Operation::UpdateStatus { old }, new)
    }

    /// What a client gets when it reads `stored`, which is pruned and defaulted by the version in its `apiVersion`; and
    /// the fields that are pruned. An object of no version of this CRD comes back as it is.
    pub fn read(&self, stored: &Value) -> (Value, Vec<FieldPath>) {
        let mut object = stored.clone();
        let Ok(version) = self.version_of(stored) else { return (object, Vec::new()) };
        let pruned = self.reread(version, &mut object);
        (object, pruned)
    }

    fn respond(&self, operation: Operation<'_>, request: &Value) -> Response {
        let mut progress = Progress::default();
        let stored = self.write(operation, request, &mut progress).unwrap_or_else(|refusal| {
            progress.found.add(refusal);
            Value::Null
        });
        let Progress { mut found, unknown_fields, mut warnings } = progress;
        let ratcheted = std::mem::take(&mut found.ratcheted);
        let broken_rules = ratcheted.iter().filter(|violation| matches!(violation.cause, Cause::RuleFailed { .. }));
        warnings.extend(broken_rules.map(Violation::to_string));
        Response { verdict: found.into_verdict(|| stored), unknown_fields, warnings, ratcheted }
    }

    /// The object that is stored unless `progress` has a violation. An error ends the request before it is validated.
    fn write(&self, operation: Operation<'_>, request: &Value, progress: &mut Progress) -> Result<Value, Violation> {
        let version = self.route(operation, request)?;
        progress.warnings.extend(self.deprecation_warning(version));
        let mut object = self.decode(version, request, progress)?;
        let is_name_generated = self.complete_metadata(&mut object);
        match operation {
            Operation::Create => self.check_create(version, &mut object, progress),
            Operation::Update { old } => self.check_update(version, self.old(old, version)?, &mut object, progress),
            Operation::UpdateStatus { old } => {
                self.check_status(version, self.old(old, version)?, &mut object, &mut progress.found);
            }
        }
        if progress.found.is_empty() {
            self.store(version, &mut object, &mut progress.warnings)?;
        }
        if is_name_generated {
            remove_metadata(&mut object, &["name"]);
        }
        Ok(object)
    }

    fn validator(&self, version: Version<'a>) -> &Validator<'a> {
        self.validators[version.index].get_or_init(|| {
            let mut validator = Validator::at(version.slot(), version.schema_path(), self.kube_version);
            validator.allowance = self.allowance;
            validator
        })
    }

    fn schema(&self, version: Version<'a>) -> &CompiledSchema<'a> {
        &self.validator(version).schema
    }

    fn version_of(&self, resource: &Value) -> Result<Version<'a>, Violation> {
        let refusal = |field, cause, message: String| Violation::new(&FieldPath::root().field(field), cause, message);
        let api_version = resource["apiVersion"].as_str().and_then(object_meta::group_version);
        let Some((_, name)) = api_version.filter(|(group, _)| *group == self.crd.group()) else {
            return Err(refusal(
                "apiVersion",
                Cause::UnknownKind,
                format!("must be in the group `{}`", self.crd.group()),
            ));
        };
        if resource["kind"] != self.crd.kind() {
            return Err(refusal("kind", Cause::UnknownKind, format!("must be `{}`", self.crd.kind())));
        }
        self.crd.version(name).ok_or_else(|| {
            refusal(
                "apiVersion",
                Cause::UnknownVersion,
                format!("names the version `{name}`, which the CRD does not have"),
            )
        })
    }

    /// The version whose endpoint takes the request.
    fn route(&self, operation: Operation<'_>, request: &Value) -> Result<Version<'a>, Violation> {
        let version = self.version_of(request)?;
        if !version.is_served() {
            let message = format!("names the version `{}`, which is not served", version.name());
            return Err(Violation::new(&FieldPath::root().field("apiVersion"), Cause::UnservedVersion, message));
        }
        if matches!(operation, Operation::UpdateStatus { .. }) && !version.has_status_subresource() {
            let message = format!("has no status subresource in the version `{}`", version.name());
            return Err(Violation::new(&FieldPath::root(), Cause::NoStatusSubresource, message));
        }
        Ok(version)
    }

    fn deprecation_warning(&self, version: Version<'_>) -> Option<String> {
        if !version.is_deprecated() {
            return None;
        }
        let standard = || format!("{}/{} {} is deprecated", self.crd.group(), version.name(), self.crd.kind());
        Some(version.deprecation_warning().map_or_else(standard, str::to_owned))
    }

    /// Prunes and defaults the request. A strict server stops at unknown fields; this goes on, to name every fault.
    fn decode(&self, version: Version<'a>, request: &Value, progress: &mut Progress) -> Result<Value, Violation> {
        check_size(request, limits::REQUEST_BYTES, "a request")?;
        let (schema, mut object) = (self.schema(version), request.clone());
        let pruned = prune(schema, &mut object);
        progress.unknown_fields = pruned.paths();
        for field in pruned.unknown.iter().filter(|_| self.is_strict) {
            if !progress.found.is_full() {
                progress.found.add(field.violation());
            }
        }
        if let Some(malformed) = pruned.malformed.into_iter().next() {
            return Err(malformed);
        }
        if !apply_defaults(schema, &mut object, self.nulls) {
            return Err(validator::too_many_defaults());
        }
        Ok(object)
    }

    /// Does to `metadata` what the server does before it validates. Returns whether it made up the name.
    fn complete_metadata(&self, object: &mut Value) -> bool {
        let Some(metadata) = object.get_mut("metadata").and_then(Value::as_object_mut) else { return false };
        if !self.crd.is_namespaced() {
            metadata.remove("namespace");
        }
        if let Some(Value::Array(owners)) = metadata.get_mut("ownerReferences") {
            let mut seen = HashSet::new();
            owners.retain(|owner| seen.insert(owner.clone()));
        }
        generate_name(metadata)
    }

    /// The stored object as the server has it while it handles a request for `version`.
    fn old(&self, stored: &Value, version: Version<'a>) -> Result<Value, Violation> {
        let (mut old, stored_version) = (stored.clone(), self.version_of(stored).unwrap_or(version));
        if !old.is_object() || (stored_version.index != version.index && self.crd.has_conversion_webhook()) {
            let message =
                format!("cannot be compared with the old object, which is no resource of `{}`", version.name());
            return Err(Violation::new(&FieldPath::root(), Cause::GaveUp, message));
        }
        self.reread(stored_version, &mut old);
        let holder = self.storage_without_webhook().unwrap_or(stored_version);
        if holder.index != stored_version.index {
            self.reread(holder, &mut old);
        }
        if holder.index != version.index {
            prune(self.schema(version), &mut old);
        }
        old["apiVersion"] = format!("{}/{}", self.crd.group(), version.name()).into();
        old["kind"] = self.crd.kind().into();
        self.complete_metadata(&mut old);
        Ok(old)
    }

    fn check_create(&self, version: Version<'a>, object: &mut Value, progress: &mut Progress) {
        if version.has_status_subresource() {
            set_status(object, None);
        }
        object_meta::check_created(&object["metadata"], &FieldTrail::root().child("metadata"), &mut progress.found);
        progress.warnings.extend(object_meta::finalizer_warnings(&object["metadata"], &Value::Null));
        remove_metadata(object, &metadata::SET_BY_SERVER);
        self.check_resource(version, None, object, &mut progress.found);
    }

    fn check_update(&self, version: Version<'a>, mut old: Value, object: &mut Value, progress: &mut Progress) {
        if version.has_status_subresource() {
            set_status(object, old.get("status").cloned());
        }
        let (metadata, old_metadata) = (&object["metadata"], &old["metadata"]);
        object_meta::check_updated(metadata, old_metadata, &FieldTrail::root().child("metadata"), &mut progress.found);
        progress.warnings.extend(object_meta::finalizer_warnings(metadata, old_metadata));
        remove_metadata(object, &metadata::SET_BY_SERVER);
        remove_metadata(&mut old, &metadata::SET_BY_SERVER);
        self.check_resource(version, Some(&old), object, &mut progress.found);
    }

    fn check_resource(&self, version: Version<'a>, old: Option<&Value>, object: &Value, found: &mut Violations) {
        self.validator(version).check(object, old, found);
        if let Some(scale) = version.scale() {
            scale::check_spec(scale, object, found);
            scale::check_status(scale, object, found);
        }
    }

    fn check_status(&self, version: Version<'a>, mut old: Value, object: &mut Value, found: &mut Violations) {
        remove_metadata(&mut old, &metadata::SET_BY_SERVER);
        let status = object.get_mut("status").map(Value::take);
        *object = old.clone();
        set_status(object, status);
        self.validator(version).check_status(object, &old, found);
        if let Some(scale) = version.scale() {
            scale::check_status(scale, object, found);
        }
    }

    /// Takes the object to etcd and back. Without a webhook, the storage version prunes and defaults it on the way.
    fn store(&self, version: Version<'a>, object: &mut Value, warnings: &mut Vec<String>) -> Result<(), Violation> {
        match self.storage_without_webhook().filter(|storage| storage.index != version.index) {
            Some(storage) => {
                for lost in self.reread(storage, object) {
                    let name = storage.name();
                    warnings.push(format!("`{lost}` is lost, as the storage version `{name}` does not declare it"));
                }
                prune(self.schema(version), object);
            }
            None => drop(self.reread(version, object)),
        }
        check_size(object, limits::STORED_BYTES, "etcd")
    }

    /// The version in which objects are stored, unless only a webhook knows what they look like there.
    fn storage_without_webhook(&self) -> Option<Version<'a>> {
        self.crd.storage_version().filter(|_| !self.crd.has_conversion_webhook())
    }

    /// Changes an object as storing and reading it in `version` does, and returns the fields that it loses.
    fn reread(&self, version: Version<'a>, object: &mut Value) -> Vec<FieldPath> {
        let schema = self.schema(version);
        let pruned = prune(schema, object).paths();
        apply_defaults(schema, object, Nulls::Dropped);
        numbers::respell(object);
        pruned
    }
}

fn check_size(object: &Value, limit: usize, holder: &str) -> Result<(), Violation> {
    let bytes = json_bytes(object);
    if bytes > limit {
        let message = format!("has {bytes} bytes of JSON, and {holder} holds at most {limit}");
        return Err(Violation::new(&FieldPath::root(), Cause::TooLarge, message));
    }
    Ok(())
}

fn generate_name(metadata: &mut Map<String, Value>) -> bool {
    let prefix = metadata.get("generateName").and_then(Value::as_str).filter(|_| !metadata.contains_key("name"));
    let Some(prefix) = prefix else { return false };
    let name = format!("{}{GENERATED_SUFFIX}", &prefix[..prefix.floor_char_boundary(MAX_PREFIX_BYTES)]);
    metadata.insert("name".to_owned(), name.into());
    true
}

fn set_status(object: &mut Value, status: Option<Value>) {
    let Some(members) = object.as_object_mut() else { return };
    match status {
        Some(status) => members.insert("status".to_owned(), status),
        None => members.remove("status"),
    };
}

fn remove_metadata(object: &mut Value, fields: &[&str]) {
    if let Some(Value::Object(metadata)) = object.get_mut("metadata") {
        metadata.retain(|name, _| !fields.contains(&name.as_str()));
    }
}
