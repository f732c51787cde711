//! A member of the workspace.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use cargo_metadata::{Dependency, DependencyKind, Target};
use crdgen_engine::finding::Finding;
use serde::Deserialize;
use walkdir::{DirEntry, WalkDir};

use super::source::DeriveSite;
use super::{CargoArgs, Configuration, Gate};
use crate::project::manifests::read_manifest;
use crate::project::settings::{CheckFlags, Settings};

/// A member of the workspace.
pub struct Package {
    pub name: String,
    pub folder: PathBuf,
    pub settings: Settings,
    /// Whether the command line asks for the whole of it.
    pub is_selected: bool,
    /// Its configuration outside tests, if this run built it.
    pub built_with: Option<Configuration>,
    /// Where its test build differs from what the operator is.
    pub findings: Vec<Finding>,
    /// The types that its source has, that the operator may have, and that this run got no CRD from.
    pub(super) missed_types: Vec<DeriveSite>,
    /// What Cargo says of it.
    pub(super) manifest: cargo_metadata::Package,
}

impl Package {
    pub(super) fn new(manifest: cargo_metadata::Package, workspace_root: &Path, flags: &CheckFlags) -> Result<Self> {
        let path = manifest.manifest_path.as_std_path();
        Ok(Self {
            name: manifest.name.to_string(),
            folder: path.with_file_name(""),
            settings: Settings::of_package(path, &workspace_root.join("Cargo.toml"), flags)?,
            is_selected: false,
            built_with: None,
            findings: Vec::new(),
            missed_types: Vec::new(),
            manifest,
        })
    }

    /// Whether this run would have found the type `name` of `version` behind `gate`, if the package still had it.
    pub fn would_have_found(&self, name: &str, version: &str, gate: &Gate) -> bool {
        let Some(release) = &self.built_with else { return false };
        if !self.is_selected || self.missed_types.iter().any(|site| site.is(name, version)) {
            return false;
        }
        // A feature that has been deleted can no longer be turned on, so it was not merely left out.
        let features: BTreeSet<String> = self.manifest.features.keys().cloned().collect();
        if !gate.may_hold_with(release, &features) {
            return true;
        }
        gate.holds(release) == Some(true) && (!gate.is_untraced || features.is_subset(&release.features))
    }

    /// The types that it would have with another choice of its features.
    pub fn disabled_types(&self) -> impl Iterator<Item = &DeriveSite> {
        let features: BTreeSet<String> = self.manifest.features.keys().cloned().collect();
        let is_disabled = move |site: &&DeriveSite| {
            let is_off =
                |build: &Configuration| !site.gate.may_hold(build) && site.gate.may_hold_with(build, &features);
            self.built_with.as_ref().is_some_and(is_off)
        };
        self.missed_types.iter().filter(is_disabled)
    }

    /// Adds those of `findings` that it lacks. Several CRDs can share a type, and several targets a module.
    pub(super) fn add_findings(&mut self, findings: Vec<Finding>) {
        let key = |finding: &Finding| {
            (finding.file.clone(), finding.origin.as_ref().map(|it| it.line), finding.message.clone())
        };
        for finding in findings {
            if self.findings.iter().all(|known| key(known) != key(&finding)) {
                self.findings.push(finding);
            }
        }
    }

    /// What it needs outside tests and build scripts.
    pub(super) fn dependencies(&self) -> impl Iterator<Item = &Dependency> {
        self.manifest.dependencies.iter().filter(|dependency| dependency.kind == DependencyKind::Normal)
    }

    /// The library and binaries in which `args` ask to look for types.
    pub(super) fn targets(&self, args: &CargoArgs) -> Vec<&Target> {
        let takes_all = args.target_flags().is_empty();
        let is_asked_for = |target: &&Target| {
            if target.is_bin() {
                takes_all || args.bins || args.bin.contains(&target.name)
            } else {
                is_library(target) && (takes_all || args.lib)
            }
        };
        self.manifest.targets.iter().filter(is_asked_for).collect()
    }

    /// Whether the unit tests of `target` have the test harness. Without it they are the user's `main`, which must not run.
    pub(super) fn has_harness(&self, target: &Target) -> Result<bool> {
        let tables: TargetTables = read_manifest(self.manifest.manifest_path.as_std_path())?;
        let binary = tables.bin.iter().find(|table| table.name.as_ref() == Some(&target.name));
        let table = if target.is_bin() { binary } else { tables.lib.as_ref() };
        Ok(table.and_then(|table| table.harness).unwrap_or(true))
    }

    /// Whether `test` holds for the text of a Rust file in the folders of its library and binaries.
    pub(super) fn has_source(&self, test: impl Fn(&str) -> bool) -> bool {
        let targets = self.targets(&CargoArgs::default());
        let folders: BTreeSet<PathBuf> = targets.iter().map(|it| it.src_path.with_file_name("").into()).collect();
        folders.iter().any(|folder| has_source_in(folder, &test))
    }
}

/// Whether `test` holds for the text of a Rust file under `folder`.
pub fn has_source_in(folder: &Path, test: impl Fn(&str) -> bool) -> bool {
    sources_in(folder).any(|(_, text)| test(&text))
}

/// Each Rust file under `folder` that can be read, with its text.
pub fn sources_in(folder: &Path) -> impl Iterator<Item = (PathBuf, String)> + use<> {
    let is_source = |entry: &DirEntry| entry.depth() == 0 || !(entry.is_hidden() || entry.file_name() == "target");
    let files = WalkDir::new(folder).into_iter().filter_entry(is_source).flatten();
    let rust_files = files.filter(|file| file.path().extension().is_some_and(|ending| ending == "rs"));
    rust_files.filter_map(|file| Some((file.path().to_owned(), fs::read_to_string(file.path()).ok()?)))
}

pub fn is_library(target: &Target) -> bool {
    target.is_lib() || target.is_rlib() || target.is_dylib() || target.is_cdylib() || target.is_staticlib()
}

/// What `cargo metadata` leaves out of `[lib]` and `[[bin]]`.
#[derive(Deserialize)]
struct TargetTables {
    lib: Option<TargetTable>,
    #[serde(default)]
    bin: Vec<TargetTable>,
}

#[derive(Deserialize)]
struct TargetTable {
    name: Option<String>,
    harness: Option<bool>,
}
