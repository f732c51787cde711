//! Finds a workspace's CRDs in a commit, wherever it kept them. A place that cannot be looked into is an error, because
//! every change to a CRD there would pass as new.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use crdgen_core::crd::Crd;
use serde_json::Value;

use crate::document;
use crate::project::crd_files::{CrdFile, CrdFiles};
use crate::project::files::{self, GENERATED_MARK, shown};
use crate::project::generated::{Generated, GeneratedCrd, Header};
use crate::project::git::{self, Revision};
use crate::project::input::is_manifest;
use crate::terminal::Terminal;

/// The CRDs of a release.
#[derive(Default)]
pub struct Released {
    pub files: CrdFiles,
    /// For each of the files that was found by a search, the names of the CRDs that are taken from it.
    taken: BTreeMap<String, BTreeSet<String>>,
}

/// A commit of the repository or of a submodule, and the paths of its YAML and JSON files.
struct Tree {
    revision: Revision,
    manifests: Vec<String>,
}

impl Released {
    pub fn of_files(files: CrdFiles) -> Self {
        Self { files, ..Self::default() }
    }

    /// The CRDs of `generated`'s workspace as `revision` has them.
    pub fn at(revision: Revision, generated: &Generated<'_>, terminal: &Terminal) -> Result<Self> {
        let name = revision.name.clone();
        let built = generated.workspace.packages.iter().filter(|package| package.built_with.is_some());
        let folders: Vec<PathBuf> = built.map(|package| files::identity(&generated.folder_of(package))).collect();
        let trees = Tree::with_submodules(revision, &folders)?;

        let mut at_home = Vec::new();
        for Tree { revision, manifests } in &trees {
            let is_at_home = |path: &&String| folders.iter().any(|it| revision.root.join(path).parent() == Some(it));
            at_home.extend(manifests.iter().filter(is_at_home).map(|path| revision.read(Some(path))));
        }
        let mut released = Self::of_files(CrdFiles::parse(at_home.into_iter().collect::<Result<_>>()?));
        if generated.workspace.is_complete {
            released.add_deleted(&trees, &generated.workspace.root)?;
        }
        for crd in &generated.crds {
            if !released.has(&crd.name) {
                released.add_from_elsewhere(&crd.name, &trees, terminal)?;
            }
        }
        for crd in &generated.crds {
            if !generated.crds.iter().any(|other| other.folder == crd.folder && released.has(&other.name)) {
                ensure_git_could_have(crd, &trees)?;
            }
        }
        if released.files.is_empty() {
            terminal.warn(&format!("{name} has none of these CRDs, so they all count as new"));
        }
        Ok(released)
    }

    /// Each CRD by its name. The file that crdgen wrote it to counts for more than a copy; other copies must agree.
    pub fn by_name(&self) -> Result<BTreeMap<&str, &Value>> {
        let written: BTreeSet<&str> =
            self.crds().filter(|it| is_written_for(it.0, it.1)).map(|it| it.1.name()).collect();
        let mut found: BTreeMap<&str, (&str, &Value)> = BTreeMap::new();
        for (file, crd) in self.crds().filter(|(file, crd)| !written.contains(crd.name()) || is_written_for(file, *crd))
        {
            let (first_file, first) = *found.entry(crd.name()).or_insert((&file.name, crd.value));
            ensure!(
                first["spec"] == crd.value["spec"],
                "{first_file} and {} hold different CRDs that are both named {}\n\
                 help: give the baseline as a file or folder that holds only the one that you mean, such as `REV:PATH`",
                file.name,
                crd.name()
            );
        }
        Ok(found.into_iter().map(|(name, (_, crd))| (name, crd)).collect())
    }

    fn crds(&self) -> impl Iterator<Item = (&CrdFile, Crd<'_>)> {
        let all = self.files.files.iter().flat_map(|file| whole_crds(file).map(move |crd| (file, crd)));
        all.filter(|(file, crd)| self.taken.get(&file.name).is_none_or(|names| names.contains(crd.name())))
    }

    fn has(&self, name: &str) -> bool {
        self.crds().any(|(_, crd)| crd.name() == name)
    }

    /// Takes the CRD `name` from `file`, and nothing else that it holds.
    fn take(&mut self, name: &str, file: CrdFile) {
        let names = self.taken.entry(file.name.clone()).or_default();
        if names.is_empty() {
            self.files.files.push(file);
        }
        names.insert(name.to_owned());
    }

    /// Adds the generated files under `root` that are gone now: a package that was deleted has no folder to look in.
    fn add_deleted(&mut self, trees: &[Tree], root: &Path) -> Result<()> {
        let root = files::identity(root);
        let at_home: BTreeSet<String> = self.crds().map(|(_, crd)| crd.name().to_owned()).collect();
        for Tree { revision, .. } in trees {
            let mut paths = revision.search(GENERATED_MARK)?;
            paths.retain(|path| revision.root.join(path).starts_with(&root) && !revision.root.join(path).exists());
            for file in CrdFiles::parse(revision.read_all(&paths)?).files {
                let written =
                    whole_crds(&file).find(|crd| is_written_for(&file, *crd)).map(|crd| crd.name().to_owned());
                if let Some(name) = written.filter(|name| !at_home.contains(name)) {
                    self.take(&name, file);
                }
            }
        }
        Ok(())
    }

    /// A CRD that was elsewhere is not new: its package has moved, or another tool wrote it.
    fn add_from_elsewhere(&mut self, name: &str, trees: &[Tree], terminal: &Terminal) -> Result<()> {
        let mut unreadable = Vec::new();
        for Tree { revision, .. } in trees {
            let mut contents = revision.read_all(&revision.search(name)?)?;
            contents.retain(|(_, bytes)| seems_to_define(bytes, name));
            let found = CrdFiles::parse(contents);
            unreadable.extend(found.unreadable.into_iter().filter_map(|finding| finding.file));
            for file in found.files {
                if whole_crds(&file).any(|crd| crd.name() == name) {
                    terminal.status("Found", &format!("{name} in {}", file.name));
                    self.take(name, file);
                }
            }
        }
        match unreadable.first() {
            Some(file) if !self.has(name) => bail!(
                "{file} seems to hold {name}, and cannot be read as YAML\n\
                 help: render it, as with `helm template`, and give the result as the baseline"
            ),
            _ => Ok(()),
        }
    }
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

fn whole_crds(file: &CrdFile) -> impl Iterator<Item = Crd<'_>> {
    file.crds().filter(|crd| !document::is_patch(crd)).map(Crd::new)
}

/// Whether `file` is the one that crdgen wrote `crd` to.
fn is_written_for(file: &CrdFile, crd: Crd<'_>) -> bool {
    let file_name = file.name.rsplit(['/', '\\', ':']).next().unwrap_or_default();
    Header::read(&file.source.text).is_some_and(|header| header.crd_in(file_name) == Some(crd.name()))
}

/// Tells a file that may define the CRD `name` from the roles and webhooks that only mention it.
fn seems_to_define(bytes: &[u8], name: &str) -> bool {
    let text = String::from_utf8_lossy(bytes);
    text.contains("CustomResourceDefinition") && text.lines().any(|line| line.contains("name") && line.contains(name))
}
