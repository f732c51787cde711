//! The source files of the crates that this build uses, wherever they came from: a registry, git or a vendor folder.
//!
//! A derive runs inside the compiler, whose arguments name the library of each dependency. Beside each library the
//! compiler has left a list of the files that it was made of, for Cargo to watch.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

/// Crates that have no alias, and whose parsers the core knows by asking. Reading them would only slow the build.
const WELL_KNOWN: [&str; 18] = [
    "alloc",
    "bytesize",
    "chrono",
    "core",
    "crdgen_core",
    "humantime_serde",
    "ipnet",
    "jiff",
    "k8s_openapi",
    "kube",
    "schemars",
    "semver",
    "serde",
    "serde_json",
    "serde_with",
    "std",
    "url",
    "uuid",
];

pub fn is_well_known(name: &str) -> bool {
    WELL_KNOWN.contains(&name)
}

#[derive(Default)]
pub struct Dependencies {
    /// The list of files of each crate that is known so far, by its name in the code.
    lists: HashMap<String, PathBuf>,
    /// Where the libraries of indirect dependencies are.
    folders: Vec<PathBuf>,
}

impl Dependencies {
    /// Those that the compiler's `arguments` name. An editor runs the derive without any.
    pub fn named_in(arguments: impl IntoIterator<Item = String>) -> Self {
        let mut dependencies = Self::default();
        let mut option = String::new();
        for argument in arguments {
            match (option.as_str(), argument.split_once('=')) {
                ("--extern", Some((name, library))) => {
                    dependencies.lists.extend(list_beside(Path::new(library)).map(|list| (name.to_owned(), list)));
                }
                ("-L", Some(("dependency", folder))) => dependencies.folders.push(folder.into()),
                _ => {}
            }
            option = argument;
        }
        dependencies
    }

    /// The Rust files of the crate that `user` knows as `name`, its root first.
    pub fn files(&mut self, name: &str, user: &str) -> Vec<PathBuf> {
        if is_well_known(name) {
            return Vec::new();
        }
        let Some(list) = self.lists.get(name).cloned().or_else(|| self.indirect(name, user)) else { return Vec::new() };
        let text = fs::read_to_string(&list).unwrap_or_default();
        self.lists.insert(name.to_owned(), list);
        // The list is a Makefile, which ends with an empty rule for each file.
        let paths = text.lines().filter_map(|line| line.strip_suffix(':')).filter(|path| path.ends_with(".rs"));
        paths.filter_map(|path| Path::new(&path.replace("\\ ", " ")).canonicalize().ok()).collect()
    }

    /// The folder also holds other versions, and those of earlier builds. The metadata of `user` has the suffix of
    /// the one that it was built with.
    fn indirect(&self, name: &str, user: &str) -> Option<PathBuf> {
        let user = self.lists.get(user)?;
        let metadata = fs::read(user.with_file_name(format!("lib{}.rmeta", user.file_stem()?.to_str()?))).ok()?;
        let metadata = String::from_utf8_lossy(&metadata);
        let is_used = |list: &PathBuf| {
            let suffix = list.file_name().and_then(|file| file.to_str()?.strip_prefix(name)?.strip_suffix(".d"));
            suffix.is_some_and(|suffix| suffix.starts_with('-') && metadata.contains(suffix))
        };
        let entries = self.folders.iter().flat_map(fs::read_dir).flatten().flatten();
        entries.map(|entry| entry.path()).find(is_used)
    }
}

/// `name-1a2b.d` for `libname-1a2b.rlib`. A procedural macro is no such library, and declares no type.
fn list_beside(library: &Path) -> Option<PathBuf> {
    let file = library.file_name()?.to_str()?.strip_prefix("lib")?;
    let stem = file.strip_suffix(".rlib").or(file.strip_suffix(".rmeta"))?;
    Some(library.with_file_name(format!("{stem}.d")))
}
