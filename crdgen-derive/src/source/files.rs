//! The Rust files of a package and of the packages that it depends on by path.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// A crate's name, and then the modules and functions around an item.
pub type Scope = Vec<String>;

pub struct SourceFile {
    pub path: PathBuf,
    /// The module that its path suggests.
    pub scope: Scope,
    pub text: String,
}

/// The files, in an order that does not depend on the file system. One that cannot be read is left out.
pub fn of_package(package: &Path) -> Vec<SourceFile> {
    let mut files = Vec::new();
    let mut seen = BTreeSet::new();
    let mut pending = Vec::from_iter(package.canonicalize());
    while let Some(folder) = pending.pop() {
        let Some(manifest) = manifest(&folder).filter(|_| seen.insert(folder.clone())) else { continue };
        let name = values(&manifest, "name").next().unwrap_or_default().replace('-', "_");
        collect(&folder, &[name], &mut files);
        pending.extend(dependencies(&folder, &manifest));
    }
    files
}

fn manifest(folder: &Path) -> Option<String> {
    fs::read_to_string(folder.join("Cargo.toml")).ok()
}

/// The folders that a package names as a `path`, itself or through its workspace. One too many does no harm.
fn dependencies(folder: &Path, own: &str) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> = values(own, "path").map(|path| folder.join(path)).collect();
    let mut manifests = folder.ancestors().filter_map(|root| Some((root, manifest(root)?)));
    if let Some((root, workspace)) = manifests.find(|(_, text)| text.contains("[workspace")) {
        paths.extend(values(&workspace, "path").map(|path| root.join(path)));
    }
    paths.iter().filter_map(|path| path.canonicalize().ok()).collect()
}

/// Each string that a manifest gives to `key`, in whatever table.
fn values<'a>(manifest: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    manifest.split(key).skip(1).filter_map(|rest| {
        let quoted = rest.trim_start().strip_prefix('=')?.trim_start();
        quoted.strip_prefix(['"', '\''])?.split(['"', '\'']).next()
    })
}

fn collect(folder: &Path, scope: &[String], files: &mut Vec<SourceFile>) {
    let mut entries: Vec<fs::DirEntry> = fs::read_dir(folder).into_iter().flatten().flatten().collect();
    entries.sort_by_key(fs::DirEntry::file_name);
    for entry in entries {
        let path = entry.path();
        let stem = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let mut scope = scope.to_vec();
        if !["src", "mod", "lib", "main"].contains(&stem.as_str()) {
            scope.push(stem.clone());
        }
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            // Another package, or a cache.
            let is_foreign = ["Cargo.toml", "CACHEDIR.TAG"].iter().any(|marker| path.join(marker).exists());
            let is_output = stem == "node_modules" || stem == "target" && folder.join("Cargo.toml").exists();
            if !is_foreign && !stem.starts_with('.') && !is_output {
                collect(&path, &scope, files);
            }
        } else if path.extension().is_some_and(|extension| extension == "rs")
            && let Ok(text) = fs::read_to_string(&path)
        {
            files.push(SourceFile { path, scope, text });
        }
    }
}
