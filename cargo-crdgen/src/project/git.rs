//! Reads the files of a git revision, without touching the work tree or the index.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail, ensure};

/// A commit's files, or with `REV:PATH` some of them.
pub struct Revision {
    /// As the user gave it.
    pub name: String,
    /// The root of the work tree.
    pub root: PathBuf,
    object: String,
}

impl Revision {
    /// Looks `name` up in the repository that `folder` is in. `None` if git knows no such thing.
    pub fn find(folder: &Path, name: &str) -> Result<Option<Self>> {
        let root = PathBuf::from(text(git(folder, &["rev-parse", "--show-toplevel"], "")?)?.trim_end_matches('\n'));
        // With a leading dash it would be an option, and with a leading caret a range.
        if name.starts_with(['-', '^']) {
            return Ok(None);
        }
        let object = text(git(folder, &["rev-parse", "--verify", "--quiet", name], "")?).unwrap_or_default();
        // A full hash is taken at its word, even when the clone lacks that commit.
        let exists = !object.is_empty() && git(folder, &["cat-file", "-e", object.trim()], "")?.status.success();
        let root = root.canonicalize().unwrap_or(root);
        Ok(exists.then(|| Self { name: name.to_owned(), root, object: object.trim().to_owned() }))
    }

    /// Why a revision may be missing from the repository that `folder` is in, and what to do.
    pub fn remedy(folder: &Path) -> &'static str {
        match git(folder, &["rev-parse", "--is-shallow-repository"], "").and_then(text) {
            Ok(answer) if answer.trim() == "true" => {
                "this clone is shallow: run `git fetch --unshallow --tags`, or give actions/checkout `fetch-depth: 0`"
            }
            _ => "run `git fetch --tags`; a branch that is not checked out is named like `origin/main`",
        }
    }

    /// Whether it names one file.
    pub fn is_file(&self) -> Result<bool> {
        Ok(text(git(&self.root, &["cat-file", "-t", &self.object], "")?)?.trim() == "blob")
    }

    /// The path of every file.
    pub fn paths(&self) -> Result<Vec<String>> {
        let listing = text(git(&self.root, &["ls-tree", "-r", "-z", "--name-only", &self.object], "")?)?;
        Ok(listing.split_terminator('\0').map(str::to_owned).collect())
    }

    /// The paths of the YAML and JSON files that hold `needle`.
    pub fn search(&self, needle: &str) -> Result<Vec<String>> {
        let arguments = ["grep", "--no-color", "-lzF", "-e", needle, &self.object, "--", "*.yaml", "*.yml", "*.json"];
        let output = git(&self.root, &arguments, "")?;
        let listing = if output.status.code() == Some(1) { String::new() } else { text(output)? };
        Ok(listing.split_terminator('\0').filter_map(|hit| Some(hit.split_once(':')?.1.to_owned())).collect())
    }

    /// The name and bytes of the file at `path`, or with no path of the file that the revision is.
    pub fn read(&self, path: Option<&str>) -> Result<(String, Vec<u8>)> {
        let separator = if self.name.contains(':') { '/' } else { ':' };
        let name = path.map_or(self.name.clone(), |path| format!("{}{separator}{path}", self.name));
        let request = path.map_or(self.object.clone(), |path| format!("{}:{path}", self.object));
        let answer =
            git(&self.root, &["cat-file", "--batch=%(objecttype)", "--follow-symlinks"], &format!("{request}\n"))?;
        match answer.stdout.strip_prefix(b"blob\n").and_then(|rest| rest.strip_suffix(b"\n")) {
            Some(bytes) => Ok((name, bytes.to_vec())),
            None => bail!("git cannot read {name} as a file {}", String::from_utf8_lossy(&answer.stderr).trim()),
        }
    }
}

fn git(folder: &Path, arguments: &[&str], input: &str) -> Result<Output> {
    let mut command = Command::new("git");
    command.current_dir(folder).args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().context("cannot run git")?;
    child.stdin.take().map_or(Ok(()), |mut stdin| stdin.write_all(input.as_bytes())).context("cannot write to git")?;
    child.wait_with_output().context("cannot run git")
}

fn text(output: Output) -> Result<String> {
    ensure!(output.status.success(), "git says: {}", String::from_utf8_lossy(&output.stderr).trim());
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
