use crdgen_core::SafeCrd;
use kube::CustomResourceExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(SafeCrd, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(version = 1, kind = "Backup", namespace, plural = "a", plural = "b")]
#[kube(schema = "off", status = "not a type", label("key"), storage = "maybe")]
#[kube(printcolumn = r#"{"name": "Age""#, printcolumn = r#"{"name": "Age", "type": "date"}"#)]
#[kube(scale(spec_replicas_path = ".spec.size", selector = ".status.selector"))]
struct BackupSpec {}

#[derive(SafeCrd, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "Open", schema = "disabled", cel)]
struct OpenSpec {}

fn main() {
    let _ = (Backup::crd(), Backup::new("nightly", BackupSpec {}), Open::crd());
}
