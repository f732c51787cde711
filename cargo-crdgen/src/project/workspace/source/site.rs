//! Where source is written: the file of a definition, and the files of the modules that it declares.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::fragments::Fragment;
use crate::project::workspace::build::BuiltCrate;
use crate::project::workspace::{Configuration, Gate};

/// Where a name is defined, and on which conditions.
#[derive(Clone)]
pub struct Definition {
    pub in_crate: Arc<BuiltCrate>,
    pub gate: Gate,
    pub file: PathBuf,
    pub line: u32,
}

impl Definition {
    /// Whether the test build has it, for all that is known.
    pub fn is_built(&self) -> bool {
        self.gate.may_hold(&self.in_crate.configuration)
    }

    pub fn is_at(&self, other: &Self) -> bool {
        (&self.file, self.line) == (&other.file, other.line)
    }
}

/// Where some items are written.
#[derive(Clone)]
pub struct Site {
    pub file: PathBuf,
    /// Where a `#[path]` starts.
    path_base: PathBuf,
    /// Where the files of modules without one are.
    module_folder: PathBuf,
    /// The macros of another crate that would have made the items, had that crate been built with other features.
    pub other_makers: Vec<Definition>,
}

impl Site {
    /// That of a crate's root, a `mod.rs`, or a file that is named outright.
    pub fn owning_its_folder(file: &Path) -> Self {
        Self::in_folder(file, file.with_file_name(""))
    }

    fn in_folder(file: &Path, folder: PathBuf) -> Self {
        Self { file: file.to_owned(), path_base: folder.clone(), module_folder: folder, other_makers: Vec::new() }
    }

    /// That of the module that `item` declares here in `build`, if it declares one.
    pub fn of_module(&self, item: &Fragment, build: &Configuration) -> Option<Self> {
        let name = item.declares("mod")?.word()?;
        let attribute = item.attributes_named("path").find(|path| path.condition.may_hold(build));
        let given = attribute.and_then(|path| path.strings().next()).map(|path| self.path_base.join(path));
        let folder = self.module_folder.join(name);
        if item.body().is_some() {
            let site = Self::in_folder(&self.file, given.unwrap_or(folder));
            return Some(Self { other_makers: self.other_makers.clone(), ..site });
        }
        let beside = self.module_folder.join(format!("{name}.rs"));
        Some(match given {
            Some(file) => Self::owning_its_folder(&file),
            None if beside.is_file() => Self { module_folder: folder, ..Self::owning_its_folder(&beside) },
            None => Self::owning_its_folder(&folder.join("mod.rs")),
        })
    }

    /// Whether `file` is its own, or may be that of a module under it.
    pub fn may_lead_to(&self, file: &Path) -> bool {
        file == self.file || file.starts_with(&self.module_folder)
    }
}
