//! The generated files that exist now, and which of them this run may replace or remove.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use crate::document::{self, Source};
use anyhow::{Context, Result, ensure};

use super::{Generated, folder_of, header, version_of};
use crate::project::files::{self, Change, shown};
use crate::project::workspace::{Type, Workspace};
use crate::terminal::Terminal;

pub struct OnDisk<'a> {
    workspace: &'a Workspace,
    out_dir: Option<&'a Path>,
    /// Each file that has crdgen's header, and the sources that it names.
    files: BTreeMap<PathBuf, Vec<header::Source>>,
}

impl<'a> OnDisk<'a> {
    /// Looks in the CRD folder of every member. `out_dir` is the flag of that name.
    pub fn read(workspace: &'a Workspace, out_dir: Option<&'a Path>) -> Result<Self> {
        let folders: BTreeSet<PathBuf> = workspace.packages.iter().map(|package| folder_of(package, out_dir)).collect();
        let mut files = BTreeMap::new();
        for folder in folders.iter().filter(|folder| folder.is_dir()) {
            for entry in fs::read_dir(folder).with_context(|| format!("cannot read {}", shown(folder)))? {
                let path = entry?.path();
                if path.extension().is_some_and(|ending| ending == "yaml") && path.is_file() {
                    let bytes = files::read_if_present(&path)?.unwrap_or_default();
                    files.extend(header::read(&String::from_utf8_lossy(&bytes)).map(|sources| (path, sources)));
                }
            }
        }
        Ok(Self { workspace, out_dir, files })
    }

    /// A version that the file of the CRD `name` has and `types` lack, only because this run left out its package or
    /// feature. Writing the CRD would drop that version.
    pub fn left_out(&self, name: &str, types: &[&Type]) -> Option<&header::Source> {
        let files = self.files.iter().filter(|(path, _)| path.file_stem().is_some_and(|stem| stem == name));
        files.flat_map(|(_, sources)| sources).find(|source| {
            self.workspace.packages.iter().any(|package| package.name == source.package)
                && !self.workspace.covers(&source.package, &source.gate)
                && !types.iter().any(|found| version_of(&found.export)["name"] == source.version)
        })
    }

    /// The generated files that have a version from `package`.
    pub fn files_of(&self, package: &str) -> impl Iterator<Item = &Path> {
        let files =
            self.files.iter().filter(move |(_, sources)| sources.iter().any(|source| source.package == package));
        files.map(|(path, _)| path.as_path())
    }

    /// What has to change for the folders to hold `generated`.
    pub fn changes(&self, generated: &Generated<'_>) -> Result<Vec<Change>> {
        let (mut changes, mut wanted) = (Vec::new(), BTreeSet::new());
        for crd in &generated.crds {
            let path = files::child(&folder_of(crd.package, self.out_dir), &crd.file_name())?;
            wanted.insert(identity(&path));
            changes.extend(Change::write(path, crd.yaml.clone().into_bytes())?);
        }
        let home_folders: BTreeSet<PathBuf> = (self.workspace.packages.iter())
            .filter(|package| package.built_with.is_some())
            .map(|package| folder_of(package, self.out_dir))
            .collect();
        for (path, sources) in &self.files {
            let name = path.file_stem().unwrap_or_default().to_string_lossy();
            let is_orphan = !wanted.contains(&identity(path))
                && !generated.partial.iter().any(|partial| *partial == name)
                && path.parent().is_some_and(|folder| home_folders.contains(folder))
                && sources.iter().all(|source| self.workspace.covers(&source.package, &source.gate));
            if is_orphan {
                // A copy under another name, or a file that more has been added to, is the user's.
                let removal = Change::remove(path.clone())?;
                changes.extend(
                    removal.filter(|it| it.old.as_deref().is_some_and(|old| holds_only(old, &name) == Some(true))),
                );
            }
        }
        Ok(changes)
    }

    /// Says which of `changes` replace a file that crdgen did not write, and refuses to lose anything else in one.
    pub fn announce_takeovers(&self, changes: &[Change], terminal: &Terminal) -> Result<()> {
        let mut taken = Vec::new();
        for Change { path, old, .. } in changes.iter().filter(|change| change.new.is_some()) {
            let Some(old) = old else { continue };
            let (name, is_ours) =
                (path.file_stem().unwrap_or_default().to_string_lossy(), self.files.contains_key(path));
            // One of ours that does not parse has been through a bad merge, and writing it again is the remedy.
            ensure!(
                holds_only(old, &name).unwrap_or(is_ours),
                "{} holds something other than the CRD {name}, which writing it would lose\n\
                 help: move that file, or choose another folder with `--out-dir`",
                shown(path)
            );
            taken.extend((!is_ours).then(|| shown(path)));
        }
        taken.iter().for_each(|path| terminal.warn(&format!("taking over {path}, which crdgen did not write")));
        Ok(())
    }
}

/// The same for every spelling of an existing file's path.
fn identity(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

/// Whether a file has no object but the CRD `name`. `None` if it does not parse.
fn holds_only(bytes: &[u8], name: &str) -> Option<bool> {
    let source = Source::read(bytes).ok()?;
    let mut objects = source.documents.iter().flat_map(|document| document.objects());
    Some(objects.all(|object| document::is_crd(object.value) && document::name_of(object.value) == Some(name)))
}
