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
        if let Some(change) = Change::write(path, content)? {
            let claim = change.old.as_deref().map_or(Claim::Ours, |old| purpose.claim(&change.path, old));
            self.planned.push(Planned { change, identity, claim });
        }
        Ok(())
    }

    /// Plans for `path` to go, if an earlier run wrote it for `purpose` and this run does not write it.
    pub fn remove(&mut self, path: PathBuf, purpose: Purpose<'_>) -> Result<()> {
        if let Some(change) = Change::remove(path)?
            && change.old.as_deref().is_some_and(|old| purpose.may_remove(&change.path, old))
        {
            self.planned.push(Planned { identity: identity(&change.path), change, claim: Claim::Ours });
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
        apply(self.iter(), terminal)
    }

    /// Fails if a change would lose an input, or something that crdgen did not write.
    pub fn refuse_losses(&self) -> Result<()> {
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

    /// What is planned, but for the removal of a file that is written after all.
    fn due(&self) -> impl Iterator<Item = &Planned> {
        self.planned.iter().filter(|planned| planned.change.new.is_some() || !self.written.contains(&planned.identity))
    }
}

/// A reader sees each file whole, old or new, and a full disk stops the run before any of a batch is replaced. Files
/// are removed last, so that a move cut short loses nothing.
pub fn apply<'a>(changes: impl IntoIterator<Item = &'a Change>, terminal: &Terminal) -> Result<()> {
    let (mut writes, mut removals) = (Vec::new(), Vec::new());
    for Change { path, new, .. } in changes {
        match new {
            Some(content) => writes.push((path, content)),
            None => removals.push(path),
        }
    }
    let cannot_write = |path: &Path| format!("cannot write {}", shown(path));
    for batch in writes.chunks(BATCH) {
        let mut staged = Vec::new();
        for (path, content) in batch {
            // A symbolic link stays a link, and what it points to is replaced.
            staged.push((path, Staged::new(identity(path), content).with_context(|| cannot_write(path))?));
        }
        for (path, file) in staged {
            file.commit().with_context(|| cannot_write(path))?;
            terminal.status("Wrote", &shown(path));
        }
    }
    for path in removals {
        match fs::remove_file(path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {}
            other => other.with_context(|| format!("cannot remove {}", shown(path)))?,
        }
        terminal.status("Removed", &shown(path));
    }
    Ok(())
}
