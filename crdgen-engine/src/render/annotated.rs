//! Findings for a code host, which can only show them on a real file that is named from the repository's root.

use std::cell::RefCell;
use std::collections::HashMap;

use super::{locations, wording};
use crate::finding::Finding;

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
pub struct Annotator<'a> {
    /// The path of a file from the root of the repository, if it is a file of that repository.
    find: &'a dyn Fn(&str) -> Option<String>,
    /// Where findings go that are on no file of the repository, such as a missing file or one of an old commit.
    manifest: Option<String>,
    /// The path in the repository of each file that has been looked up.
    paths: RefCell<HashMap<String, Option<String>>>,
}

impl<'a> Annotator<'a> {
    pub fn new(find: &'a dyn Fn(&str) -> Option<String>, manifest: Option<String>) -> Self {
        Self { find, manifest, paths: RefCell::default() }
    }

    pub(super) fn annotate(&self, finding: &Finding) -> Annotation {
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
        paths.entry(file.to_owned()).or_insert_with(|| (self.find)(file)).clone()
    }
}
