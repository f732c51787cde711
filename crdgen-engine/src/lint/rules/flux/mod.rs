//! What Flux does to a CRD on its way to the server.

pub mod flux_substitution;

pub const RULES: &[super::Registered] = registered![flux_substitution];
