//! The fields that every resource has, whatever its schema says of them.

use std::sync::LazyLock;

use serde_json::{Value, json};

use super::{PRESERVE, Schema};

/// The fields of `metadata` that the server sets, whatever a request says.
pub const SET_BY_SERVER: [&str; 8] = [
    "creationTimestamp",
    "deletionGracePeriodSeconds",
    "deletionTimestamp",
    "generation",
    "managedFields",
    "resourceVersion",
    "selfLink",
    "uid",
];

static RESOURCE: LazyLock<Value> = LazyLock::new(|| {
    let text = json!({"type": "string"});
    let whole = json!({"type": "integer"});
    let flag = json!({"type": "boolean"});
    let time = json!({"type": "string", "format": "date-time"});
    let texts_by_name = json!({"type": "object", "additionalProperties": text});
    let list = |items: &Value| json!({"type": "array", "items": items});
    let object = |properties: Value| json!({"type": "object", "properties": properties});

    let owner = object(json!({
        "apiVersion": text, "kind": text, "name": text, "uid": text, "controller": flag, "blockOwnerDeletion": flag,
    }));
    let managed_fields = object(json!({
        "manager": text, "operation": text, "apiVersion": text, "time": time, "fieldsType": text,
        "fieldsV1": {PRESERVE: true}, "subresource": text,
    }));
    let metadata = object(json!({
        "name": text, "generateName": text, "namespace": text, "selfLink": text, "uid": text, "resourceVersion": text,
        "generation": whole, "deletionGracePeriodSeconds": whole, "creationTimestamp": time, "deletionTimestamp": time,
        "labels": texts_by_name, "annotations": texts_by_name, "finalizers": list(&text),
        "ownerReferences": list(&owner), "managedFields": list(&managed_fields),
    }));
    object(json!({"apiVersion": text, "kind": text, "metadata": metadata}))
});

/// The schema of a resource that has only `apiVersion`, `kind` and `metadata`.
pub fn resource_schema() -> Schema<'static> {
    Schema::new(&RESOURCE)
}

/// The schema of `metadata`.
pub fn schema() -> Schema<'static> {
    Schema::new(&RESOURCE["properties"]["metadata"])
}
