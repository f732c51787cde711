//! What the compiler says about misuse. `TRYBUILD=overwrite` records it anew.

#[test]
fn every_mistake_is_reported_at_once_and_nothing_else() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
