//! The API of a database operator. Its two versions have one group and kind, so `cargo crdgen` makes them one CRD.

pub mod conversion;
pub mod v1;
pub mod v1alpha1;
