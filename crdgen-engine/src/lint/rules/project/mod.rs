//! Faults of a Cargo project rather than of a file. `cargo crdgen` reports these itself, so they have no checks.

pub mod disabled_type;
pub mod duplicate_crd;
pub mod loose_schema;
pub mod stale_file;
pub mod test_only_field;
pub mod unchecked_crd;
pub mod unmet_declaration;
pub mod unreachable_type;
pub mod unused_allowance;
pub mod version_conflict;

pub const RULES: &[super::Registered] = registered![
    disabled_type,
    duplicate_crd,
    loose_schema,
    stale_file,
    test_only_field,
    unchecked_crd,
    unmet_declaration,
    unreachable_type,
    unused_allowance,
    version_conflict
];
