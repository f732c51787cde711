//! Holds each schema against the Rust type that it is for.

use crate::finding::Rule;

/// The rules that it reports under.
pub const RULES: &[&Rule] = &[];
