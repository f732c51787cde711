//! Kubernetes CRDs that the apiserver, kubectl and Terraform all accept.
//!
//! Data flows one way: Rust types → schema → CRD document → findings → files. Nothing in this crate does I/O.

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
