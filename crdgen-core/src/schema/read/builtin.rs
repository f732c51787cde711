//! What k8s-openapi's and kube's schemas leave out or get wrong.

use std::rc::Rc;

use serde_json::Value;

use crate::schema::builtin::{Marker, Merge, is_builtin, marked_types, markers};
use crate::schema::check::keyword;
use crate::schema::consult::READS_FRACTIONS;
use crate::schema::shape::{JsonKind, Limits, ListMerge, Object, SpellingHint, TypeShape};

pub const QUANTITY: &str = "io.k8s.apimachinery.pkg.api.resource.Quantity";
/// The syntax of a quantity, or the empty string, which is what its `Default` gives.
const QUANTITY_PATTERN: &str = r"^([+-]?([0-9]+(\.[0-9]*)?|\.[0-9]+)([KMGTPE]i|[numkMGTPE]|[eE][+-]?[0-9]+)?)?$";
/// In place of the two kilobytes of grammar that Kubernetes has.
const QUANTITY_DESCRIPTION: &str = "A quantity, such as 2, 500m or 1.5Gi. A bare fraction needs quotes.";
const RAW_EXTENSION: &str = "io.k8s.apimachinery.pkg.runtime.RawExtension";
const CONDITION: &str = "io.k8s.apimachinery.pkg.apis.meta.v1.Condition";

/// How kube's derive describes a resource, whose schema then lacks `metadata`.
const KUBE_RESOURCE: &str = "Auto-generated derived type for ";

/// The shape of the type `name`, given its `schema` and what that says.
pub fn correct(name: &str, schema: &Value, mut shape: TypeShape) -> TypeShape {
    let Some((_, short_name)) = name.rsplit_once('.').filter(|_| is_builtin(name)) else { return shape };
    match short_name {
        "Quantity" => {
            shape.limit(JsonKind::String, |limits| limits.tests.push(keyword("pattern", QUANTITY_PATTERN)));
            shape.hint = SpellingHint::Quantity { reads_fractions: schema[READS_FRACTIONS] == true };
            shape.about.description = Some(QUANTITY_DESCRIPTION.to_owned());
        }
        "IntOrString" => {
            let int32 = Limits::between(Some(i32::MIN.into()), Some(i32::MAX.into()));
            shape.limit(JsonKind::Number, |limits| limits.meet(&int32));
        }
        "JSON" => shape = TypeShape { about: shape.about, ..TypeShape::any() },
        // `RawExtension` and its kin look like structs without fields.
        _ if shape.object.as_deref() == Some(&Object::default()) => shape.keep_unknown_fields(),
        _ => {}
    }
    if short_name == "FieldsV1" {
        shape.hint = SpellingHint::ManagedFields;
    }
    if let Some(object) = shape.object_mut() {
        markers(name).iter().for_each(|marker| mark(object, marker));
        pin_type(name, object);
    }
    shape
}

/// Corrects the built-in things that reach an author's schema without their names.
pub fn recognize(schema: &Value, shape: &mut TypeShape) {
    let Some(object) = schema.get("properties").and_then(|_| shape.object_mut()) else { return };
    object.embedded |= schema["description"].as_str().is_some_and(|text| text.starts_with(KUBE_RESOURCE));
    key_conditions(object);
    for (name, field) in &mut object.fields {
        // Its `Default` is null.
        if object.required.contains(name) && is_of_type(field, RAW_EXTENSION) {
            Rc::make_mut(field).null = true;
        }
    }
    if object.fields.values().any(|field| is_builtin_list(field)) {
        for markers in marked_types().map(markers) {
            if is_flattened(markers, object) {
                markers.iter().filter(|marker| marker.field.is_some()).for_each(|marker| mark(object, marker));
            }
        }
    }
}

/// By Kubernetes' convention, `conditions` has one of each type. Another list of conditions may be a history.
fn key_conditions(object: &mut Object) {
    for (name, field) in &mut object.fields {
        if name != "conditions" && field.aliases.main_name.as_deref() != Some("conditions") {
            continue;
        }
        for list in &mut Rc::make_mut(field).lists {
            let has_conditions = list.items.as_ref().is_some_and(|items| is_of_type(items, CONDITION));
            if has_conditions && list.merge.is_none() && list.positions.is_empty() {
                list.merge = Some(ListMerge::Keyed(vec!["type".to_owned()]));
            }
        }
    }
}

fn is_of_type(shape: &TypeShape, name: &str) -> bool {
    shape.about.origins.iter().any(|origin| origin == name)
}

/// Whether `object` seems to have a built-in type flattened into it: it has every field that the type marks, and the
/// keyed lists among them are spelled as only k8s-openapi spells an optional field.
fn is_flattened(markers: &[Marker], object: &Object) -> bool {
    let field =
        |marker: &Marker| object.fields.get(marker.field?).filter(|field| !field.null && field.default.is_none());
    let mut keyed = markers.iter().filter(|marker| matches!(marker.merge, Merge::Keyed(_))).peekable();
    keyed.peek().is_some()
        && keyed.all(|marker| field(marker).is_some_and(|field| is_builtin_list(field)))
        && markers.iter().all(|marker| marker.field.is_none() || field(marker).is_some())
}

fn is_builtin_list(shape: &TypeShape) -> bool {
    let mut items = shape.lists.iter().filter_map(|list| list.items.as_ref());
    items.any(|items| items.about.origins.iter().any(|name| is_builtin(name)))
}

/// Applies a marker to whatever it can be on. A later pass drops the keys that a CRD cannot have.
fn mark(object: &mut Object, marker: &Marker) {
    let (list_merge, map_merge) = match &marker.merge {
        Merge::AtomicList => (Some(ListMerge::Atomic), None),
        Merge::Set => (Some(ListMerge::Set), None),
        Merge::Keyed(keys) => (Some(ListMerge::Keyed(keys.iter().map(|key| key.name.to_owned()).collect())), None),
        Merge::AtomicMap => (None, Some("atomic".to_owned())),
        Merge::GranularMap => (None, Some("granular".to_owned())),
    };
    let Some(name) = marker.field else {
        object.merge = map_merge;
        return;
    };
    let Some(field) = object.fields.get_mut(name).map(Rc::make_mut) else { return };
    if let Some(map) = map_merge.as_ref().and_then(|_| field.object_mut()) {
        map.merge = map_merge;
    }
    for list in field.lists.iter_mut().filter(|list| !list.declared && list_merge.is_some()) {
        list.merge.clone_from(&list_merge);
        let item = list.items.as_mut().and_then(|items| Rc::make_mut(items).object_mut());
        let (Merge::Keyed(keys), Some(item)) = (&marker.merge, item) else { continue };
        for key in keys.iter().filter(|key| key.default.is_some() && !item.required.contains(key.name)) {
            if let Some(field) = item.fields.get_mut(key.name) {
                Rc::make_mut(field).default = key.default.map(Value::from);
            }
        }
    }
}

/// A built-in resource does without `apiVersion` and `kind`, but fails on any but its own.
fn pin_type(name: &str, object: &mut Object) {
    let ["io", "k8s", "api", package, version, kind] = name.split('.').collect::<Vec<_>>()[..] else { return };
    let api_version = match package {
        "core" => version.to_owned(),
        "apps" | "autoscaling" | "batch" | "policy" => format!("{package}/{version}"),
        "apiserverinternal" => format!("internal.apiserver.k8s.io/{version}"),
        "flowcontrol" => format!("flowcontrol.apiserver.k8s.io/{version}"),
        "rbac" => format!("rbac.authorization.k8s.io/{version}"),
        _ => format!("{package}.k8s.io/{version}"),
    };
    if ["apiVersion", "kind", "metadata"].iter().all(|name| object.fields.contains_key(*name)) {
        for (name, value) in [("apiVersion", api_version.as_str()), ("kind", kind)] {
            if let Some(field) = object.fields.get_mut(name) {
                Rc::make_mut(field).limit(JsonKind::String, |limits| limits.values = Some(vec![value.into()]));
            }
        }
    }
}
