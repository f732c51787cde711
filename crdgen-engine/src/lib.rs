//! What `cargo crdgen` does with documents: it reads, checks, compares, repairs and packages them. Nothing here does I/O.
//!
//! This is apart from the command so that an install optimises only this half. It has no stable API.

pub mod diff;
pub mod document;
pub mod examine;
pub mod finding;
pub mod fix;
pub mod lint;
mod markdown;
pub mod package;
pub mod parallel;
mod proof;
pub mod render;
pub mod rules;
pub mod sample;
pub mod validate;

/// Reading a CRD is mostly small allocations, at which this is faster than the system's. It is set here, where the calls
/// to it are optimised.
#[cfg(feature = "mimalloc")]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;
