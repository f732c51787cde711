//! A user's project: its settings, its Cargo workspace, its git history and its files.

pub mod allowances;
pub mod baseline;
pub mod crd_files;
pub mod files;
pub mod generated;
pub mod git;
pub mod input;
pub mod packages;
pub mod settings;
pub mod workspace;
