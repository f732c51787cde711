//! Tells a type that is gone from one that this run left out, with its package or its feature.

use std::path::PathBuf;

use anyhow::{Result, bail};
use crdgen_engine::finding::{Finding, Level};
use crdgen_engine::lint::project::{disabled_type, unchecked_crd};

use super::Generated;
use super::header::VersionSource;
use super::on_disk::{ExistingFile, OnDisk};
use crate::project::files::{Changes, shown};
use crate::project::findings::Findings;
use crate::project::workspace::{CrdType, Package, Workspace};

/// A CRD whose file has a version that this run left out. Writing it would drop that version.
pub struct PartialCrd<'a> {
    name: &'a str,
    file: PathBuf,
    missing: VersionSource,
    /// That of a version which this run has.
    package: &'a Package,
}

impl<'a> PartialCrd<'a> {
    /// Holds `types`, which make the CRD `name`, against its files.
    pub fn find(name: &'a str, types: &[&CrdType], workspace: &'a Workspace, on_disk: &OnDisk) -> Option<Self> {
        let package = &workspace.packages[types.first()?.package];
        let mut files: Vec<&ExistingFile> = on_disk.files.iter().filter(|it| it.written_for() == Some(name)).collect();
        if files.is_empty() {
            // The user may have renamed it.
            files.extend(on_disk.files.iter().filter(|file| file.crd(name).is_some()));
        }
        files.into_iter().find_map(|file| {
            let missing = left_out_of(file, name, workspace)?.clone();
            Some(Self { name, file: file.path.clone(), missing, package })
        })
    }

    fn finding(&self, workspace: &Workspace) -> Finding {
        let Self { name, missing, .. } = self;
        let message = format!("skipped {name}: its version {} is {missing}, which this run left out", missing.version);
        let help =
            format!("{}; to drop that version, delete {}", how_to_include(missing, workspace), shown(&self.file));
        Finding {
            crd: Some((*name).to_owned()),
            file: Some(shown(&self.file)),
            help: Some(help),
            ..Finding::new(&unchecked_crd::RULE, message)
        }
    }
}

/// A version in `file`, which holds the CRD `name`, that a member may still have though this run did not find it.
pub fn left_out_of<'a>(file: &'a ExistingFile, name: &str, workspace: &Workspace) -> Option<&'a VersionSource> {
    file.versions().iter().find(|source| {
        let is_it = |it: &CrdType| it.export.crd().name() == name && it.export.version().name() == source.version;
        let may_be_there =
            |package: &Package| !package.would_have_found(&source.type_name, &source.version, &source.gate);
        !workspace.types.iter().any(is_it) && workspace.package(&source.package).is_some_and(may_be_there)
    })
}

fn how_to_include(missing: &VersionSource, workspace: &Workspace) -> String {
    let features = Vec::from_iter(missing.gate.features()).join("`, `");
    if !workspace.package(&missing.package).is_some_and(|package| package.is_selected) {
        format!("run on every target of {} too, as with `--workspace`", missing.package)
    } else if features.is_empty() {
        "turn on the features that it needs, with `--all-features` or the setting `features`".to_owned()
    } else {
        format!("choose the features that it needs (`{features}`), with `--features` or the setting `features`")
    }
}

impl Generated<'_> {
    /// Fails if a CRD was skipped for lack of one of its versions.
    pub fn refuse_partial(&self) -> Result<()> {
        let Some(skipped) = self.partial.first() else { return Ok(()) };
        let Finding { message, help, .. } = skipped.finding(self.workspace);
        bail!("{message}\nhelp: {}", help.unwrap_or_default())
    }

    /// Reports each CRD that was skipped for lack of one of its versions, at `level`.
    pub fn add_partial(&self, level: Level, all: &mut Findings) {
        for skipped in &self.partial {
            all.add([Finding { level, ..skipped.finding(self.workspace) }], &skipped.package.settings);
        }
    }

    /// Reports, at `level`, each generated file of a chosen package for which this run found no type, and that `changes`
    /// leave.
    pub fn add_unchecked_files(&self, changes: &Changes, level: Level, all: &mut Findings) {
        for file in self.on_disk.files.iter().filter(|file| !changes.touches(&file.path)) {
            let Some(name) = file.written_for().filter(|name| self.partial.iter().all(|it| it.name != *name)) else {
                continue;
            };
            let Some(missing) = left_out_of(file, name, self.workspace) else { continue };
            let Some(package) = self.workspace.package(&missing.package).filter(|it| it.is_selected) else { continue };
            let path = shown(&file.path);
            let message = format!("{path} was not checked: it comes from {missing}, which this run did not find");
            let finding = Finding {
                level,
                crd: Some(name.to_owned()),
                help: Some(format!(
                    "{}; if the type is gone, delete the file",
                    how_to_include(missing, self.workspace)
                )),
                file: Some(path),
                ..Finding::new(&unchecked_crd::RULE, message)
            };
            all.add([finding], &package.settings);
        }
    }

    /// Warns of each type of a chosen package that is behind a feature that is off, and that no file comes from.
    pub(super) fn add_disabled_types(&self, all: &mut Findings) {
        for package in self.workspace.packages.iter().filter(|package| package.is_selected) {
            let sources = self.on_disk.files.iter().flat_map(ExistingFile::versions);
            let in_files = Vec::from_iter(sources.filter(|source| source.package == package.name));
            let built = self.workspace.types.iter().map(|found| &found.export);
            for site in package.disabled_types() {
                // A type may have another definition for the features that are on.
                if in_files.iter().any(|source| site.is(&source.type_name, &source.version))
                    || built.clone().any(|export| site.is(&export.type_name, export.version().name()))
                {
                    continue;
                }
                let message = format!("`{}` has no CRD, because it is behind `cfg({})`", site.type_name, site.gate);
                let help = "choose its features with the setting `features`, or allow this rule";
                all.add([site.finding(&disabled_type::RULE, message, help)], &package.settings);
            }
        }
    }
}
