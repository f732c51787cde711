//! Kubernetes CRDs that the apiserver, kubectl and Terraform all accept.
//!
//! Derive [`SafeCrd`] where you would derive kube's `CustomResource`, and run `cargo crdgen` to write the YAML. The
//! options in [`field`] say what a type alone cannot, and [`aggregated`] serves aggregated API servers. [`crd`] is the
//! model of a CRD that everything else is built on.
//!
//! The `testing` feature adds `testing`, a model of kube-apiserver for an operator's tests. It needs Rust 1.95, and the rest
//! 1.88. Nothing in this crate does I/O.

pub mod crd;

// Without `testing`, the derive needs only a part of it.
#[cfg(any(feature = "derive", feature = "testing"))]
#[cfg_attr(not(all(feature = "derive", feature = "testing")), allow(dead_code, unused_imports))]
mod values;

#[cfg(feature = "derive")]
pub mod aggregated;
#[doc(hidden)]
pub mod assemble;
#[cfg(feature = "derive")]
pub mod schema;

#[cfg(feature = "testing")]
#[clippy::msrv = "1.95"]
pub mod server;
#[cfg(feature = "testing")]
#[clippy::msrv = "1.95"]
pub mod testing;

#[cfg(feature = "derive")]
pub use crdgen_derive::SafeCrd;
#[cfg(feature = "derive")]
pub use schema::field;

/// What generated code names.
#[cfg(feature = "derive")]
#[doc(hidden)]
pub mod __private {
    pub use crdgen_derive::erase;
    pub use schemars;

    pub use crate::assemble::{Defined, Definition, SchemaSource, Site, to_json};
}
