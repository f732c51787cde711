//! The Rust files of a package, of the packages that it depends on by path, and of other crates.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

/// A crate's name, and then the modules and functions around an item.
pub type Scope = Vec<String>;

pub struct SourceFile {
    pub path: PathBuf,
    /// The module that its path suggests.
    pub scope: Scope,
}

/// The files, in an order that does not depend on the file system. The package's build script writes to `generated`.
pub fn of_package(package: &Path, generated: Option<&Path>) -> Vec<SourceFile> {
    let mut files = Vec::new();
    let mut seen = BTreeSet::new();
    let mut pending = Vec::from_iter(package.canonicalize());
    while let Some(folder) = pending.pop() {
        let Some(manifest) = manifest(&folder).filter(|_| seen.insert(folder.clone())) else { continue };
        let name = values(&manifest, "name").next().unwrap_or_default().replace('-', "_");
        let generated = generated.filter(|_| seen.len() == 1);
        for folder in [folder.as_path()].into_iter().chain(generated) {
            collect(folder, std::slice::from_ref(&name), &mut files);
        }
        pending.extend(dependencies(&folder, &manifest));
    }
    files
}

/// The files of the crate `name`, whose root is the first of `paths`.
pub fn of_crate(name: &str, paths: Vec<PathBuf>) -> Vec<SourceFile> {
    let folder = paths.first().and_then(|root| root.parent()).map(Path::to_owned).unwrap_or_default();
    let file = |(position, path): (usize, PathBuf)| {
        let inside = path.strip_prefix(&folder).unwrap_or(Path::new(path.file_name().unwrap_or_default()));
        let modules = inside.iter().filter(|_| position > 0).filter_map(|part| module_name(Path::new(part)));
        SourceFile { scope: [name.to_owned()].into_iter().chain(modules).collect(), path }
    };
    paths.into_iter().enumerate().map(file).collect()
}

/// The module that a file or a folder stands for, unless that is its parent.
fn module_name(path: &Path) -> Option<String> {
    let stem = path.file_stem()?.to_string_lossy().into_owned();
    (!["src", "mod", "lib", "main"].contains(&stem.as_str())).then_some(stem)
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

/// Each string that follows `key =` in `text`.
pub fn values<'a>(text: &'a str, key: &'a str) -> impl Iterator<Item = &'a str> {
    text.split(key).skip(1).filter_map(|rest| {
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
        let scope: Scope = scope.iter().cloned().chain(module_name(&path)).collect();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            // Another package, or a cache.
            let is_foreign = ["Cargo.toml", "CACHEDIR.TAG"].iter().any(|marker| path.join(marker).exists());
            let is_output = stem == "node_modules" || stem == "target" && folder.join("Cargo.toml").exists();
            if !is_foreign && !stem.starts_with('.') && !is_output {
                collect(&path, &scope, files);
            }
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(SourceFile { path, scope });
        }
    }
}
