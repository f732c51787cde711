//! What the fuzz targets share.

use crdgen_engine::lint::{self, Options};
use serde_json::{Value, json};

/// A CRD whose `spec` has the schema `spec`.
pub fn crd(spec: Value) -> Value {
    let schema = json!({"type": "object", "properties": {"spec": spec}});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "widgets.example.com"},
        "spec": {
            "group": "example.com",
            "names": {"kind": "Widget", "plural": "widgets"},
            "scope": "Cluster",
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
        },
    })
}

/// An object with a field of each type, and a default for rules to run on.
pub fn every_type() -> Value {
    json!({
        "type": "object",
        "default": {"i": 3, "s": "10.0.0.1", "l": [1, 2], "m": {"k": "1Gi"}, "d": 0.5, "b": true},
        "properties": {
            "i": {"type": "integer"},
            "d": {"type": "number"},
            "b": {"type": "boolean"},
            "s": {"type": "string", "maxLength": 20},
            "t": {"type": "string", "format": "date-time"},
            "p": {"x-kubernetes-int-or-string": true},
            "l": {"type": "array", "maxItems": 4, "items": {"type": "integer"}},
            "m": {"type": "object", "maxProperties": 4, "additionalProperties": {"type": "string", "maxLength": 9}},
        },
    })
}

/// Runs every rule on `crd`.
pub fn check(crd: &Value) {
    lint::lint_crd(crd, &Options::default());
}
