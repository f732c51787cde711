//! The server's verdict on resources.

use crate::finding::Rule;

/// The rules that it reports under.
pub const RULES: &[&Rule] = &[];
