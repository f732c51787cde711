//! The changes to one field that both suites put to `diff`.

use crdgen_engine::document::Source;
use serde_json::{Value, json};

use crate::kites::kites;

/// The entries of `fixtures/upgrades/fields.yaml`.
pub fn field_changes() -> Vec<Value> {
    let source = Source::read(include_bytes!("../fixtures/upgrades/fields.yaml")).expect("valid YAML");
    source.documents[0].value.as_array().expect("a list").clone()
}

/// A namespaced CRD of the kind `Widget`, with one version whose `spec` has these `properties`.
pub fn widget_crd(group: &str, properties: Value) -> Value {
    let root = json!({"type": "object", "properties": {"spec": {"type": "object", "properties": properties}}});
    let mut crd = kites(group, root);
    crd["metadata"]["name"] = format!("widgets.{group}").into();
    crd["spec"]["names"] = json!({"kind": "Widget", "plural": "widgets"});
    crd
}
