//! The files that are in the members' CRD folders now.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use crdgen_core::crd::Crd;
use crdgen_engine::document::{self, ReadErrorKind, Source};
use crdgen_engine::finding::Finding;
use crdgen_engine::{lint, parallel};
use serde_json::Value;

use super::header::{Header, VersionSource};
use crate::project::files::{self, shown};
use crate::project::input::{Input, is_manifest};

/// The YAML and JSON files directly in some folders: what `kubectl apply -f` would take.
pub struct OnDisk {
    pub files: Vec<ExistingFile>,
}

pub struct ExistingFile {
    pub path: PathBuf,
    /// The [`files::identity`] of its folder.
    folder: PathBuf,
    /// The CRDs in it, without patches. One that does not parse has none.
    pub crds: Vec<Value>,
    /// Whether it holds one CRD and nothing else, and is no part of a package.
    pub is_one_crd: bool,
    /// Why it does not parse, if it seems to hold a CRD and is no template.
    pub fault: Option<Finding>,
    header: Option<Header>,
}

impl OnDisk {
    pub fn read(folders: impl Iterator<Item = PathBuf>) -> Result<Self> {
        let (mut seen, mut paths) = (BTreeSet::new(), Vec::new());
        for folder in folders.filter(|folder| folder.is_dir() && seen.insert(files::identity(folder))) {
            for entry in fs::read_dir(&folder).with_context(|| format!("cannot read {}", shown(&folder)))? {
                paths.push(entry?.path());
            }
        }
        paths.retain(|path| is_manifest(path) && path.is_file());
        paths.sort();
        Ok(Self { files: parallel::try_map(&paths, |path| ExistingFile::read(path.clone()))? })
    }

    pub fn in_folder(&self, folder: &Path) -> impl Iterator<Item = &ExistingFile> {
        let folder = files::identity(folder);
        self.files.iter().filter(move |file| file.folder == folder)
    }

    /// The name of the file in `folder` that is the home of the CRD `name`: the one that crdgen wrote it to, or else the
    /// only one that holds it.
    pub fn home_of(&self, name: &str, folder: &Path) -> Option<&str> {
        if let Some(own) = self.in_folder(folder).find(|file| file.written_for() == Some(name)) {
            return Some(own.name());
        }
        let is_yaml = |file: &ExistingFile| [".yaml", ".yml"].iter().any(|ending| file.name().ends_with(ending));
        let can_serve = |file: &&ExistingFile| file.is_one_crd && file.crd(name).is_some() && is_yaml(file);
        let mut holders = self.in_folder(folder).filter(can_serve);
        let first = holders.next()?;
        holders.all(|other| files::identity(&other.path) == files::identity(&first.path)).then(|| first.name())
    }
}

impl ExistingFile {
    pub fn read(path: PathBuf) -> Result<Self> {
        let bytes = Input { path: path.clone() }.read()?;
        let (source, fault) = match Source::read(&bytes) {
            Ok(source) => (Some(source), None),
            Err(error) if error.kind == ReadErrorKind::Syntax => (None, lint::unreadable_found(&bytes, error)),
            Err(_) => (None, None),
        };
        let objects: Vec<&Value> = source.iter().flat_map(Source::objects).map(|object| object.value).collect();
        let whole = objects.iter().copied().filter(|object| document::is_crd(object) && !document::is_patch(object));
        let crds: Vec<Value> = whole.cloned().collect();
        Ok(Self {
            folder: files::identity(&path.with_file_name("")),
            is_one_crd: crds.len() == 1 && objects.len() == 1 && !files::is_packaged(&bytes),
            header: Header::read(&String::from_utf8_lossy(&bytes)),
            fault: fault.map(|fault| Finding { file: Some(shown(&path)), ..fault }),
            path,
            crds,
        })
    }

    pub fn name(&self) -> &str {
        self.path.file_name().and_then(|name| name.to_str()).unwrap_or_default()
    }

    /// Its CRD of that name.
    pub fn crd(&self, name: &str) -> Option<&Value> {
        self.crds.iter().find(|crd| Crd::new(crd).name() == name)
    }

    /// The name of the CRD that crdgen wrote this file for. A copy under another name is the user's, and has none.
    pub fn written_for(&self) -> Option<&str> {
        let name = self.header.as_ref()?.crd_in(self.name())?;
        (self.crds.is_empty() || self.crd(name).is_some()).then_some(name)
    }

    /// Where its header says that its versions came from.
    pub fn versions(&self) -> &[VersionSource] {
        self.header.as_ref().map_or(&[], |header| &header.versions)
    }
}
