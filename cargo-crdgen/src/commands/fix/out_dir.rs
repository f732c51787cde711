//! `fix --out-dir`: a file for each object, and the inputs as they were.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use crdgen_engine::finding::Finding;
use crdgen_engine::fix::{self, ObjectFile};
use crdgen_engine::render::counted;

use super::work::in_file;
use crate::project::files::{self, Changes, Purpose, identity, shown};
use crate::project::input::Input;
use crate::terminal::Terminal;

/// Keeps the output `folder` and the `inputs`, which were found under the paths `given`, out of each other's way.
pub fn keep_apart(
    folder: &Path,
    given: &[PathBuf],
    inputs: &mut Vec<Input>,
    changes: &mut Changes,
    terminal: &Terminal,
) -> Result<()> {
    let (name, folder) = (shown(folder), identity(folder));
    ensure!(
        !given.iter().any(|path| identity(path) == folder),
        "{name} is both an input and the output folder, so it would hold its objects twice\n\
         help: use `--in-place`, or choose another folder with `--out-dir`"
    );
    let is_inside = |path: &Path| path != Path::new("-") && files::lies_in(path, &folder);
    let asked_for: Vec<&PathBuf> = given.iter().filter(|path| is_inside(path)).collect();
    if let Some(path) = asked_for.first() {
        terminal
            .status("Note", &format!("the input {} is in the output folder, and stays there as it is", shown(path)));
    }
    if given.iter().any(|path| files::lies_in(&folder, path)) {
        // The next run would otherwise read what this one writes.
        let found = inputs.len();
        inputs.retain(|input| !is_inside(&input.path) || asked_for.iter().any(|path| input.path.starts_with(path)));
        let files = counted(found - inputs.len(), "file");
        terminal.warn(&format!("the output folder {name} is a part of the input; left out {files} in it"));
    }
    inputs.iter().filter(|input| !input.is_stdin()).for_each(|input| changes.protect(&input.path));
    Ok(())
}

/// Adds to `changes` a file in `folder` for each of `objects`. Returns their findings, in those files.
pub fn plan<'a>(
    folder: &Path,
    objects: impl Iterator<Item = &'a (ObjectFile, Vec<Finding>)>,
    changes: &mut Changes,
) -> Result<Vec<Finding>> {
    let mut objects: Vec<&(ObjectFile, Vec<Finding>)> = objects.collect();
    objects.sort_by_key(|(file, _)| file);
    objects.dedup_by(|(one, _), (other, _)| one == other);
    let names = fix::file_names(&Vec::from_iter(objects.iter().map(|(file, _)| file)));
    let mut remaining = Vec::new();
    for ((file, findings), name) in objects.into_iter().zip(names) {
        let path = files::child(folder, &name)?;
        remaining.extend(in_file(findings.clone(), &path));
        changes.write(path, file.yaml.clone().into_bytes(), Purpose::Object(file.id.as_ref()))?;
    }
    Ok(remaining)
}
