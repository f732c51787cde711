//! Faults of a Cargo project rather than of a file. `cargo crdgen` reports these itself, so they have no checks.

rules! {
    loose_schema,
    stale_file,
    test_only_field,
    unmet_declaration,
    unused_allowance,
    version_conflict,
}
