//! `--baseline`: the workspace's CRDs against those of a folder or a git revision.

mod commit;
mod snapshot;

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use crdgen_core::crd::KubeVersion;

use crdgen_engine::diff::{self, Change};
use serde_json::Value;

pub use self::snapshot::Snapshot;

use crate::project::files::Changes;
use crate::project::findings::Findings;
use crate::project::generated::Generated;
use crate::project::git::Revision;
use crate::project::input::{self, is_manifest};
use crate::project::review::Review;
use crate::project::settings::{Exclusions, Settings};
use crate::terminal::Terminal;

/// Where the released CRDs are.
pub enum Baseline {
    Files(Snapshot),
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
            return Snapshot::read_released(Path::new(name), &Exclusions::default()).map(Self::Files);
        }
        let revision =
            revision.with_context(|| format!("the baseline {name} is no path, and cannot be read from git"))?;
        let Some(revision) = revision else {
            bail!(
                "the baseline {name} is neither a path nor a revision that git has\nhelp: {}",
                Revision::remedy(&folder)
            )
        };
        // `:/text` is the latest commit whose message has that text.
        if !name.contains(':') || name.starts_with(":/") {
            return Ok(Self::Commit(revision));
        }
        let files = files_of(&revision)?;
        ensure!(!files.is_empty(), "found no CRD to compare with in {name}");
        Ok(Self::Files(files))
    }

    /// Reports how the workspace's CRDs differ from the released ones, and gives the summary as Markdown. `pending` is
    /// what generating would change.
    pub fn compare(
        self,
        generated: &Generated<'_>,
        pending: &Changes,
        all: &mut Findings,
        terminal: &Terminal,
    ) -> Result<String> {
        let released = match self {
            Self::Files(files) => files,
            Self::Commit(revision) => commit::released(revision, generated, terminal)?,
        };
        let old = released.by_name()?;
        // A released CRD that this run does not generate was written by hand, or is left out of the run, or is gone.
        let is_generated = |name: &str| generated.crd(name).is_some();
        let kept = if old.keys().all(|name| is_generated(name)) {
            Snapshot::default()
        } else {
            kept_files(generated, pending)?
        };
        let kept_crds = kept.crds().map(|(_, crd)| (crd.name(), crd.value));
        let mut new: BTreeMap<&str, &Value> = kept_crds.filter(|(name, _)| old.contains_key(name)).collect();
        new.extend(generated.crds.iter().map(|crd| (crd.name.as_str(), &crd.value)));

        let mut review = Review::default();
        review.add_unreadable(&released.unreadable, all);
        let common = common_settings(generated);
        let settings_of = |name: &str| generated.crd(name).map_or(common, |crd| &crd.package.settings);
        for (name, changes) in changes_by_crd(&old, &new, |name| settings_of(name).options.kube_version) {
            review.add(changes, settings_of(&name), all, |findings| match generated.crd(&name) {
                Some(crd) => crd.place(findings),
                None => [&kept, &released].iter().for_each(|side| side.place(findings)),
            });
        }
        generated.check_against_released(&old, all)?;
        let was_compared = |name: Option<&str>| generated.workspace.is_complete || name.is_some_and(is_generated);
        Ok(review.finish(common, all, was_compared))
    }
}

/// The file that `revision` is, or the YAML and JSON files in the folder that it is.
fn files_of(revision: &Revision) -> Result<Snapshot> {
    if revision.is_file()? {
        return Ok(Snapshot::of_file(revision.read(None)?));
    }
    let listing = revision.list()?;
    if let Some((path, _)) = listing.submodules.first() {
        bail!("cannot look into the submodule {path} of {}\nhelp: give the revision without a path", revision.name);
    }
    let manifests: Vec<String> = listing.files.into_iter().filter(|path| is_manifest(Path::new(path))).collect();
    Ok(Snapshot::of_folder(revision.read_all(&manifests)?))
}

/// The settings for the CRDs that no package generates.
fn common_settings<'a>(generated: &Generated<'a>) -> &'a Settings {
    let workspace = generated.workspace;
    &generated.crds.first().map_or(&workspace.packages[workspace.types[0].package], |crd| crd.package).settings
}

/// The changes to each CRD, on the server that `server_of` gives for it. Names can clash, so all are compared at once.
fn changes_by_crd(
    old: &BTreeMap<&str, &Value>,
    new: &BTreeMap<&str, &Value>,
    server_of: impl Fn(&str) -> KubeVersion,
) -> BTreeMap<String, Vec<Change>> {
    let servers: BTreeSet<KubeVersion> = old.keys().chain(new.keys()).map(|name| server_of(name)).collect();
    let (old, new) = (Vec::from_iter(old.values().copied()), Vec::from_iter(new.values().copied()));
    let mut by_crd: BTreeMap<String, Vec<Change>> = BTreeMap::new();
    for server in servers {
        for change in diff::diff(&old, &new, server).into_iter().filter(|change| server_of(&change.crd) == server) {
            by_crd.entry(change.crd.clone()).or_default().push(change);
        }
    }
    by_crd
}

/// The files in the members' CRD folders that generating would leave as they are.
fn kept_files(generated: &Generated<'_>, pending: &Changes) -> Result<Snapshot> {
    let folders: BTreeSet<PathBuf> = generated.workspace.packages.iter().map(|it| generated.folder_of(it)).collect();
    let mut inputs = Vec::new();
    for folder in folders.iter().filter(|folder| folder.is_dir()) {
        inputs.extend(input::in_folder(folder, &Exclusions::default())?);
    }
    inputs.retain(|input| !pending.touches(&input.path));
    Snapshot::of_inputs(&inputs)
}
