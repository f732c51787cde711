//! What has to change for the CRD folders to hold the generated CRDs, and no earlier state of them.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::{Result, bail, ensure};
use crdgen_engine::finding::{Finding, Level};
use crdgen_engine::lint::project::duplicate_crd;
use serde_json::Value;

use super::left_out::left_out_of;
use super::on_disk::ExistingFile;
use super::{Generated, GeneratedCrd};
use crate::project::files::{self, Changes, Purpose, shown};
use crate::project::findings::Findings;
use crate::project::git;
use crate::project::workspace::Package;
use crate::terminal::Terminal;

impl Generated<'_> {
    /// Whether every CRD has a file. Types that make no CRD would make its file look orphaned, and a bad name has none.
    pub fn has_files(&self) -> bool {
        self.conflicts.is_empty() && self.crds.iter().all(|crd| files::is_file_name(&crd.file_name))
    }

    /// Plans to write each CRD, and to remove each file that crdgen wrote and no longer would.
    pub fn changes(&self) -> Result<Changes> {
        self.refuse_shared_files()?;
        let mut changes = Changes::default();
        for crd in &self.crds {
            let path = files::child(&crd.folder, &crd.file_name)?;
            changes.write(path, crd.yaml.clone().into_bytes(), Purpose::Crd(&crd.name))?;
        }
        for package in self.workspace.packages.iter().filter(|package| package.built_with.is_some()) {
            for file in self.on_disk.in_folder(&self.folder_of(package)) {
                if let Some(name) = file.written_for()
                    && !changes.touches(&file.path)
                    && self.is_orphan(file, name)
                {
                    changes.remove(file.path.clone(), Purpose::Crd(name))?;
                    ensure!(
                        changes.touches(&file.path) || file.crd(name).is_none() || self.crd(name).is_some(),
                        "nothing generates {name} any more, and removing {} would lose its other objects\n\
                         help: take the CRD and crdgen's comment out of it",
                        shown(&file.path)
                    );
                }
            }
        }
        Ok(changes)
    }

    /// Every CRD that `member` has after this run: those generated now, and those that stay in their files.
    pub fn crds_of(&self, member: &Package) -> Result<Vec<Value>> {
        let own = self.crds.iter().filter(|crd| crd.package.name == member.name);
        let mut crds: Vec<Value> = own.map(|crd| crd.value.clone()).collect();
        for file in self.on_disk.in_folder(&self.folder_of(member)) {
            let Some(name) = file.written_for().filter(|name| self.crd(name).is_none()) else { continue };
            if file.versions().iter().any(|source| source.package == member.name) && !self.is_orphan(file, name) {
                let Some(crd) = file.crd(name) else { bail!("{} cannot be read as the CRD {name}", shown(&file.path)) };
                crds.push(crd.clone());
            }
        }
        Ok(crds)
    }

    /// Reports, at `level`, each other file in a CRD's folder that holds another state of it once `changes` are made, or
    /// that may, and cannot be read.
    pub fn add_duplicates(&self, changes: &Changes, level: Level, all: &mut Findings) {
        let mut folders = BTreeSet::new();
        for crd in &self.crds {
            let others =
                Vec::from_iter(self.on_disk.in_folder(&crd.folder).filter(|file| !changes.touches(&file.path)));
            if folders.insert(files::identity(&crd.folder)) {
                let faults = others.iter().filter_map(|file| file.fault.clone());
                all.add(faults.map(|fault| Finding { level, ..fault }), &crd.package.settings);
            }
            let stale = others.into_iter().filter(|file| file.crd(&crd.name).is_some_and(|copy| *copy != crd.value));
            all.add(stale.map(|file| Finding { level, ..duplicate(file, crd) }), &crd.package.settings);
        }
    }

    /// When `changes` give a CRD its first file, names the files in other folders that hold it. A project that has
    /// just moved to crdgen may still publish them. They may as well be fixtures, so they are mentioned only this once.
    pub fn warn_of_copies_elsewhere(&self, changes: &Changes, terminal: &Terminal) {
        let is_new =
            |crd: &&GeneratedCrd<'_>| changes.iter().any(|change| change.old.is_none() && change.path == crd.path());
        for crd in self.crds.iter().filter(is_new) {
            // A project need not be in git.
            let mut paths = git::tracked_manifests_with(&self.workspace.root, &crd.name).unwrap_or_default();
            paths.retain(|path| !changes.touches(path) && path.parent() != Some(&files::identity(&crd.folder)));
            for file in paths.into_iter().flat_map(ExistingFile::read).filter(|file| file.crd(&crd.name).is_some()) {
                terminal.warn(&format!(
                    "{} holds {} too, and will not be kept current; if you publish it, set `out-dir` or `packages` to write there",
                    shown(&file.path),
                    crd.name
                ));
            }
        }
    }

    /// A file that names a package outside the workspace was copied from another project.
    fn is_orphan(&self, file: &ExistingFile, name: &str) -> bool {
        let is_of_members = file.versions().iter().all(|source| self.workspace.package(&source.package).is_some());
        (is_of_members || self.crd(name).is_some()) && left_out_of(file, name, self.workspace).is_none()
    }

    /// Names that differ only in case are one file on macOS and Windows.
    fn refuse_shared_files(&self) -> Result<()> {
        let mut owners = BTreeMap::new();
        for crd in &self.crds {
            let file = (files::identity(&crd.folder), crd.file_name.to_lowercase());
            let first: &str = owners.entry(file).or_insert(crd.name.as_str());
            ensure!(
                first == crd.name,
                "{first} and {} would both be written to {}\n\
                 help: give each a name of its own; for one file with every CRD, list a `bundle` in the setting `packages`",
                crd.name,
                shown(&crd.path())
            );
        }
        Ok(())
    }
}

fn duplicate(file: &ExistingFile, crd: &GeneratedCrd<'_>) -> Finding {
    let (other, own) = (shown(&file.path), shown(&crd.path()));
    let help = if !file.is_one_crd {
        "take the CRD out of it, or delete it; a `bundle` in the setting `packages` keeps one file of every CRD current"
            .to_owned()
    } else if crd.is_named_by_user || file.name().ends_with(".json") {
        format!("delete {other}")
    } else {
        format!("delete {other}; or, to keep that name, delete {own} and run `cargo crdgen`")
    };
    let message = format!("{other} holds an outdated {}, which applying the folder can put back over {own}", crd.name);
    Finding {
        crd: Some(crd.name.clone()),
        file: Some(other),
        help: Some(help),
        ..Finding::new(&duplicate_crd::RULE, message)
    }
}
