//! What the suites share: running programs, scratch folders, and real servers and clients on loopback.

pub mod admission_cases;
mod aggregated;
pub mod cel_cases;
mod cluster;
mod folder;
mod kites;
mod project;
mod run;
mod terraform;
mod tools;
mod upgrades;

pub use aggregated::AggregatedApi;
pub use cluster::{CRDS, Cluster, Reply, wait_until};
pub use folder::{Folder, repository};
pub use kites::{kites, lint_for_server};
pub use project::{Project, spec_type};
pub use run::{Program, Run};
pub use terraform::Terraform;
pub use tools::{tool, tools_folder};
pub use upgrades::{field_changes, widget_crd};

/// `cargo crdgen` with the given arguments, as a [`Program`] to run. Only a test can name the binary, hence a macro.
#[macro_export]
macro_rules! crdgen {
    ($($argument:expr),* $(,)?) => {
        $crate::Program::new(env!("CARGO_BIN_EXE_crdgen-under-test")).arg("crdgen")$(.arg($argument))*
    };
}
