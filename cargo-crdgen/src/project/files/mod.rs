//! The one writer of files.
//!
//! A command collects what it means to do in [`Changes`], and then either applies them or reports them as drift.
//! [`ownership`] decides which of the files that are there already may be replaced or removed.

mod atomic;
mod changes;
mod kustomize;
mod ownership;

use std::fs;
use std::io::ErrorKind;
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use crdgen_engine::render::is_unprintable;

pub use changes::{Change, Changes};
pub use kustomize::Kustomizations;
pub use ownership::{
    GENERATED_MARK, Purpose, after_generated_mark, holds_only_crds, is_generated, is_packaged, packaged_in,
};

/// The same for every spelling of a path, whether or not the file exists yet.
pub fn identity(path: &Path) -> PathBuf {
    let mut resolved = PathBuf::new();
    for component in std::path::absolute(path).unwrap_or_else(|_| path.to_owned()).components() {
        match component {
            Component::ParentDir => _ = resolved.pop(),
            other => resolved.push(other),
        }
        if let Ok(real) = resolved.canonicalize() {
            resolved = real;
        }
    }
    resolved
}

/// Whether `path` is `place` or lies under it, however the two are spelled.
pub fn lies_in(path: &Path, place: &Path) -> bool {
    identity(path).starts_with(identity(place))
}

/// `text` without the CRLF that a checkout on Windows gives it, or an editor's byte order mark.
pub fn as_committed(text: &str) -> String {
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n")
}

/// The bytes of `path`, if there is such a file.
pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        other => other.map(Some).with_context(|| format!("cannot read {}", shown(path))),
    }
}

/// `folder/name`, where `name` comes from a CRD and must not lead out of the folder.
pub fn child(folder: &Path, name: &str) -> Result<PathBuf> {
    ensure!(is_file_name(name), "`{name}` cannot be a file name");
    Ok(folder.join(name))
}

/// The file of `folder` that a package calls `name`, which has `/` between its parts.
pub fn descendant(folder: &Path, name: &str) -> Result<PathBuf> {
    name.split('/').try_fold(folder.to_owned(), |folder, part| child(&folder, part))
}

/// What a package in `folder` calls the file at `path`.
pub fn name_under(folder: &Path, path: &Path) -> Option<String> {
    Some(path.strip_prefix(folder).ok()?.to_str()?.replace(std::path::MAIN_SEPARATOR, "/"))
}

/// Whether `name` is one plain component of a path, on every platform.
pub fn is_file_name(name: &str) -> bool {
    matches!(Path::new(name).components().next(), Some(Component::Normal(first)) if first == name)
        && !name.contains(['\\', ':'])
        && !name.contains(is_unprintable)
}

/// `path` as messages spell it: from the current folder, if it is under that.
pub fn shown(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    // A setting such as `out-dir = "../crds"` would otherwise be shown by way of its manifest's folder.
    let is_roundabout = path.is_absolute() && path.components().any(|part| part == Component::ParentDir);
    let path = if is_roundabout { &identity(path) } else { path };
    let relative = path.strip_prefix(&here).unwrap_or(path);
    if relative.as_os_str().is_empty() { ".".to_owned() } else { relative.display().to_string() }
}
