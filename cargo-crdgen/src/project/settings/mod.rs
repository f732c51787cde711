//! `[package.metadata.crdgen]` and `[workspace.metadata.crdgen]`, and the flags that win over them.

mod allowance;
mod exclusions;
mod file_name;
mod flags;
mod table;

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use crdgen_engine::finding::Finding;
use crdgen_engine::lint::Options;

pub use self::allowance::Allowance;
pub use self::exclusions::Exclusions;
pub use self::file_name::FileNameTemplate;
pub use self::flags::CheckFlags;
use self::table::{Manifest, Table};
use crate::project::manifests::{Manifests, read_manifest};
use crate::project::packages::Order;

/// What a run does for one package: the workspace's settings, then the package's, then the flags.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    pub options: Options,
    pub deny_warnings: bool,
    /// Where generated CRDs go, if not to `crds/` beside the package's manifest.
    pub out_dir: Option<PathBuf>,
    /// What generated files are called, if the user has said.
    pub file_name: Option<FileNameTemplate>,
    /// Comment lines, each with its `#` and its line end, to put first in each written file.
    pub header: String,
    /// The package's features to turn on when no flag says otherwise.
    pub features: Vec<String>,
    pub allowances: Vec<Allowance>,
    pub exclusions: Exclusions,
    /// Files and folders of sample resources.
    pub samples: Vec<PathBuf>,
    /// The packages that are written along with the CRDs.
    pub packages: Vec<Order>,
}

impl Settings {
    /// The settings for a command on files: those of the package or workspace that it is run in, if any.
    pub fn nearest(flags: &CheckFlags) -> Result<Self> {
        match Manifests::locate(flags.manifest_path.as_deref())? {
            Some(Manifests { package, workspace }) => Self::of_package(&package, &workspace, flags),
            None => Self::default().with_flags(flags),
        }
    }

    /// The settings of the package at `manifest`, in the workspace at `root_manifest`.
    pub fn of_package(manifest: &Path, root_manifest: &Path, flags: &CheckFlags) -> Result<Self> {
        let mut settings = Self::default();
        settings.add(read_manifest::<Manifest>(root_manifest)?.workspace.metadata.crdgen, root_manifest)?;
        settings.add(read_manifest::<Manifest>(manifest)?.package.metadata.crdgen, manifest)?;
        settings.with_flags(flags)
    }

    /// The allowance by which the user has accepted `finding`.
    pub fn allowance_for(&self, finding: &Finding) -> Option<&Allowance> {
        self.allowances.iter().find(|allowance| allowance.covers(finding))
    }

    /// Whether the user has accepted `finding`.
    pub fn allows(&self, finding: &Finding) -> bool {
        self.allowance_for(finding).is_some()
    }

    fn add(&mut self, table: Table, manifest: &Path) -> Result<()> {
        let folder = manifest.with_file_name("");
        if let Some(profiles) = table.profile {
            self.options.name_profiles(profiles);
        }
        self.options.kube_version = table.kube_version.unwrap_or(self.options.kube_version);
        self.deny_warnings = table.deny_warnings.unwrap_or(self.deny_warnings);
        if let Some(out_dir) = table.out_dir {
            self.out_dir = Some(folder.join(out_dir));
        }
        if let Some(file_name) = table.file_name {
            self.file_name = Some(file_name);
        }
        if let Some(header) = table.header {
            self.header = header;
        }
        if let Some(features) = table.features {
            self.features = features;
        }
        for glob in &table.exclude {
            self.exclusions.add(glob, &folder)?;
        }
        self.samples.extend(table.samples.iter().map(|path| folder.join(path)));
        let in_place = |order: Order| Order { out_dir: folder.join(&order.out_dir), ..order };
        self.packages.extend(table.packages.into_iter().map(in_place));
        self.allowances.extend(table.allow.into_iter().map(|allowance| allowance.written_in(manifest)));
        Ok(())
    }

    fn with_flags(mut self, flags: &CheckFlags) -> Result<Self> {
        if !flags.profile.is_empty() {
            self.options.name_profiles(flags.profile.clone());
        }
        self.options.kube_version = flags.kube_version.unwrap_or(self.options.kube_version);
        self.deny_warnings |= flags.deny_warnings;
        self.allowances.extend(flags.allow.iter().map(|rule| Allowance::everywhere(rule)));
        for glob in &flags.exclude_path {
            self.exclusions.add(glob, &std::env::current_dir().context("cannot read the current folder")?)?;
        }
        Ok(self)
    }
}
