//! A user's project: its settings, its Cargo workspace, its git history and its files.

pub mod baseline;
pub mod crd_files;
pub mod examination;
pub mod files;
pub mod findings;
pub mod generated;
pub mod git;
pub mod input;
pub mod lint_files;
pub mod manifests;
pub mod packages;
pub mod repository;
pub mod resource_files;
pub mod review;
pub mod samples;
pub mod settings;
pub mod type_server;
pub mod workspace;
