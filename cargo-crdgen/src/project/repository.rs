//! Naming files from the root of their repository, as GitHub and other code hosts expect.

use std::path::{Path, PathBuf};

use crate::project::git;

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
        let root = git::work_tree(&here).ok().or_else(|| workspace().filter(|workspace| here.starts_with(workspace)));
        Self { root: root.unwrap_or(here) }
    }

    /// The path of `file` from the root, with forward slashes, if it is a file of this repository.
    pub fn path_of(&self, file: &Path) -> Option<String> {
        let resolved = file.canonicalize().ok().filter(|path| path.is_file())?;
        let inside = resolved.strip_prefix(&self.root).ok()?;
        Some(inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/"))
    }
}
