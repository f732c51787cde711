//! `--baseline`: the workspace's CRDs against those of a folder or a git revision.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use crate::diff::diff;
use crate::document::name_of;
use crate::finding::Finding;
use anyhow::{Context, Result, bail, ensure};
use serde_json::Value;

use crate::project::crd_files::CrdFiles;
use crate::project::files::{Change, shown};
use crate::project::findings::Findings;
use crate::project::generated::{Generated, MARK, folder_of};
use crate::project::git::Revision;
use crate::project::input::{self, is_manifest};
use crate::project::review::Review;
use crate::project::settings::Exclusions;
use crate::project::workspace::Workspace;
use crate::terminal::Terminal;

/// Where the released CRDs are.
pub enum Baseline {
    Files(CrdFiles),
    /// A whole commit, in which they are still to be found.
    Commit(Revision),
}

impl Baseline {
    /// Looks `name` up as a path, and as a revision of the repository that `manifest` or the current folder is in. It
    /// does not need the build, so a mistake in it is reported at once.
    pub fn find(name: &str, manifest: Option<&Path>) -> Result<Self> {
        let manifest = std::path::absolute(manifest.unwrap_or(Path::new("Cargo.toml")))?;
        let folder = manifest.with_file_name("");
        let revision = Revision::find(&folder, name);
        if name == "-" || Path::new(name).exists() {
            ensure!(
                !matches!(revision, Ok(Some(_))),
                "the baseline {name} is both a path and a git revision\nhelp: write `./{name}` or `{name}^0`"
            );
            return CrdFiles::read_released(Path::new(name), &Exclusions::default()).map(Self::Files);
        }
        let Some(revision) =
            revision.with_context(|| format!("the baseline {name} is no path, and cannot be read from git"))?
        else {
            bail!(
                "the baseline {name} is neither a path nor a revision that git has\nhelp: {}",
                Revision::remedy(&folder)
            )
        };
        if !name.contains(':') || name.starts_with(":/") {
            return Ok(Self::Commit(revision));
        }
        let files = match revision.is_file()? {
            true => CrdFiles::parse(vec![revision.read(None)?]),
            false => read(&revision, revision.paths()?.iter().filter(|path| is_manifest(Path::new(path))))?,
        };
        ensure!(!files.is_empty(), "found no CRD to compare with in {name}");
        Ok(Self::Files(files))
    }

    /// Reports how the workspace's CRDs differ from the released ones, and gives the summary as Markdown.
    /// `pending` is what generating would change.
    pub fn compare(
        self,
        workspace: &Workspace,
        generated: &Generated<'_>,
        out_dir: Option<&Path>,
        pending: &[Change],
        all: &mut Findings,
        terminal: &Terminal,
    ) -> Result<String> {
        let old = match self {
            Self::Files(files) => files,
            Self::Commit(revision) => released(&revision, workspace, generated, out_dir, terminal)?,
        };
        all.add_unconditionally(old.unreadable.clone());
        let mut old_crds = old.by_name()?;

        let mut review = Review::default();
        for crd in &generated.crds {
            let settings = &crd.package.settings;
            let changes =
                diff(old_crds.remove(crd.name.as_str()).as_slice(), &[&crd.value], settings.options.kube_version);
            let file = shown(&folder_of(crd.package, out_dir).join(crd.file_name()));
            let mut written = CrdFiles::parse(vec![(file, crd.yaml.clone().into_bytes())]).files;
            review.add(changes, settings, all, |findings| {
                written.pop().into_iter().for_each(|file| file.place(findings));
                findings.iter_mut().for_each(|finding| *finding = crd.trace(Finding::clone(finding)));
            });
        }

        // The rest were written by hand, or left out of this run, or are gone.
        let Some(settings) = workspace.packages.iter().find(|it| it.built_with.is_some()).map(|it| &it.settings) else {
            return Ok(String::new());
        };
        let settings = generated.crds.first().map_or(settings, |crd| &crd.package.settings);
        let kept = if old_crds.is_empty() { CrdFiles::default() } else { kept_files(workspace, out_dir, pending)? };
        let current: BTreeMap<&str, &Value> = (kept.files.iter().flat_map(|file| file.crds()))
            .filter_map(|crd| name_of(crd).filter(|name| old_crds.contains_key(name)).map(|name| (name, crd)))
            .collect();
        let changes = diff(
            &Vec::from_iter(old_crds.into_values()),
            &Vec::from_iter(current.into_values()),
            settings.options.kube_version,
        );
        review.add(changes, settings, all, |findings| {
            kept.files.iter().chain(&old.files).for_each(|file| file.place(findings))
        });
        Ok(review.finish(settings, all, |name| {
            workspace.is_complete || generated.crds.iter().any(|crd| Some(&*crd.name) == name)
        }))
    }
}

/// The files in the members' CRD folders that generating would leave.
fn kept_files(workspace: &Workspace, out_dir: Option<&Path>, pending: &[Change]) -> Result<CrdFiles> {
    let folders: BTreeSet<PathBuf> = workspace.packages.iter().map(|package| folder_of(package, out_dir)).collect();
    let mut inputs = Vec::new();
    for folder in folders.iter().filter(|folder| folder.is_dir()) {
        inputs.extend(input::in_folder(folder, &Exclusions::default())?);
    }
    inputs.retain(|input| !pending.iter().any(|change| change.path == input.path));
    CrdFiles::read(&inputs)
}

/// The workspace's CRDs as `revision` has them.
fn released(
    revision: &Revision,
    workspace: &Workspace,
    generated: &Generated<'_>,
    out_dir: Option<&Path>,
    terminal: &Terminal,
) -> Result<CrdFiles> {
    let built = workspace.packages.iter().filter(|package| package.built_with.is_some());
    let folders: Vec<PathBuf> = built.filter_map(|package| folder_of(package, out_dir).canonicalize().ok()).collect();
    let is_at_home =
        |path: &String| revision.root.join(path).parent().is_some_and(|parent| folders.iter().any(|it| it == parent));
    let mut paths: BTreeSet<String> =
        revision.paths()?.into_iter().filter(|path| is_manifest(Path::new(path)) && is_at_home(path)).collect();
    // A package that was deleted has no folder to look in, and its CRDs are gone with it.
    if workspace.is_complete {
        let root = workspace.root.canonicalize()?;
        let is_deleted =
            |path: &String| revision.root.join(path).starts_with(&root) && !revision.root.join(path).exists();
        let is_copy =
            |path: &String| paths.iter().any(|known| Path::new(known).file_name() == Path::new(path).file_name());
        let deleted: Vec<String> =
            revision.search(MARK)?.into_iter().filter(|path| is_deleted(path) && !is_copy(path)).collect();
        paths.extend(deleted);
    }
    let mut old = read(revision, paths.iter())?;

    // A CRD that was elsewhere is not new: its package has moved, or another tool wrote it.
    let at_home: BTreeSet<String> = old.by_name()?.into_keys().map(str::to_owned).collect();
    for crd in generated.crds.iter().filter(|crd| !at_home.contains(&crd.name)) {
        for file in read(revision, revision.search(&crd.name)?.iter())?.files {
            let copies: Vec<&Value> = file.crds().filter(|copy| name_of(copy) == Some(&crd.name)).collect();
            if !copies.is_empty() {
                terminal.status("Found", &format!("{} in {}", crd.name, file.name));
            }
            let copies = copies.into_iter().map(|copy| (file.name.clone(), copy.to_string().into_bytes()));
            old.files.extend(CrdFiles::parse(copies.collect()).files);
        }
    }
    old.by_name().with_context(|| format!("give the baseline as `{}:PATH`", revision.name))?;
    if old.is_empty() {
        terminal.warn(&format!("{} has none of these CRDs, so they all count as new", revision.name));
    }
    Ok(old)
}

fn read<'a>(revision: &Revision, paths: impl Iterator<Item = &'a String>) -> Result<CrdFiles> {
    Ok(CrdFiles::parse(paths.map(|path| revision.read(Some(path))).collect::<Result<_>>()?))
}
