//! From what the derive knows about a type to a CRD.
//!
//! The derive supplies kube's envelope (names, columns, subresources) and the type's schemars schema. They become a
//! one-version CRD, which `crd()` returns and an [`Export`] carries to `cargo crdgen`. That command
//! is built without the `derive` feature, and has only the receiving end.

#[cfg(feature = "derive")]
mod definition;
mod export;
mod fit;
mod options;
#[cfg(feature = "derive")]
mod root;
mod serve;

#[cfg(feature = "derive")]
pub use definition::{Defined, Definition, SchemaSource, to_json};
pub use export::{EXPORT_PREFIX, Export, Site};
pub use fit::fit;
pub use options::{CrdOptions, Descriptions};
pub use serve::{ANSWER_PREFIX, Answer, SERVE_VARIABLE, serve};
