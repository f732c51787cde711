//! Faults of a Cargo project rather than of a file. `cargo crdgen` reports these itself, so they have no checks.

pub mod loose_schema;
pub mod stale_file;
pub mod test_only_field;
pub mod unmet_declaration;
pub mod unused_allowance;
pub mod version_conflict;

pub const RULES: &[super::Registered] =
    registered![loose_schema, stale_file, test_only_field, unmet_declaration, unused_allowance, version_conflict,];
