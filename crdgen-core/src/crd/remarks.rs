//! What the derive says about places in a schema that it has made.

use super::SchemaPath;

/// A place where the schema admits more than the type, or less than the author asked for.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Note {
    /// The place, from the schema's root.
    pub path: SchemaPath,
    /// What is not checked there, and why.
    pub message: String,
    /// Whether the author declared the check that is missing. That deserves a warning, and not only a note.
    pub declared: bool,
}

/// A place where a named Rust type was inlined.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Origin {
    /// The place, from the schema's root.
    pub path: SchemaPath,
    /// The type's name, as schemars has it.
    pub type_name: String,
    /// Whether the type is one of k8s-openapi's.
    pub builtin: bool,
}
