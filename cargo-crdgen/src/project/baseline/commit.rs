//! Finds a workspace's CRDs in a commit, wherever it kept them. A place that cannot be looked into is an error, because
//! every change to a CRD there would pass as new.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::snapshot::{Snapshot, is_written_for};
use crate::project::files::{self, GENERATED_MARK, shown};
use crate::project::generated::{Generated, GeneratedCrd};
use crate::project::git::{self, Revision};
use crate::project::input::is_manifest;
use crate::terminal::Terminal;

/// A commit of the repository or of a submodule, and the paths of its YAML and JSON files.
struct Tree {
    revision: Revision,
    manifests: Vec<String>,
}

/// The CRDs of `generated`'s workspace as `revision` has them.
pub fn released(revision: Revision, generated: &Generated<'_>, terminal: &Terminal) -> Result<Snapshot> {
    let name = revision.name.clone();
    let built = generated.workspace.packages.iter().filter(|package| package.built_with.is_some());
    let folders: Vec<PathBuf> = built.map(|package| files::identity(&generated.folder_of(package))).collect();
    let trees = Tree::with_submodules(revision, &folders)?;

    let mut released = in_folders(&folders, &trees)?;
    if generated.workspace.is_complete {
        add_deleted(&mut released, &trees, &generated.workspace.root)?;
    }
    for crd in &generated.crds {
        if !released.has(&crd.name) {
            add_from_elsewhere(&mut released, &crd.name, &trees, terminal)?;
        }
    }
    for crd in &generated.crds {
        if !generated.crds.iter().any(|other| other.folder == crd.folder && released.has(&other.name)) {
            ensure_git_could_have(crd, &trees)?;
        }
    }
    if released.is_empty() {
        terminal.warn(&format!("{name} has none of these CRDs, so they all count as new"));
    }
    Ok(released)
}

/// The files that `trees` have directly in `folders`.
fn in_folders(folders: &[PathBuf], trees: &[Tree]) -> Result<Snapshot> {
    let mut contents = Vec::new();
    for Tree { revision, manifests } in trees {
        let is_in_one = |path: &&String| folders.iter().any(|it| revision.root.join(path).parent() == Some(it));
        contents.extend(revision.read_all(&Vec::from_iter(manifests.iter().filter(is_in_one).cloned()))?);
    }
    Ok(Snapshot::of_folder(contents))
}

/// Adds the generated files under `root` that are gone now: a package that was deleted has no folder to look in.
fn add_deleted(released: &mut Snapshot, trees: &[Tree], root: &Path) -> Result<()> {
    let root = files::identity(root);
    let known: BTreeSet<String> = released.crds().map(|(_, crd)| crd.name().to_owned()).collect();
    for Tree { revision, .. } in trees {
        let mut paths = revision.search(GENERATED_MARK)?;
        paths.retain(|path| revision.root.join(path).starts_with(&root) && !revision.root.join(path).exists());
        let deleted = Snapshot::of_folder(revision.read_all(&paths)?);
        released.take(deleted, |file, crd| is_written_for(file, crd) && !known.contains(crd.name()));
    }
    Ok(())
}

/// A CRD that was elsewhere is not new: its package has moved, or another tool wrote it.
fn add_from_elsewhere(released: &mut Snapshot, name: &str, trees: &[Tree], terminal: &Terminal) -> Result<()> {
    let mut contents = Vec::new();
    for Tree { revision, .. } in trees {
        contents.extend(revision.read_all(&revision.search(name)?)?);
    }
    // Roles and webhooks mention it too.
    contents.retain(|(_, bytes)| String::from_utf8_lossy(bytes).contains("CustomResourceDefinition"));
    let found = Snapshot::of_folder(contents);
    if let Some(file) = found.unreadable.first().and_then(|finding| finding.file.as_ref()) {
        ensure!(
            found.has(name),
            "{file} seems to hold {name}, and cannot be read as YAML\n\
             help: render it, as with `helm template`, and give the result as the baseline"
        );
    }
    for file in released.take(found, |_, crd| crd.name() == name) {
        terminal.status("Found", &format!("{name} in {file}"));
    }
    Ok(())
}

impl Tree {
    /// `revision`, and the commit that it records of each submodule that is checked out. One that would hold any of
    /// `folders` must be.
    fn with_submodules(revision: Revision, folders: &[PathBuf]) -> Result<Vec<Self>> {
        let listing = revision.list()?;
        let mut trees = Vec::new();
        for (path, commit) in &listing.submodules {
            match revision.submodule(path, commit) {
                Some(inner) => trees.extend(Self::with_submodules(inner, folders)?),
                None => ensure!(
                    !folders.iter().any(|folder| folder.starts_with(revision.root.join(path))),
                    "{} keeps its CRDs in the submodule {path}, whose commit {commit} is not here\n\
                     help: run `git submodule update --init`, and `git -C {path} fetch origin {commit}`",
                    revision.name
                ),
            }
        }
        let manifests = listing.files.into_iter().filter(|path| is_manifest(Path::new(path))).collect();
        trees.insert(0, Self { revision, manifests });
        Ok(trees)
    }
}

/// Fails if `crd`, which none of `trees` has, is written to a place that they could not have had.
fn ensure_git_could_have(crd: &GeneratedCrd<'_>, trees: &[Tree]) -> Result<()> {
    let path = files::identity(&crd.path());
    let root = path.ancestors().find(|folder| folder.is_dir()).and_then(|folder| git::work_tree(folder).ok());
    let obstacle = match trees.iter().find(|tree| Some(&tree.revision.root) == root.as_ref()) {
        None => "is not in its repository",
        Some(tree) if tree.revision.ignores(&path)? => "is ignored by git",
        Some(_) => return Ok(()),
    };
    bail!(
        "{} cannot show what {} was, since {} {obstacle}\nhelp: give the baseline as a file or folder of the released CRDs",
        trees[0].revision.name,
        crd.name,
        shown(&crd.path())
    )
}
