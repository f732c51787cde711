use crdgen_core::SafeCrd;
use kube::CustomResourceExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(SafeCrd, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "Backup")]
#[crd(conversion_webhook(service = "operator", port = 70000, ca_bundle = "-----BEGIN"))]
#[crd(anotation("a", "1"), label("a", "1"), label("a", "2"), opaque)]
struct BackupSpec {
    #[crd(immutable)]
    name: String,
}

#[derive(SafeCrd, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "Restore")]
#[crd(conversion_webhook(url = "http://example.com", port = 443))]
struct RestoreSpec {}

fn main() {
    let _ = (Backup::crd(), Restore::crd());
}
