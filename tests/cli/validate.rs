//! `cargo crdgen validate`.
