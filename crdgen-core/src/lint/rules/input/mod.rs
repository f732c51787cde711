//! Files that cannot be read. The engine reports these itself, so they have no checks.

rules! {
    helm_template,
    input_limit,
    invalid_syntax,
}
