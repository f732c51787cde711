//! The files that a kustomization lists as patches.
//!
//! A patch looks like a CRD and is none: it may lack anything, and an empty list or a null in it removes something.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use crdgen_core::crd::items;
use serde_json::Value;

use super::identity;
use crate::document::Source;

/// What kustomize's file can be called.
const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// Its fields that list patches. An entry is a path, or an object that has one.
const PATCH_LISTS: [&str; 3] = ["patches", "patchesStrategicMerge", "patchesJson6902"];

/// The [`identity`] of each listed patch.
#[derive(Default)]
pub struct Patches(HashSet<PathBuf>);

impl Patches {
    /// Reads the kustomizations that could list one of `files`. kustomize loads a patch only from the folder of its
    /// kustomization or from below it, so those are the ones beside and above each file.
    pub fn around<'a>(files: impl IntoIterator<Item = &'a Path>) -> Self {
        let files: Vec<PathBuf> = files.into_iter().map(identity).collect();
        let folders: BTreeSet<&Path> = files.iter().flat_map(|file| file.ancestors().skip(1)).collect();
        let mut patches = HashSet::new();
        for folder in folders {
            for kustomization in KUSTOMIZATIONS.iter().filter_map(|name| read(&folder.join(name))) {
                let entries = PATCH_LISTS.iter().flat_map(|list| items(&kustomization[list]));
                let paths = entries.filter_map(|entry| entry.as_str().or(entry["path"].as_str()));
                patches.extend(paths.map(|path| identity(&folder.join(path))));
            }
        }
        Self(patches)
    }

    /// Whether a kustomization lists `file` as a patch.
    pub fn contains(&self, file: &Path) -> bool {
        !self.0.is_empty() && self.0.contains(&identity(file))
    }
}

/// A kustomization that cannot be read applies no patch.
fn read(path: &Path) -> Option<Value> {
    let source = Source::read(&fs::read(path).ok()?).ok()?;
    source.documents.into_iter().map(|document| document.value).find(Value::is_object)
}
