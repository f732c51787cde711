//! Replaces a file in one step, by way of a temporary file beside it.
//!
//! A run that is killed cannot remove its temporary files, so the next run does. Each is locked for as long as its
//! writer lives, which is how an abandoned one is told from that of a run in progress.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

/// A temporary file is hidden, and has an ending that kubectl, Helm and Terraform pass over.
const PREFIX: &str = ".crdgen-";
const SUFFIX: &str = ".tmp";

/// New content that is on the disk, and not yet in its place. Dropping it leaves no trace.
pub struct Staged {
    file: NamedTempFile,
    target: PathBuf,
}

impl Staged {
    /// Stages `content` for `target`, which must be absolute and no symbolic link.
    pub fn new(target: PathBuf, content: &[u8]) -> io::Result<Self> {
        let folder = target.parent().ok_or(io::ErrorKind::IsADirectory)?;
        fs::create_dir_all(folder)?;
        let mut file = locked_file_in(folder)?;
        if let Ok(old) = fs::metadata(&target) {
            keep_owner(file.as_file(), &old);
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file_mut().write_all(content)?;
        file.as_file().sync_all()?;
        Ok(Self { file, target })
    }

    /// Puts it in its place.
    pub fn commit(self) -> io::Result<()> {
        self.file.persist(&self.target)?;
        Ok(())
    }
}

fn locked_file_in(folder: &Path) -> io::Result<NamedTempFile> {
    loop {
        // `make_in` gives the file the permissions of any new one, where `tempfile_in` would make it private.
        let file = tempfile::Builder::new().prefix(PREFIX).suffix(SUFFIX).make_in(folder, |it| File::create_new(it))?;
        // Where the file system has no locks, `sweep` gets none either, and removes nothing.
        _ = file.as_file().lock();
        // Another run may have swept it away just before it was locked.
        if file.path().try_exists()? {
            return Ok(file);
        }
    }
}

/// Only root may give a file away. That matters in a container that writes to a user's checkout.
#[cfg(unix)]
fn keep_owner(file: &File, old: &fs::Metadata) {
    use std::os::unix::fs::{MetadataExt, fchown};
    _ = fchown(file, Some(old.uid()), Some(old.gid()));
}

#[cfg(not(unix))]
fn keep_owner(_: &File, _: &fs::Metadata) {}

/// Removes the temporary files in `folder` whose writer is gone. One that cannot be removed does no harm.
pub fn sweep(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let is_temporary =
            entry.file_name().to_str().is_some_and(|name| name.starts_with(PREFIX) && name.ends_with(SUFFIX));
        if is_temporary
            && entry.file_type().is_ok_and(|it| it.is_file())
            && let Ok(file) = File::open(entry.path())
            && file.try_lock().is_ok()
        {
            _ = fs::remove_file(entry.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_takes_abandoned_files_and_spares_those_being_written() {
        let folder = tempfile::tempdir().unwrap();
        for name in [".crdgen-a1B2c3.tmp", ".crds.yaml.backup"] {
            fs::write(folder.path().join(name), "half").unwrap();
        }
        let staged = Staged::new(folder.path().join("crds.yaml"), b"whole").unwrap();
        sweep(folder.path());
        staged.commit().unwrap();

        let mut names: Vec<_> = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name()).collect();
        names.sort();
        assert_eq!(names, [".crds.yaml.backup", "crds.yaml"]);
    }
}
