//! What installing the command costs.

use crdgen_tests::{Folder, Program, repository};

use crate::measure::once;

/// A cold `cargo install`, with the crates already downloaded.
pub fn cold() {
    let folder = Folder::new();
    let install = Program::new(env!("CARGO")).args(["install", "--locked", "--path", "cargo-crdgen"]).dir(repository());
    let cost = once(install.arg("--root").arg(folder.path()).arg("--target-dir").arg(folder.join("target")), &[0]);
    println!("cargo install: {:.0} s, and {:.0} s of processor time", cost.seconds, cost.processor_seconds);
}
