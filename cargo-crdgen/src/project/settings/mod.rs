//! `[package.metadata.crdgen]` and `[workspace.metadata.crdgen]`, and the flags that win over them.

use std::fs;
use std::path::{Path, PathBuf};

use crate::diff;
use crate::finding::Profile;
use crate::lint::Options;
use anyhow::{Context, Result};
use crdgen_core::crd::KubeVersion;
use serde::{Deserialize, Deserializer};

use crate::args::Common;
use crate::project::allowances::Allowance;
use crate::project::files::shown;
use crate::project::packages::Order;

/// One `crdgen` table.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
struct Table {
    profile: Option<Vec<Profile>>,
    #[serde(deserialize_with = "kube_version")]
    kube_version: Option<KubeVersion>,
    deny_warnings: Option<bool>,
    out_dir: Option<PathBuf>,
    features: Option<Vec<String>>,
    #[serde(deserialize_with = "allowances")]
    allow: Vec<Allowance>,
    packages: Vec<Order>,
}

/// Whoever reads the release notes is owed a reason for each break that was accepted.
fn allowances<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Allowance>, D::Error> {
    let allowances = Vec::<Allowance>::deserialize(deserializer)?;
    let has_reason = |allowance: &Allowance| allowance.reason.as_ref().is_some_and(|reason| !reason.trim().is_empty());
    match allowances.iter().find(|allowance| diff::RULES.contains(&allowance.rule) && !has_reason(allowance)) {
        Some(Allowance { rule, .. }) => Err(serde::de::Error::custom(format!(
            "a waiver needs a reason: write {{ rule = \"{}\", reason = \"…\" }}",
            rule.name
        ))),
        None => Ok(allowances),
    }
}

fn kube_version<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<KubeVersion>, D::Error> {
    String::deserialize(deserializer)?.parse().map(Some).map_err(serde::de::Error::custom)
}

/// The parts of a `Cargo.toml` that hold settings.
#[derive(Debug, Default, Deserialize)]
struct Manifest {
    package: Option<Section>,
    workspace: Option<Section>,
}

#[derive(Debug, Default, Deserialize)]
struct Section {
    #[serde(default)]
    metadata: Metadata,
}

#[derive(Debug, Default, Deserialize)]
struct Metadata {
    #[serde(default)]
    crdgen: Table,
}

/// Parses the parts of the `Cargo.toml` at `path` that `T` names.
pub fn read_manifest<T: serde::de::DeserializeOwned>(path: &Path) -> Result<T> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", shown(path)))?;
    toml::from_str(&text).with_context(|| format!("cannot use {}", shown(path)))
}

/// What a run does for one package: the workspace's settings, then the package's, then the flags.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub options: Options,
    pub deny_warnings: bool,
    /// Where generated CRDs go, if not to `crds/` beside the package's manifest.
    pub out_dir: Option<PathBuf>,
    /// The package's features to turn on when no flag says otherwise.
    pub features: Vec<String>,
    pub allowances: Vec<Allowance>,
    /// The packages that are written along with the CRDs.
    pub packages: Vec<Order>,
}

impl Settings {
    /// The settings for a command on files: those of the package or workspace that it is run in, if any.
    pub fn nearest(common: &Common) -> Result<Self> {
        let Some(manifest) = nearest_manifest(common)? else { return Ok(Self::default().with_flags(common)) };
        let is_root = |path: &PathBuf| read_manifest::<toml::Table>(path).is_ok_and(|it| it.contains_key("workspace"));
        let root = manifest.parent().into_iter().flat_map(manifests_from).find(is_root);
        Self::of_package(&manifest, root.as_ref().unwrap_or(&manifest), common)
    }

    /// The settings of the package at `manifest`, in the workspace at `root_manifest`.
    pub fn of_package(manifest: &Path, root_manifest: &Path, common: &Common) -> Result<Self> {
        let mut settings = Self::default();
        settings.add(read_manifest::<Manifest>(root_manifest)?.workspace, root_manifest);
        settings.add(read_manifest::<Manifest>(manifest)?.package, manifest);
        Ok(settings.with_flags(common))
    }

    fn add(&mut self, section: Option<Section>, manifest: &Path) {
        let table = section.unwrap_or_default().metadata.crdgen;
        if let Some(profiles) = table.profile {
            self.options.profiles = profiles;
        }
        self.options.kube_version = table.kube_version.unwrap_or(self.options.kube_version);
        self.deny_warnings = table.deny_warnings.unwrap_or(self.deny_warnings);
        self.out_dir = table.out_dir.map(|folder| manifest.with_file_name("").join(folder)).or(self.out_dir.take());
        if let Some(features) = table.features {
            self.features = features;
        }
        let in_place = |order: Order| Order { out_dir: manifest.with_file_name("").join(&order.out_dir), ..order };
        self.packages.extend(table.packages.into_iter().map(in_place));
        self.allowances.extend(table.allow.into_iter().map(|allowance| allowance.written_in(manifest)));
    }

    fn with_flags(mut self, common: &Common) -> Self {
        if !common.profile.is_empty() {
            self.options.profiles = common.profile.clone();
        }
        self.options.kube_version = common.kube_version.unwrap_or(self.options.kube_version);
        self.deny_warnings |= common.deny_warnings;
        self.allowances.extend(common.allow.iter().map(|rule| Allowance::everywhere(rule)));
        self
    }
}

/// The `Cargo.toml` that `--manifest-path` names, or else the one that Cargo would use.
pub fn nearest_manifest(common: &Common) -> Result<Option<PathBuf>> {
    let here = std::env::current_dir().context("cannot read the current folder")?;
    Ok(common.manifest_path.as_ref().map(|path| here.join(path)).or_else(|| manifests_from(&here).next()))
}

/// Each `Cargo.toml` in `folder` and above it, nearest first.
pub fn manifests_from(folder: &Path) -> impl Iterator<Item = PathBuf> {
    folder.ancestors().map(|folder| folder.join("Cargo.toml")).filter(|path| path.is_file())
}
