//! What the server asks of `metadata`: in a CRD, in a custom resource and in an embedded resource.

use std::collections::HashSet;

use serde_json::Value;

use super::{Cause, NameSyntax, Violation};
use crate::crd::{items, strings};
use crate::values::{CompiledSchema, FieldTrail, Violations, names::lower_case};

const MAX_ANNOTATION_BYTES: usize = 256 << 10;

/// What is wrong with the labels, annotations, finalizers and owners of any object. The paths start inside `metadata`.
pub fn check(metadata: &Value) -> Vec<Violation> {
    let mut found = Violations::default();
    check_any(metadata, &FieldTrail::root(), &mut found);
    found.refusals
}

fn check_any(metadata: &Value, at: &FieldTrail<'_>, found: &mut Violations) {
    let members = |name: &str| metadata[name].as_object().into_iter().flatten();
    let (labels, annotations, finalizers) = (at.child("labels"), at.child("annotations"), at.child("finalizers"));
    for (key, label) in members("labels") {
        check_name(key, "a key", NameSyntax::QualifiedName, &labels.key(key), found);
        check_name(text(label), "a value", NameSyntax::LabelValue, &labels.key(key), found);
    }
    let mut bytes = 0;
    for (key, annotation) in members("annotations") {
        bytes += key.len() + text(annotation).len();
        check_name(&lower_case(key), "a key", NameSyntax::QualifiedName, &annotations.key(key), found);
    }
    if bytes > MAX_ANNOTATION_BYTES {
        found.add(invalid(&annotations, format!("must hold at most {MAX_ANNOTATION_BYTES} bytes, not {bytes}")));
    }
    for (index, finalizer) in strings(&metadata["finalizers"]).enumerate() {
        check_name(finalizer, "a name", NameSyntax::QualifiedName, &finalizers.index(index), found);
    }
    if has_finalizer(metadata, "orphan") && has_finalizer(metadata, "foregroundDeletion") {
        found.add(invalid(&finalizers, "must not hold both `orphan` and `foregroundDeletion`"));
    }
    check_owners(items(&metadata["ownerReferences"]), &at.child("ownerReferences"), found);
}

fn check_owners(owners: &[Value], at: &FieldTrail<'_>, found: &mut Violations) {
    let mut controller = None;
    for (index, owner) in owners.iter().enumerate() {
        let at = at.index(index);
        let field = |name: &str| text(&owner[name]);
        let (group, version) = group_version(field("apiVersion")).unwrap_or_default();
        let parts = [("apiVersion", version), ("kind", field("kind")), ("name", field("name")), ("uid", field("uid"))];
        for (name, _) in parts.into_iter().filter(|(_, value)| value.is_empty()) {
            found.add(invalid(&at, format!("must have a valid `{name}`")));
        }
        if (group, version, field("kind")) == ("", "v1", "Event") {
            found.add(invalid(&at, "must not be an Event"));
        }
        // The server first drops an entry that repeats another exactly.
        if owner["controller"] == true && *controller.get_or_insert(owner) != owner {
            found.add(invalid(&at, "must not be a second owner with `controller: true`"));
        }
    }
}

/// Checks the `metadata` of a custom resource that is created.
pub(super) fn check_created(metadata: &Value, at: &FieldTrail<'_>, found: &mut Violations) {
    let (name, prefix, syntax) = (text(&metadata["name"]), text(&metadata["generateName"]), NameSyntax::Subdomain);
    if !prefix.is_empty() && !syntax.admits_prefix(prefix) {
        found.add(invalid(&at.child("generateName"), format!("must be {}", syntax.description())));
    } else if !name.is_empty() && !syntax.admits(name) {
        found.add(invalid(&at.child("name"), format!("must be {}", syntax.description())));
    }
    check_written(metadata, at, found);
}

/// Checks the `metadata` of a custom resource that is updated. Both still have the fields that the server sets.
pub(super) fn check_updated(metadata: &Value, old: &Value, at: &FieldTrail<'_>, found: &mut Violations) {
    let is_terminating = old.get("deletionTimestamp").is_some();
    if is_terminating && new_finalizers(metadata, old).next().is_some() {
        found.add(invalid(&at.child("finalizers"), "must not gain an item while the object is being deleted"));
    }
    if !is_terminating && metadata.get("deletionTimestamp").is_some() {
        found.add(invalid(&at.child("deletionTimestamp"), "cannot be set by an update"));
    }
    for field in ["name", "namespace", "uid"] {
        if metadata.get(field).zip(old.get(field)).is_some_and(|(new, old)| new != old) {
            found.add(invalid(&at.child(field), "cannot change"));
        }
    }
    check_written(metadata, at, found);
}

fn check_written(metadata: &Value, at: &FieldTrail<'_>, found: &mut Violations) {
    if metadata.get("name").is_none() {
        found.add(Violation::new(at.child("name").path(), Cause::Required, "is required, or else `generateName`"));
    }
    check_namespace(metadata, at, found);
    check_any(metadata, at, found);
}

fn check_namespace(metadata: &Value, at: &FieldTrail<'_>, found: &mut Violations) {
    let (namespace, syntax) = (text(&metadata["namespace"]), NameSyntax::Label);
    if !namespace.is_empty() && !syntax.admits(namespace) {
        found.add(invalid(&at.child("namespace"), format!("must be {}", syntax.description())));
    }
}

/// The server's warnings about the finalizers that `metadata` has and `old` does not.
pub(super) fn finalizer_warnings<'v>(metadata: &'v Value, old: &'v Value) -> impl Iterator<Item = String> {
    let is_plain = |name: &&str| !name.contains('/') && !["orphan", "foregroundDeletion", "kubernetes"].contains(name);
    new_finalizers(metadata, old)
        .filter(is_plain)
        .map(|name| format!("the finalizer `{name}` should have a domain and a path, as in `example.com/cleanup`"))
}

/// Checks each resource that `schema` embeds in `value`.
pub(super) fn check_embedded(schema: &CompiledSchema<'_>, value: &Value, at: &FieldTrail<'_>, found: &mut Violations) {
    if !schema.holds.embedded_resources {
        return;
    }
    if schema.is_embedded && value.is_object() {
        check_resource(value, at, found);
    }
    if let Some(item_schema) = &schema.items {
        for (index, item) in items(value).iter().enumerate() {
            check_embedded(item_schema, item, &at.index(index), found);
        }
    }
    for (name, member) in value.as_object().into_iter().flatten() {
        match (schema.property(name), &schema.values) {
            (Some(property), _) => check_embedded(property, member, &at.child(name), found),
            (None, Some(values)) => check_embedded(values, member, &at.key(name), found),
            (None, None) => {}
        }
    }
}

/// Checks one embedded resource, whose `metadata` has been decoded.
pub(super) fn check_resource(resource: &Value, at: &FieldTrail<'_>, found: &mut Violations) {
    for field in ["apiVersion", "kind"].into_iter().filter(|field| resource.get(field).is_none()) {
        found.add(Violation::new(at.child(field).path(), Cause::Required, "is required"));
    }
    if resource.get("apiVersion").map(text).is_some_and(|text| text.is_empty() || group_version(text).is_none()) {
        found.add(invalid(&at.child("apiVersion"), "must be a version such as `example.com/v1`"));
    }
    if resource.get("kind").is_some_and(|kind| !NameSyntax::Kind.admits(text(kind))) {
        found.add(invalid(&at.child("kind"), format!("must be {}", NameSyntax::Kind.description())));
    }

    let (metadata, at) = (&resource["metadata"], at.child("metadata"));
    for (field, reserved) in [("name", &[".", ".."][..]), ("generateName", &[])] {
        let name = text(&metadata[field]);
        if name.contains(['/', '%']) || reserved.contains(&name) {
            found.add(invalid(&at.child(field), "must be usable as one segment of a URL's path"));
        }
    }
    check_namespace(metadata, &at, found);
    if metadata["generation"].as_i64().is_some_and(i64::is_negative) {
        found.add(invalid(&at.child("generation"), "must not be negative"));
    }
    for (index, entry) in items(&metadata["managedFields"]).iter().enumerate() {
        let is_known =
            matches!((text(&entry["operation"]), text(&entry["fieldsType"])), ("Apply" | "Update", "" | "FieldsV1"));
        if !is_known {
            let message = "must be an `Apply` or `Update` of the type `FieldsV1`";
            found.add(invalid(&at.child("managedFields").index(index), message));
        }
    }
    check_any(metadata, &at, found);
}

/// The group and the version in an `apiVersion`.
pub(super) fn group_version(api_version: &str) -> Option<(&str, &str)> {
    let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
    (!version.contains('/')).then_some((group, version))
}

fn new_finalizers<'v>(metadata: &'v Value, old: &'v Value) -> impl Iterator<Item = &'v str> {
    let known: HashSet<&str> = strings(&old["finalizers"]).collect();
    strings(&metadata["finalizers"]).filter(move |name| !known.contains(name))
}

fn has_finalizer(metadata: &Value, name: &str) -> bool {
    strings(&metadata["finalizers"]).any(|finalizer| finalizer == name)
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn check_name(name: &str, what: &str, syntax: NameSyntax, at: &FieldTrail<'_>, found: &mut Violations) {
    if !syntax.admits(name) {
        found.add(invalid(at, format!("must have {what} of {}", syntax.description())));
    }
}

fn invalid(at: &FieldTrail<'_>, message: impl Into<String>) -> Violation {
    Violation::new(at.path(), Cause::Metadata, message)
}
