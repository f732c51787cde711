//! One package to make, and the changes that make its folder hold it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use crdgen_core::crd::Crd;
use crdgen_engine::finding::Finding;
use crdgen_engine::package::{self, File, PackageKind, Release, archive, helm};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::chart;
use crate::project::files::{self, Changes, Purpose, shown};
use crate::project::manifests::{Manifests, read_manifest};
use crate::project::workspace::Package;

/// The version of a package that has none from Cargo or the user. Cargo's own default is the same.
pub const NO_VERSION: &str = "0.0.0";

/// A package to make. In the settings, an entry of `packages`.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Order {
    #[serde(rename = "as", deserialize_with = "kind")]
    pub kind: PackageKind,
    pub out_dir: PathBuf,
    pub name: Option<String>,
    pub version: Option<String>,
    #[serde(skip)]
    pub archive: bool,
    /// Whether the folder is a chart of the project's own, which gets the CRDs and nothing else.
    #[serde(skip)]
    pub into_chart: bool,
}

fn kind<'de, D: Deserializer<'de>>(deserializer: D) -> Result<PackageKind, D::Error> {
    String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
}

impl Order {
    /// Fills in the name and version that the user left out from the Cargo packages that the CRDs come from.
    pub fn for_members(mut self, members: &[&Package]) -> Result<Self> {
        if let [only] = members {
            self.name.get_or_insert_with(|| {
                format!(
                    "{}-crds",
                    only.name.to_lowercase().replace('_', "-").trim_end_matches("-crds").trim_matches('-')
                )
            });
        }
        if self.version.is_none() && self.is_versioned() {
            let versions: BTreeSet<String> =
                members.iter().filter_map(|member| cargo_version(Some(&member.folder.join("Cargo.toml")))).collect();
            ensure!(
                versions.len() <= 1,
                "the CRDs come from packages with different versions: {}\n\
                 help: give `--package-version`, or `version` in the settings' entry, or choose a package with `-p`",
                Vec::from_iter(versions).join(", ")
            );
            self.version = versions.into_iter().next();
        }
        Ok(self)
    }

    /// Whether the version shows in the result.
    pub fn is_versioned(&self) -> bool {
        self.archive || (self.kind == PackageKind::Helm && !self.into_chart)
    }

    /// Adds to `changes` what makes the folder hold the package of `crds`. Returns what is wrong with it as a whole.
    pub fn plan(&self, crds: &[Value], header: &str, changes: &mut Changes) -> Result<Vec<Finding>> {
        let release = self.release(crds)?.with_header(header);
        if self.into_chart {
            return chart::plan(&self.out_dir, crds, &release, changes);
        }
        let mut files = package::build(self.kind, crds, &release)?;
        if self.kind == PackageKind::Helm && chart::has_own(&self.out_dir, helm::VALUES_FILE)? {
            files.retain(|file| file.path != helm::VALUES_FILE);
        }
        let in_folder = |finding: Finding| Finding { file: Some(shown(&self.out_dir)), ..finding };
        let findings = package::check(self.kind, crds, &files).into_iter().map(in_folder).collect();
        if self.archive {
            archive::add(&mut files, self.kind, &release);
        }

        let earlier = files::packaged_in(self.kind, &self.out_dir);
        for path in earlier.iter().filter(|path| files.iter().all(|file| file.path != **path)) {
            changes.remove(self.out_dir.join(path), Purpose::Package(self.kind, path))?;
        }
        for File { path, contents } in files {
            changes.write(files::descendant(&self.out_dir, &path)?, contents, Purpose::Package(self.kind, &path))?;
        }
        Ok(findings)
    }

    fn release(&self, crds: &[Value]) -> Result<Release> {
        let group = crds.iter().map(|crd| Crd::new(crd).group()).min().unwrap_or("no");
        let name = self.name.clone().unwrap_or_else(|| format!("{}-crds", group.replace('.', "-")));
        Ok(Release::new(&name, self.version.as_deref().unwrap_or(NO_VERSION))?)
    }
}

/// The version of the Cargo package or workspace at `manifest`, or else of the one that the current folder is in.
pub fn cargo_version(manifest: Option<&Path>) -> Option<String> {
    let manifests = Manifests::locate(manifest).ok()??;
    let package = read_manifest::<Value>(&manifests.package).ok()?["package"].take();
    match &package["version"] {
        Value::String(version) => Some(version.clone()),
        Value::Null if package.is_object() => None,
        _ => {
            let workspace = read_manifest::<Value>(&manifests.workspace).ok()?;
            workspace["workspace"]["package"]["version"].as_str().map(str::to_owned)
        }
    }
}
