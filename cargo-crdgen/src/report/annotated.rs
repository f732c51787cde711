//! Findings for a code host, which can only show them on a real file that is named from the repository's root.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use crdgen_engine::finding::Finding;

use super::{locations, wording};
use crate::project::manifests::nearest_manifest;
use crate::project::repository::Repository;

/// A finding as a code host shows it.
pub struct Annotation {
    /// From the repository's root.
    pub file: Option<String>,
    pub line: Option<usize>,
    pub column: Option<usize>,
    /// The message and all that goes with it.
    pub lines: Vec<String>,
}

/// Finds the file to show each finding on.
pub struct Annotator {
    repository: Repository,
    /// Where findings go that are on no file of the repository, such as a missing file or one of an old commit.
    manifest: Option<String>,
    /// The path in the repository of each file that has been looked up.
    paths: RefCell<HashMap<String, Option<String>>>,
}

impl Annotator {
    pub fn new() -> Result<Self> {
        let repository = Repository::current();
        let manifest = nearest_manifest(None)?.and_then(|manifest| repository.path_of(&manifest));
        Ok(Self { repository, manifest, paths: RefCell::default() })
    }

    pub fn annotate(&self, finding: &Finding) -> Annotation {
        let mut lines = wording::plain_lines(finding);
        if let Some((file, at)) = locations(finding).find_map(|at| Some((self.path_of(at.file)?, at))) {
            return Annotation { file: Some(file), line: at.line, column: at.column, lines };
        }
        if let Some(at) = locations(finding).find(|at| at.file != "-") {
            let line = at.line.map(|line| format!(":{line}")).unwrap_or_default();
            lines.insert(1, format!("in {}{line}", at.file));
        }
        Annotation { file: self.manifest.clone(), line: None, column: None, lines }
    }

    fn path_of(&self, file: &str) -> Option<String> {
        let mut paths = self.paths.borrow_mut();
        paths.entry(file.to_owned()).or_insert_with(|| self.repository.path_of(Path::new(file))).clone()
    }
}
