//! A small CRD to vary, and the apiserver profile's view of it.

use crdgen_core::crd::KubeVersion;
use crdgen_engine::finding::Profile;
use crdgen_engine::lint::{Options, Outcome, lint_bytes};
use serde_json::{Value, json};

/// The CRD of the kind `Kite` in `group`, with one version that has the root schema `schema`.
pub fn kites(group: &str, schema: Value) -> Value {
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("kites.{group}")},
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"plural": "kites", "kind": "Kite"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
        },
    })
}

/// Checks `crd` against the apiserver profile alone, without starting a process.
pub fn lint_for_server(crd: &Value, kube_version: KubeVersion) -> Outcome {
    lint_bytes(
        crd.to_string().as_bytes(),
        &Options { profiles: vec![Profile::Apiserver], kube_version, ..Options::default() },
    )
}
