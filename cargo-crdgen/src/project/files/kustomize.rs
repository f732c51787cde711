//! The files that a kustomization lists as patches, or as resources.
//!
//! A patch looks like a CRD and is none: it may lack anything, and an empty list or a null in it removes something.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use crdgen_core::crd::{items, strings};
use crdgen_engine::document::Source;
use serde_json::Value;

use super::identity;

/// What kustomize's file can be called.
const KUSTOMIZATIONS: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// Its fields that list patches. An entry is a path, or an object that has one.
const PATCH_LISTS: [&str; 3] = ["patches", "patchesStrategicMerge", "patchesJson6902"];

/// The [`identity`] of each listed file.
#[derive(Default)]
pub struct Kustomizations {
    patches: HashSet<PathBuf>,
    resources: HashSet<PathBuf>,
}

impl Kustomizations {
    /// Reads the kustomizations that could list one of `files`. kustomize loads a file only from the folder of its
    /// kustomization or from below it, so those are the ones beside and above each file.
    pub fn around<'a>(files: impl IntoIterator<Item = &'a Path>) -> Self {
        let files: Vec<PathBuf> = files.into_iter().map(identity).collect();
        let folders: BTreeSet<&Path> = files.iter().flat_map(|file| file.ancestors().skip(1)).collect();
        let mut all = Self::default();
        for folder in folders {
            for kustomization in KUSTOMIZATIONS.iter().filter_map(|name| read(&folder.join(name))) {
                let entries = PATCH_LISTS.iter().flat_map(|list| items(&kustomization[list]));
                let paths = entries.filter_map(|entry| entry.as_str().or(entry["path"].as_str()));
                all.patches.extend(paths.map(|path| identity(&folder.join(path))));
                all.resources.extend(strings(&kustomization["resources"]).map(|path| identity(&folder.join(path))));
            }
        }
        all
    }

    /// Whether one lists `file` as a patch.
    pub fn has_patch(&self, file: &Path) -> bool {
        !self.patches.is_empty() && self.patches.contains(&identity(file))
    }

    /// Whether one lists `file` as a resource, so that it holds whole objects.
    pub fn has_resource(&self, file: &Path) -> bool {
        !self.resources.is_empty() && self.resources.contains(&identity(file))
    }
}

/// A kustomization that cannot be read applies no patch.
fn read(path: &Path) -> Option<Value> {
    let source = Source::read(&fs::read(path).ok()?).ok()?;
    source.documents.into_iter().map(|document| document.value).find(Value::is_object)
}
