//! The setting `exclude`: globs for what the commands leave out of a folder.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use globset::{GlobBuilder, GlobMatcher};

/// Globs, each with the folder that it starts from.
#[derive(Clone, Debug, Default)]
pub struct Exclusions(Vec<(PathBuf, GlobMatcher)>);

impl Exclusions {
    /// Adds a glob that starts from the absolute path `folder`. As in `.gitignore`, one with no slash in it matches a
    /// name at any depth.
    pub fn add(&mut self, glob: &str, folder: &Path) -> Result<()> {
        let trimmed = glob.trim_end_matches('/');
        let whole = match trimmed.strip_prefix("./").or_else(|| trimmed.strip_prefix('/')) {
            Some(from_folder) => from_folder.to_owned(),
            None if trimmed.contains('/') => trimmed.to_owned(),
            None => format!("**/{trimmed}"),
        };
        let built = GlobBuilder::new(&whole).literal_separator(true).build();
        let matcher = built.with_context(|| format!("cannot exclude `{glob}`"))?.compile_matcher();
        self.0.push((folder.canonicalize().unwrap_or_else(|_| folder.to_owned()), matcher));
        Ok(())
    }

    /// Whether a glob matches one of the ways to name a file or folder. `resolved` is absolute, and `as_found` is the
    /// path from a command's argument, which serves for what lies outside the glob's folder.
    pub fn matches(&self, resolved: &Path, as_found: &Path) -> bool {
        self.0.iter().any(|(folder, glob)| glob.is_match(resolved.strip_prefix(folder).unwrap_or(as_found)))
    }
}
