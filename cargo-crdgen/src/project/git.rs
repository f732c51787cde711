//! Reads the files of a git revision, without touching the work tree or the index.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use anyhow::{Context, Result, bail, ensure};

/// How the pointer starts that git holds in place of a file under Git LFS.
const LFS_POINTER: &[u8] = b"version https://git-lfs.";

/// What a revision holds, by paths from its root.
#[derive(Default)]
pub struct Listing {
    pub files: Vec<String>,
    /// The path of each, and the commit that is recorded for it.
    pub submodules: Vec<(String, String)>,
}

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
        let root = work_tree(folder)?;
        // With a leading dash it would be an option, and with a leading caret a range.
        if name.starts_with(['-', '^']) {
            return Ok(None);
        }
        let object = text(git(folder, &["rev-parse", "--verify", "--quiet", name], "")?).unwrap_or_default();
        // A full hash is taken at its word, even when the clone lacks that commit.
        let exists = !object.is_empty() && git(folder, &["cat-file", "-e", object.trim()], "")?.status.success();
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

    /// Its files and submodules.
    pub fn list(&self) -> Result<Listing> {
        let mut listing = Listing::default();
        let printed = text(git(&self.root, &["ls-tree", "-r", "-z", &self.object], "")?)?;
        for (object, path) in printed.split_terminator('\0').filter_map(|entry| entry.split_once('\t')) {
            match object.split_once(" commit ") {
                Some((_mode, commit)) => listing.submodules.push((path.to_owned(), commit.to_owned())),
                None => listing.files.push(path.to_owned()),
            }
        }
        Ok(listing)
    }

    /// `commit` of the submodule at `path`, if that is checked out and has it.
    pub fn submodule(&self, path: &str, commit: &str) -> Option<Self> {
        let folder = self.root.join(path);
        let found = Self::find(&folder, commit).ok()??;
        (found.root == folder).then(|| Self { name: self.name_of(path), ..found })
    }

    /// The paths of the YAML and JSON files that hold `needle`.
    pub fn search(&self, needle: &str) -> Result<Vec<String>> {
        let listing = grep(&self.root, needle, Some(&self.object))?;
        Ok(listing.split_terminator('\0').filter_map(|hit| Some(hit.split_once(':')?.1.to_owned())).collect())
    }

    /// The name and bytes of the file at `path`, or with no path of the file that the revision is.
    pub fn read(&self, path: Option<&str>) -> Result<(String, Vec<u8>)> {
        let name = path.map_or(self.name.clone(), |path| self.name_of(path));
        let request = path.map_or(self.object.clone(), |path| format!("{}:{path}", self.object));
        let answer =
            git(&self.root, &["cat-file", "--batch=%(objecttype)", "--follow-symlinks"], &format!("{request}\n"))?;
        match answer.stdout.strip_prefix(b"blob\n").and_then(|rest| rest.strip_suffix(b"\n")) {
            Some(bytes) if bytes.starts_with(LFS_POINTER) => {
                bail!("{name} is kept in Git LFS\nhelp: check that release out, and give its folder as the baseline")
            }
            Some(bytes) => Ok((name, bytes.to_vec())),
            None => bail!("git cannot read {name} as a file {}", String::from_utf8_lossy(&answer.stderr).trim()),
        }
    }

    /// The name and bytes of the file at each of `paths`.
    pub fn read_all(&self, paths: &[String]) -> Result<Vec<(String, Vec<u8>)>> {
        paths.iter().map(|path| self.read(Some(path))).collect()
    }

    /// Whether the work tree's rules keep `path` from being added.
    pub fn ignores(&self, path: &Path) -> Result<bool> {
        Ok(git(&self.root, &["check-ignore", "--quiet", "--", &path.to_string_lossy()], "")?.status.success())
    }

    /// `path` in this revision, as git spells it.
    fn name_of(&self, path: &str) -> String {
        let separator = if self.name.contains(':') { '/' } else { ':' };
        format!("{}{separator}{path}", self.name)
    }
}

/// The tracked YAML and JSON files that hold `needle`, in the whole work tree that `folder` is in.
pub fn tracked_manifests_with(folder: &Path, needle: &str) -> Result<Vec<PathBuf>> {
    let root = work_tree(folder)?;
    Ok(grep(&root, needle, None)?.split_terminator('\0').map(|path| root.join(path)).collect())
}

/// The names of the YAML and JSON files that hold `needle`, in `object` or else in the work tree, each ended by a NUL.
fn grep(root: &Path, needle: &str, object: Option<&str>) -> Result<String> {
    let arguments =
        [&["grep", "--no-color", "-lzF", "-e", needle], object.as_slice(), &["--", "*.yaml", "*.yml", "*.json"]];
    let output = git(root, &arguments.concat(), "")?;
    if output.status.code() == Some(1) { Ok(String::new()) } else { text(output) }
}

/// The root of the work tree that `folder` is in.
pub fn work_tree(folder: &Path) -> Result<PathBuf> {
    let printed = text(git(folder, &["rev-parse", "--show-toplevel"], "")?)?;
    Ok(Path::new(printed.trim_end_matches(['\r', '\n'])).canonicalize()?)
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
