//! Naming files from the root of their repository, as GitHub and other code hosts expect.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

/// The repository that the command is run in.
pub struct Repository {
    root: PathBuf,
}

impl Repository {
    /// The git work tree around the current folder. A job that has its files without git has `GITHUB_WORKSPACE`, and
    /// with neither, the current folder stands for the root.
    pub fn current() -> Self {
        let here = Path::new(".").canonicalize().unwrap_or_default();
        let workspace = || Path::new(&std::env::var_os("GITHUB_WORKSPACE")?).canonicalize().ok();
        let root = work_tree().or_else(|| workspace().filter(|workspace| here.starts_with(workspace)));
        Self { root: root.unwrap_or(here) }
    }

    /// The path of `file` from the root, with forward slashes, if it is a file of this repository.
    pub fn path_of(&self, file: &Path) -> Option<String> {
        let resolved = file.canonicalize().ok().filter(|path| path.is_file())?;
        let inside = resolved.strip_prefix(&self.root).ok()?;
        Some(inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
    }
}

fn work_tree() -> Option<PathBuf> {
    let output = Command::new("git").args(["rev-parse", "--show-toplevel"]).stdin(Stdio::null()).output().ok()?;
    let printed = String::from_utf8(output.stdout).ok().filter(|_| output.status.success())?;
    Path::new(printed.trim_end_matches(['\r', '\n'])).canonicalize().ok()
}
