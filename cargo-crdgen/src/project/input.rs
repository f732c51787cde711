//! Finds and reads the files that a command is given.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use crdgen_engine::document::limits;
use walkdir::{DirEntry, WalkDir};

use crate::project::settings::Exclusions;

/// A file, or standard input.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Input {
    /// As it was given or found. `-` is standard input.
    pub path: PathBuf,
}

impl Input {
    pub fn is_stdin(&self) -> bool {
        self.path == Path::new("-")
    }

    /// The name that findings give it.
    pub fn name(&self) -> String {
        self.path.display().to_string()
    }

    /// Its bytes. Reading stops just past the size limit, which the parser then reports.
    pub fn read(&self) -> Result<Vec<u8>> {
        self.read_up_to(limits::FILE_BYTES)
    }

    /// As [`Input::read`], with another limit.
    pub fn read_up_to(&self, limit: usize) -> Result<Vec<u8>> {
        let read = || -> io::Result<Vec<u8>> {
            let reader: Box<dyn Read> =
                if self.is_stdin() { Box::new(io::stdin()) } else { Box::new(File::open(&self.path)?) };
            let size = std::fs::metadata(&self.path).map_or(0, |file| file.len());
            let mut bytes = Vec::with_capacity(limit.min(size as usize));
            reader.take(limit as u64 + 1).read_to_end(&mut bytes)?;
            Ok(bytes)
        };
        read().with_context(|| format!("cannot read {}", self.name()))
    }
}

/// The files that `paths` name, each once. A folder gives the YAML and JSON files under it, sorted.
pub fn find(paths: &[PathBuf], excluded: &Exclusions) -> Result<Vec<Input>> {
    find_named_like(is_manifest, paths, excluded)
}

/// As [`find`], but a folder gives its Markdown files too.
pub fn find_with_markdown(paths: &[PathBuf], excluded: &Exclusions) -> Result<Vec<Input>> {
    find_named_like(|path| is_manifest(path) || is_markdown(path), paths, excluded)
}

fn find_named_like(is_read: fn(&Path) -> bool, paths: &[PathBuf], excluded: &Exclusions) -> Result<Vec<Input>> {
    let mut inputs = Vec::new();
    for path in paths {
        let input = Input { path: path.clone() };
        if !input.is_stdin() && fs::metadata(path).with_context(|| format!("cannot read {}", input.name()))?.is_dir() {
            inputs.extend(walk(is_read, path, excluded)?);
        } else {
            inputs.push(input);
        }
    }
    let mut seen = HashSet::new();
    inputs.retain(|input| seen.insert(input.clone()));
    let names: Vec<String> = paths.iter().map(|path| path.display().to_string()).collect();
    ensure!(!inputs.is_empty(), "found no .yaml, .yml or .json file in {}", names.join(", "));
    Ok(inputs)
}

/// The YAML and JSON files under `folder`, sorted, leaving out hidden ones, build folders and what is excluded.
pub fn in_folder(folder: &Path, excluded: &Exclusions) -> Result<Vec<Input>> {
    walk(is_manifest, folder, excluded)
}

fn walk(is_read: fn(&Path) -> bool, folder: &Path, excluded: &Exclusions) -> Result<Vec<Input>> {
    let resolved = folder.canonicalize().with_context(|| format!("cannot read {}", folder.display()))?;
    let is_wanted = |entry: &DirEntry| {
        let is_build_folder = entry.file_type().is_dir()
            && (entry.file_name() == "node_modules" || entry.path().join("CACHEDIR.TAG").exists());
        let inside = entry.path().strip_prefix(folder).unwrap_or(entry.path());
        let is_excluded = || excluded.matches(&resolved.join(inside), entry.path());
        entry.depth() == 0 || !(entry.is_hidden() || is_build_folder || is_excluded())
    };
    let mut inputs = Vec::new();
    for entry in WalkDir::new(folder).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted) {
        match entry {
            Ok(entry) if entry.file_type().is_file() && is_read(entry.path()) => {
                inputs.push(Input { path: entry.into_path() });
            }
            Ok(_) => {}
            // A link that loops, or that dangles under a name we would not read, hides nothing.
            Err(error) if error.loop_ancestor().is_some() => {}
            Err(error) if error.path().is_some_and(|path| !path.exists() && !is_read(path)) => {}
            Err(error) => return Err(error).with_context(|| format!("cannot read {}", folder.display())),
        }
    }
    Ok(inputs)
}

/// Whether `path` is named like a YAML or JSON file.
pub fn is_manifest(path: &Path) -> bool {
    has_ending(path, &["yaml", "yml", "json"])
}

/// Whether `path` is named like a Markdown file.
pub fn is_markdown(path: &Path) -> bool {
    has_ending(path, &["md", "markdown", "mdx"])
}

fn has_ending(path: &Path, endings: &[&str]) -> bool {
    path.extension().is_some_and(|ending| endings.iter().any(|known| ending.eq_ignore_ascii_case(known)))
}
