//! From what the derive knows about a type to a CRD.
//!
//! The derive supplies kube's envelope (names, columns, subresources) and the type's schemars schema. They become a
//! one-version CRD, which `crd()` returns and an [`Export`] carries to `cargo crdgen`. `merge` joins the versions of
//! one kind.

mod definition;
mod export;
mod fit;
#[cfg(feature = "tools")]
mod merge;
mod root;

#[doc(hidden)]
pub use definition::{Defined, Definition, SchemaSource, Site, to_json};
pub use export::{EXPORT_PREFIX, Export};
#[cfg(feature = "tools")]
pub use merge::{MergeError, Merged, Source, merge};

use crate::model::Path;

/// Where a CRD keeps the schema of its version number `index`.
fn schema_path(index: usize) -> Path {
    Path::root().descend(&["spec", "versions"]).index(index).descend(&["schema", "openAPIV3Schema"])
}
