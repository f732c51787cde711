//! The types of both examples, in one library.

#![deny(warnings)]

#[allow(dead_code, reason = "its `main` is not ours")]
#[path = "../../examples/simple-operator/src/main.rs"]
mod simple;
#[path = "../../examples/database-operator/src/v1.rs"]
pub mod v1;
#[path = "../../examples/database-operator/src/v1alpha1.rs"]
pub mod v1alpha1;
