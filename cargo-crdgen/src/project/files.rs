//! Changes to files: planned first, then either made atomically or reported as drift.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, ensure};
use atomic_write_file::AtomicWriteFile;

use crate::terminal::{Terminal, is_unprintable};

/// How many files are written out before any is put in place. Each holds two descriptors until then.
const BATCH: usize = 100;

/// A file that is not as it should be.
#[derive(Debug)]
pub struct Change {
    pub path: PathBuf,
    /// What it holds now, if it exists.
    pub old: Option<Vec<u8>>,
    /// What it should hold, unless it should go.
    pub new: Option<Vec<u8>>,
}

impl Change {
    /// Makes `path` hold `content`. `None` if it does already, apart from a checkout's CRLF.
    pub fn write(path: PathBuf, content: Vec<u8>) -> Result<Option<Self>> {
        let old = read_if_present(&path)?;
        let is_current = old.as_deref().is_some_and(|old| {
            old == content || str::from_utf8(old).is_ok_and(|old| as_committed(old).as_bytes() == content)
        });
        Ok((!is_current).then_some(Self { path, old, new: Some(content) }))
    }

    /// Removes `path`. `None` if it is gone already.
    pub fn remove(path: PathBuf) -> Result<Option<Self>> {
        Ok(read_if_present(&path)?.map(|old| Self { path, old: Some(old), new: None }))
    }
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

/// Whether `name` is one plain component of a path, on every platform.
pub fn is_file_name(name: &str) -> bool {
    matches!(Path::new(name).components().next(), Some(Component::Normal(first)) if first == name)
        && !name.contains(['\\', ':'])
        && !name.contains(is_unprintable)
}

/// Makes the changes. A reader sees each file whole, old or new, and a full disk stops the run before any is replaced.
/// Files are removed last, so that a move cut short loses nothing.
pub fn apply(changes: &[Change], terminal: &Terminal) -> Result<()> {
    let writes: Vec<(&Path, &[u8])> =
        changes.iter().filter_map(|change| Some((change.path.as_path(), change.new.as_deref()?))).collect();
    let cannot_write = |path: &Path| format!("cannot write {}", shown(path));
    for batch in writes.chunks(BATCH) {
        let staged = batch.iter().map(|(path, content)| stage(path, content).with_context(|| cannot_write(path)));
        for (file, (path, _)) in staged.collect::<Result<Vec<AtomicWriteFile>>>()?.into_iter().zip(batch) {
            file.commit().with_context(|| cannot_write(path))?;
            terminal.status("Wrote", &shown(path));
        }
    }
    for Change { path, .. } in changes.iter().filter(|change| change.new.is_none()) {
        match fs::remove_file(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            other => other.with_context(|| format!("cannot remove {}", shown(path)))?,
        }
        terminal.status("Removed", &shown(path));
    }
    Ok(())
}

fn stage(path: &Path, content: &[u8]) -> std::io::Result<AtomicWriteFile> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    // A symbolic link stays a link, and what it points to is replaced.
    let mut file = AtomicWriteFile::open(fs::canonicalize(path).unwrap_or_else(|_| path.to_owned()))?;
    file.write_all(content)?;
    file.sync_all()?;
    Ok(file)
}

/// `path` as messages spell it: from the current folder, if it is under that.
pub fn shown(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    let relative = path.strip_prefix(&here).unwrap_or(path);
    if relative.as_os_str().is_empty() { ".".to_owned() } else { relative.display().to_string() }
}
