use crdgen_core::SafeCrd;
use kube::CustomResourceExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(SafeCrd, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "Generic")]
struct GenericSpec<T>(T);

#[derive(SafeCrd)]
#[kube(group = "example.com", version = "v1", kind = "Overlap")]
union OverlapSpec {
    number: u8,
}

#[derive(SafeCrd, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "Same")]
struct Same {}

#[derive(SafeCrd, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "my-kind")]
struct DashedSpec {}

#[derive(SafeCrd, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "Flat", no_spec)]
struct FlatSpec {
    kind: String,
    status: String,
}

#[derive(SafeCrd, Clone, Debug, Serialize, Deserialize, JsonSchema)]
struct Bare {}

fn main() {
    let _ = (Generic::crd(), Overlap::crd(), Flat::crd());
}
