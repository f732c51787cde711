//! What the server asks of `metadata`, in a CRD and in an embedded resource.

use serde_json::Value;

use super::decode::{self, MisfitKind};
use super::names::lower_case;
use super::{NameSyntax, Violation};
use crate::crd::{EMBEDDED, member_schema, strings};
use crate::crd::{Located, SchemaPath};

const MAX_ANNOTATION_BYTES: usize = 256 << 10;

/// What is wrong with the labels, annotations, finalizers and owners of any object.
pub fn violations(metadata: &Located<'_>) -> Vec<Violation> {
    let mut found = Vec::new();
    let members = |name: &str| metadata.get(name).into_iter().flat_map(|map| map.members());
    for (key, label) in members("labels") {
        found.extend(misnamed(&label.path, "a key", key, NameSyntax::QualifiedName));
        found.extend(misnamed(&label.path, "a value", text(&label), NameSyntax::LabelValue));
    }
    let mut bytes = 0;
    for (key, annotation) in members("annotations") {
        bytes += key.len() + text(&annotation).len();
        found.extend(misnamed(&annotation.path, "a key", &lower_case(key), NameSyntax::QualifiedName));
    }
    if bytes > MAX_ANNOTATION_BYTES {
        let message = format!("must hold at most {MAX_ANNOTATION_BYTES} bytes, not {bytes}");
        found.push(Violation::new(&metadata.path.child("annotations"), message));
    }
    for finalizer in metadata.list("finalizers") {
        found.extend(misnamed(&finalizer.path, "a name", text(&finalizer), NameSyntax::QualifiedName));
    }
    if ["orphan", "foregroundDeletion"].iter().all(|name| strings(&metadata.value["finalizers"]).any(|it| it == *name))
    {
        let message = "must not hold both `orphan` and `foregroundDeletion`";
        found.push(Violation::new(&metadata.path.child("finalizers"), message));
    }
    owners(metadata, &mut found);
    found
}

fn owners(metadata: &Located<'_>, found: &mut Vec<Violation>) {
    let mut controller = None;
    for owner in metadata.list("ownerReferences") {
        let field = |name| owner.text(name).unwrap_or_default();
        let (group, version) = group_version(field("apiVersion")).unwrap_or_default();
        for (name, value) in
            [("apiVersion", version), ("kind", field("kind")), ("name", field("name")), ("uid", field("uid"))]
        {
            if value.is_empty() {
                found.push(Violation::new(&owner.path, format!("must have a valid `{name}`")));
            }
        }
        if (group, version, field("kind")) == ("", "v1", "Event") {
            found.push(Violation::new(&owner.path, "must not be an Event"));
        }
        // The server first drops an entry that repeats another exactly.
        if owner.flag("controller") && *controller.get_or_insert(owner.value) != owner.value {
            found.push(Violation::new(&owner.path, "must not be a second owner with `controller: true`"));
        }
    }
}

/// What is wrong with each resource that `schema` embeds in `value`.
pub fn embedded_violations(schema: &Value, value: &Located<'_>) -> Vec<Violation> {
    let mut found = if schema[EMBEDDED] == true && value.value.is_object() { resource(value) } else { Vec::new() };
    found.extend(value.items().flat_map(|item| embedded_violations(&schema["items"], &item)));
    for (name, member) in value.members() {
        found.extend(
            member_schema(schema, name).into_iter().flat_map(|declared| embedded_violations(declared, &member)),
        );
    }
    found
}

/// Rewrites the `metadata` of each embedded resource as a trip through the server's struct does: unknown and empty
/// fields are lost.
pub fn coerce(schema: &Value, value: &mut Value) {
    if schema[EMBEDDED] == true
        && let Some(metadata) = value.get_mut("metadata")
    {
        let misfits = decode::object_meta(&Located::root(metadata));
        let unknown: Vec<SchemaPath> = misfits
            .into_iter()
            .filter(|it| !matches!(it.kind, MisfitKind::WrongType(_)))
            .map(|it| it.node.path)
            .collect();
        for path in &unknown {
            let parent = path.parent().and_then(|parent| parent.find_mut(metadata)).and_then(Value::as_object_mut);
            parent.zip(path.last().and_then(|step| step.name())).and_then(|(parent, name)| parent.remove(name));
        }
        let mut kept = metadata.as_object().cloned().unwrap_or_default();
        kept.retain(|_, field| {
            !field.is_null()
                && field != ""
                && field.as_object().is_none_or(|map| !map.is_empty())
                && field.as_array().is_none_or(|list| !list.is_empty())
        });
        *metadata = Value::Object(kept);
    }
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| coerce(&schema["items"], item)),
        Value::Object(members) => {
            for (name, member) in members {
                member_schema(schema, name).into_iter().for_each(|declared| coerce(declared, member));
            }
        }
        _ => {}
    }
}

fn resource(object: &Located<'_>) -> Vec<Violation> {
    let mut found = Vec::new();
    if object.text("apiVersion").filter(|text| !text.is_empty()).and_then(group_version).is_none() {
        found.push(Violation::new(&object.path, "must have an `apiVersion` such as `example.com/v1`"));
    }
    found.extend(misnamed(&object.path, "a `kind`", object.text("kind").unwrap_or_default(), NameSyntax::Kind));
    let Some(metadata) = object.get("metadata") else { return found };

    for misfit in decode::object_meta(&metadata) {
        if let MisfitKind::WrongType(expected) = misfit.kind {
            found.push(Violation::new(&misfit.node.path, format!("must be {expected}")));
        }
    }
    for (field, reserved) in [("name", &[".", ".."][..]), ("generateName", &[])] {
        if metadata.text(field).is_some_and(|name| name.contains(['/', '%']) || reserved.contains(&name)) {
            found.push(Violation::new(&metadata.path.child(field), "must be usable as one segment of a URL's path"));
        }
    }
    if let Some(namespace) = metadata.text("namespace").filter(|namespace| !namespace.is_empty()) {
        found.extend(misnamed(&metadata.path, "a `namespace`", namespace, NameSyntax::Label));
    }
    if metadata.value["generation"].as_i64().is_some_and(i64::is_negative) {
        found.push(Violation::new(&metadata.path.child("generation"), "must not be negative"));
    }
    for entry in metadata.list("managedFields") {
        if !matches!(entry.text("operation"), Some("Apply" | "Update"))
            || !matches!(entry.text("fieldsType"), None | Some("" | "FieldsV1"))
        {
            found.push(Violation::new(&entry.path, "must be an `Apply` or `Update` of the type `FieldsV1`"));
        }
    }
    found.extend(violations(&metadata));
    found
}

fn text<'a>(node: &Located<'a>) -> &'a str {
    node.value.as_str().unwrap_or_default()
}

fn group_version(api_version: &str) -> Option<(&str, &str)> {
    Some(api_version.split_once('/').unwrap_or(("", api_version))).filter(|(_, version)| !version.contains('/'))
}

fn misnamed(path: &SchemaPath, what: &str, name: &str, syntax: NameSyntax) -> Option<Violation> {
    (!syntax.admits(name)).then(|| Violation::new(path, format!("must have {what} of {}", syntax.description())))
}
