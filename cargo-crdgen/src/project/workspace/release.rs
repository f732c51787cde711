//! The operator as it is released, where that differs from the test build that its CRDs come from.
//!
//! A second build of every dependency would show this exactly, and would double the wait. So the few crates that ask
//! about `debug_assertions` are built as in a release, and the other differences are worked out from the source.

use std::cell::OnceCell;
use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;

use super::build::BuiltCrate;
use super::cargo::Cargo;
use super::package::has_source_in;
use super::select::CORE;
use super::tree::DependencyTree;
use super::{Configuration, Gate, Package};
use crate::project::manifests::read_manifest;

/// The build that `cargo build --release` would make of the chosen packages.
pub struct Release<'a> {
    built: Vec<&'a Package>,
    cargo: Cargo<'a>,
    debug_assertions: bool,
    /// Asked for when a condition first depends on it, which in most projects is never.
    tree: OnceCell<DependencyTree>,
}

impl<'a> Release<'a> {
    pub fn new(built: Vec<&'a Package>, workspace_root: &Path, cargo: Cargo<'a>) -> Result<Self> {
        let manifest: serde_json::Value = read_manifest(&workspace_root.join("Cargo.toml"))?;
        let debug_assertions = manifest["profile"]["release"]["debug-assertions"] == true;
        Ok(Self { built, cargo, debug_assertions, tree: OnceCell::new() })
    }

    /// The `--config` flags that give a release's `debug_assertions` to the crates whose types may depend on them. A
    /// profile that the user names is taken as it is.
    pub fn profile_flags(&self, members: &[Package]) -> Vec<String> {
        if self.cargo.args.cargo_profile.is_some() {
            return Vec::new();
        }
        // A default may get its value from a constant or function in any file of its crate.
        let may_differ = |has_source: &dyn Fn(&str) -> bool| has_source("debug_assertions") && has_source("Schema");
        let mut names: BTreeSet<&str> = BTreeSet::new();
        for member in members {
            if may_differ(&|word| member.has_source(|text| text.contains(word))) {
                names.insert(&member.name);
            }
        }
        for dependency in self.built.iter().flat_map(|package| package.dependencies()) {
            let is_member = members.iter().any(|member| member.name == dependency.name);
            if let Some(folder) = dependency.path.as_ref().filter(|_| !is_member)
                && may_differ(&|word| has_source_in(folder.join("src").as_std_path(), |text| text.contains(word)))
            {
                names.insert(&dependency.name);
            }
        }
        names.remove(CORE);
        let flag =
            |name| format!("--config=profile.test.package.\"{name}\".debug-assertions={}", self.debug_assertions);
        names.into_iter().map(flag).collect()
    }

    /// The configuration of `built` in a release, exact in all that `gate` asks about.
    pub fn configuration(&self, built: &BuiltCrate, gate: &Gate) -> Result<Configuration> {
        let mut features = built.configuration.features.clone();
        // A dev-dependency can only add features.
        if self.tree.get().is_none() && !gate.features().is_disjoint(&features) {
            let tree = DependencyTree::of(&self.built, self.cargo)?;
            self.tree.get_or_init(|| tree);
        }
        if let Some(released) = self.tree.get().and_then(|tree| tree.features(&built.package)) {
            features.retain(|feature| released.contains(feature));
        }
        Ok(Configuration { features, is_test: false, debug_assertions: self.debug_assertions })
    }

    /// Whether the released `built` has what is behind `gate`, for all that is known.
    pub fn may_have(&self, built: &BuiltCrate, gate: &Gate) -> Result<bool> {
        Ok(gate.may_hold(&self.configuration(built, gate)?))
    }

    /// Whether the test build of `built` and its release disagree on `gate`.
    pub fn differs(&self, built: &BuiltCrate, gate: &Gate) -> Result<bool> {
        Ok(gate.holds(&self.configuration(built, gate)?) != gate.holds(&built.configuration))
    }
}
