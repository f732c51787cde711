//! The changes to one field that both suites put to `diff`.

use crdgen_core::document::Source;
use serde_json::{Value, json};

/// The entries of `fixtures/upgrades/fields.yaml`.
pub fn field_changes() -> Vec<Value> {
    let source = Source::read(include_bytes!("../fixtures/upgrades/fields.yaml")).expect("valid YAML");
    source.documents[0].value.as_array().expect("a list").clone()
}

/// A namespaced CRD of the kind `Widget`, with one version whose `spec` has these `properties`.
pub fn widget_crd(group: &str, properties: Value) -> Value {
    let root = json!({"type": "object", "properties": {"spec": {"type": "object", "properties": properties}}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("widgets.{group}")},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": "Widget", "plural": "widgets"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": root}}],
        },
    })
}
