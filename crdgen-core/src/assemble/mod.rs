//! From what the derive knows about a type to a CRD.
//!
//! The derive supplies kube's envelope (names, columns, subresources) and the type's schemars schema. They become a
//! one-version CRD, which `crd()` returns and an [`Export`] carries to `cargo crdgen`. `merge` joins the versions of
//! one kind.

mod export;
#[cfg(feature = "tools")]
mod merge;

pub use export::{EXPORT_PREFIX, Export, Note, Origin};
#[cfg(feature = "tools")]
pub use merge::{MergeError, Merged, Source, merge};

#[cfg(feature = "tools")]
use crate::model::Path;

/// Where a CRD keeps the schema of its version number `index`.
#[cfg(feature = "tools")]
fn schema_path(index: usize) -> Path {
    Path::root().descend(&["spec", "versions"]).index(index).descend(&["schema", "openAPIV3Schema"])
}
