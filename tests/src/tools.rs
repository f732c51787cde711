//! Where the real programs are.

use std::path::PathBuf;

use crate::repository;

/// The folder that `tests/install-tools` fills: `$CRDGEN_TOOLS`, or `target/tools`.
pub fn tools_folder() -> PathBuf {
    std::env::var_os("CRDGEN_TOOLS").map_or_else(|| repository().join("target/tools"), PathBuf::from)
}

/// A file of the tools folder, such as `bin/helm` or `1.29/bin/kubectl`. A test fails here if it is missing.
#[track_caller]
pub fn tool(name: &str) -> PathBuf {
    let path = tools_folder().join(name);
    let remedy = "run the live suite with `tests/run-live`, which installs the real server and clients";
    assert!(path.exists(), "{} is missing: {remedy}", path.display());
    path
}
