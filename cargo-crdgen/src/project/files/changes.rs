//! What a run means to do to files.

use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};

use super::atomic::{self, Staged};
use super::ownership::{Claim, Purpose};
use super::{as_committed, identity, read_if_present, shown};
use crate::terminal::Terminal;

/// How many files are written out before any is put in place. Each holds a descriptor until then.
const BATCH: usize = 200;

/// A file that is not as it should be.
#[derive(Debug)]
pub struct Change {
    pub path: PathBuf,
    /// What it holds now, if it exists.
    pub old: Option<Vec<u8>>,
    /// What it should hold, unless it should go.
    pub new: Option<Vec<u8>>,
}

/// The changes of one run. Nothing is touched before [`Changes::apply`].
#[derive(Default)]
pub struct Changes {
    planned: Vec<Planned>,
    /// The [`identity`] of each file that the run writes, even if it is current already.
    written: HashSet<PathBuf>,
    /// The [`identity`] of each file that the run reads and must leave as it is.
    inputs: HashSet<PathBuf>,
}

struct Planned {
    change: Change,
    identity: PathBuf,
    claim: Claim,
}

impl Changes {
    /// Keeps the file `input` from being replaced or removed, whoever wrote it.
    pub fn protect(&mut self, input: &Path) {
        self.inputs.insert(identity(input));
    }

    /// Plans for `path` to hold `content`.
    pub fn write(&mut self, path: PathBuf, content: Vec<u8>, purpose: Purpose<'_>) -> Result<()> {
        let identity = identity(&path);
        ensure!(
            self.written.insert(identity.clone()),
            "{} is written for something else too\nhelp: give each of the two a folder or a name of its own",
            shown(&path)
        );
        let old = read_if_present(&path)?;
        if !old.as_deref().is_some_and(|old| is_current(old, &content)) {
            let claim = old.as_deref().map_or(Claim::Ours, |old| purpose.claim(&path, old));
            self.planned.push(Planned { change: Change { path, old, new: Some(content) }, identity, claim });
        }
        Ok(())
    }

    /// Plans for `path` to go, if an earlier run wrote it for `purpose` and this run does not write it.
    pub fn remove(&mut self, path: PathBuf, purpose: Purpose<'_>) -> Result<()> {
        if let Some(old) = read_if_present(&path)?.filter(|old| purpose.may_remove(&path, old)) {
            let (identity, change) = (identity(&path), Change { path, old: Some(old), new: None });
            self.planned.push(Planned { change, identity, claim: Claim::Ours });
        }
        Ok(())
    }

    /// Each file that is not as it should be.
    pub fn iter(&self) -> impl Iterator<Item = &Change> {
        self.due().map(|planned| &planned.change)
    }

    /// Whether the run writes `path`, even as it is already, or removes it.
    pub fn touches(&self, path: &Path) -> bool {
        let identity = identity(path);
        self.written.contains(&identity) || self.planned.iter().any(|planned| planned.identity == identity)
    }

    /// Makes the changes, or none of them if one would lose something.
    pub fn apply(&self, terminal: &Terminal) -> Result<()> {
        self.refuse_losses()?;
        for planned in self.due().filter(|planned| planned.claim == Claim::TakenOver) {
            terminal.warn(&format!("taking over {}, which crdgen did not write", shown(&planned.change.path)));
        }
        let files = self.written.iter().chain(self.planned.iter().map(|planned| &planned.identity));
        let folders: BTreeSet<&Path> = files.filter_map(|file| file.parent()).collect();
        folders.into_iter().for_each(atomic::sweep);
        // Files are removed last, so that a move cut short loses nothing.
        self.write_files(terminal)?;
        self.remove_files(terminal)
    }

    /// Fails if a change would lose an input, or something that crdgen did not write.
    fn refuse_losses(&self) -> Result<()> {
        for Planned { change, identity, claim } in self.due() {
            ensure!(
                !self.inputs.contains(identity),
                "{} is an input, and this run would {} it\nhelp: choose another folder with `--out-dir`",
                shown(&change.path),
                if change.new.is_some() { "replace" } else { "remove" }
            );
            if let Claim::Foreign(why) = claim {
                bail!("{} {why}", shown(&change.path));
            }
        }
        Ok(())
    }

    /// A reader sees each file whole, old or new, and a full disk stops the run before any of a batch is replaced.
    fn write_files(&self, terminal: &Terminal) -> Result<()> {
        let writes: Vec<(&Planned, &[u8])> =
            self.due().filter_map(|it| Some((it, it.change.new.as_deref()?))).collect();
        for batch in writes.chunks(BATCH) {
            let mut staged = Vec::new();
            for (Planned { change, identity, .. }, content) in batch {
                let name = shown(&change.path);
                // A symbolic link stays a link, and what it points to is replaced.
                let file = Staged::new(identity.clone(), content).with_context(|| format!("cannot write {name}"))?;
                staged.push((name, file));
            }
            for (name, file) in staged {
                file.commit().with_context(|| format!("cannot write {name}"))?;
                terminal.status("Wrote", &name);
            }
        }
        Ok(())
    }

    fn remove_files(&self, terminal: &Terminal) -> Result<()> {
        for Change { path, .. } in self.iter().filter(|change| change.new.is_none()) {
            match fs::remove_file(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => {}
                other => other.with_context(|| format!("cannot remove {}", shown(path)))?,
            }
            terminal.status("Removed", &shown(path));
        }
        Ok(())
    }

    /// What is planned, but for the removal of a file that is written after all.
    fn due(&self) -> impl Iterator<Item = &Planned> {
        self.planned.iter().filter(|planned| planned.change.new.is_some() || !self.written.contains(&planned.identity))
    }
}

/// Whether a file that holds `old` needs no change to hold `new`. A checkout's CRLF is no difference.
fn is_current(old: &[u8], new: &[u8]) -> bool {
    old == new || str::from_utf8(old).is_ok_and(|old| as_committed(old).as_bytes() == new)
}
