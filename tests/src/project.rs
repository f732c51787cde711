//! Scratch Cargo projects that use the checkout's crdgen-core.

use std::ops::Deref;
use std::path::PathBuf;

use crate::{Folder, Program, repository};

/// A Cargo project outside the checkout. It dereferences to its [`Folder`].
///
/// All projects share the checkout's lock file and target folder, so that kube is built once. Cargo then tells packages
/// apart by name alone: give each test's packages names of their own.
pub struct Project(Folder);

impl Project {
    /// A project with no package yet.
    pub fn empty() -> Self {
        let folder = Folder::new();
        std::fs::copy(repository().join("Cargo.lock"), folder.join("Cargo.lock")).expect("the checkout's lock file");
        Self(folder)
    }

    /// A project of one package, whose source the test writes.
    pub fn new(name: &str) -> Self {
        let project = Self::empty();
        project.package(".", name, "");
        project
    }

    /// Writes the manifest of an operator in `folder`. `more` follows its dependencies.
    pub fn package(&self, folder: &str, name: &str, more: &str) {
        let core = repository().join("crdgen-core");
        let manifest = format!(
            "[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"2024\"\n\n[dependencies]\n\
             crdgen-core = {{ path = {core:?} }}\n\
             k8s-openapi = {{ version = \"0.29\", features = [\"latest\", \"schemars\"] }}\n\
             kube = {{ version = \"5.3\", default-features = false, features = [\"derive\"] }}\n\
             schemars = \"1\"\nserde = {{ version = \"1\", features = [\"derive\"] }}\nserde_json = \"1\"\n{more}"
        );
        self.write(&format!("{folder}/Cargo.toml"), manifest);
    }

    /// Runs `program`, which is Cargo or calls it, in this project.
    pub fn prepare(&self, program: Program) -> Program {
        let target = std::env::var_os("CARGO_TARGET_DIR").map_or_else(|| repository().join("target"), PathBuf::from);
        let program = program.dir(self.path()).env("CARGO_TARGET_DIR", repository().join(target));
        program.env("CARGO_PROFILE_DEV_DEBUG", "0").env("CARGO_NET_OFFLINE", "true")
    }
}

impl Deref for Project {
    type Target = Folder;

    fn deref(&self) -> &Folder {
        &self.0
    }
}

/// The source of a `SafeCrd` type in the group `example.com`. `options` go in `#[kube]`; `fields` in the struct.
pub fn spec_type(kind: &str, version: &str, options: &str, fields: &str) -> String {
    format!(
        "#[derive(crdgen_core::SafeCrd, serde::Serialize, serde::Deserialize, schemars::JsonSchema, Clone, Debug)]\n\
         #[kube(group = \"example.com\", version = \"{version}\", kind = \"{kind}\", {options})]\n\
         struct {kind}Spec {{ {fields} }}\n"
    )
}
