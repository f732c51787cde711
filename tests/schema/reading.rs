//! Schemas keep, require and guard what serde reads and writes.
