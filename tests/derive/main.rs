//! `SafeCrd` beside the real kube. The compile errors are tested in `crdgen-derive/tests`.

// Generated code must stay quiet under the strictest settings that an operator would have.
#![deny(warnings, unreachable_pub, unused_qualifications, unused_lifetimes, non_ascii_idents)]
#![deny(clippy::pedantic, clippy::nursery)]
#![allow(clippy::redundant_pub_crate)]

mod crd_options;
mod export;
mod kube_options;
mod placement;
mod root_schema;
mod size;

use kube::CustomResourceExt;
use serde_json::{Value, json};

fn crd<K: CustomResourceExt>() -> Value {
    json!(K::crd())
}

fn schema<K: CustomResourceExt>() -> Value {
    crd::<K>()["spec"]["versions"][0]["schema"]["openAPIV3Schema"].take()
}

/// Declares a spec type in `example.com/v1`. Its options reach the derive as macro fragments.
macro_rules! resource {
    ($kind:literal, $(#[$attribute:meta])* struct $name:ident $($body:tt)*) => {
        #[derive(crdgen_core::SafeCrd, Clone, Debug, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
        #[kube(group = "example.com", version = "v1", kind = $kind)]
        $(#[$attribute])*
        struct $name $($body)*
    };
}
use resource;
