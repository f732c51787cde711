//! Kubernetes CRDs that the apiserver, kubectl and Terraform all accept.
//!
//! Derive [`SafeCrd`] where you would derive kube's `CustomResource`, and run `cargo crdgen` to write the YAML. The
//! options in [`field`] say what a type alone cannot, and [`aggregated`] serves aggregated API servers.
//!
//! The `tools` feature adds what `cargo crdgen` is made of: reading, checking, repairing, comparing and packaging CRDs.
//! It needs Rust 1.95, and the rest 1.88. Nothing in this crate does I/O.

pub mod model;

#[cfg(feature = "derive")]
pub mod aggregated;
#[cfg(feature = "derive")]
pub mod assemble;
#[cfg(feature = "derive")]
pub mod builtin;
#[cfg(feature = "derive")]
pub mod schema;

#[cfg(feature = "tools")]
#[clippy::msrv = "1.95"]
pub mod cel;
#[cfg(feature = "tools")]
#[clippy::msrv = "1.95"]
pub mod diff;
#[cfg(feature = "tools")]
#[clippy::msrv = "1.95"]
pub mod document;
#[cfg(feature = "tools")]
#[clippy::msrv = "1.95"]
pub mod finding;
#[cfg(feature = "tools")]
#[clippy::msrv = "1.95"]
pub mod fix;
#[cfg(feature = "tools")]
#[clippy::msrv = "1.95"]
pub mod lint;
#[cfg(feature = "tools")]
#[clippy::msrv = "1.95"]
mod markdown;
#[cfg(feature = "tools")]
#[clippy::msrv = "1.95"]
pub mod package;
#[cfg(feature = "tools")]
#[clippy::msrv = "1.95"]
pub mod server;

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
