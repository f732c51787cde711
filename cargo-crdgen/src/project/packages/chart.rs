//! A Helm chart that is the project's own, as opposed to one that crdgen wrote.
//!
//! Each CRD stays where the chart has it: in a file of `crds/`, or in a template. Moving one changes what Helm does on
//! an upgrade and an uninstall, so that is left to the maintainer.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use crdgen_core::crd::Crd;
use crdgen_engine::document::Source;
use crdgen_engine::finding::Finding;
use crdgen_engine::package::{self, File, PackageKind, Release, crd_names_in, helm};
use serde_json::Value;
use walkdir::WalkDir;

use crate::project::files::{self, Changes, Purpose, shown};
use crate::project::input;

/// The folders of a chart from which Helm installs objects.
const INSTALLED: [&str; 2] = ["crds", "templates"];

/// Whether `folder` is a chart that crdgen did not write.
pub fn is_projects_chart(folder: &Path) -> Result<bool> {
    has_own(folder, helm::CHART_FILE)
}

/// Whether `chart` has a file `name` that crdgen did not write.
pub(super) fn has_own(chart: &Path, name: &str) -> Result<bool> {
    Ok(files::read_if_present(&chart.join(name))?.is_some_and(|bytes| !PackageKind::Helm.wrote(name, &bytes)))
}

/// A file from which Helm installs objects.
struct ChartFile {
    /// From the chart's folder, with `/` between its parts.
    name: String,
    /// The CRDs of the package that it defines.
    crds: Vec<String>,
    keeper: Keeper,
}

/// Who keeps a file of the chart up to date.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Keeper {
    /// This package, which wrote it or can take it over.
    Package,
    /// The generating of CRDs, as when `out-dir` is the chart's `crds/`.
    Generator,
    /// The user.
    User,
}

/// Adds to `changes` what makes the project's `chart` install `crds`. Returns what would be wrong with the chart then.
pub(super) fn plan(chart: &Path, crds: &[Value], release: &Release, changes: &mut Changes) -> Result<Vec<Finding>> {
    let names: Vec<String> = crds.iter().map(|crd| Crd::new(crd).name().to_owned()).collect();
    let existing = read(chart, crds, &names, changes)?;
    let homes = homes(&names, &existing);

    let mut findings = Vec::new();
    for file in &existing {
        let copies = file.crds.iter().filter(|crd| homes[*crd] != file.name);
        let in_file = |finding: Finding| Finding { file: Some(shown(&chart.join(&file.name))), ..finding };
        findings.extend(copies.map(|crd| in_file(helm::defined_twice(crd, &homes[crd]))));
    }

    let mut files: Vec<File> = Vec::new();
    for home in BTreeSet::from_iter(homes.values()) {
        if existing.iter().any(|file| file.name == *home && file.keeper == Keeper::Generator) {
            continue;
        }
        let held: Vec<Value> = crds.iter().filter(|crd| homes[Crd::new(crd).name()] == *home).cloned().collect();
        files.push(package::build_chart_file(home, &held, release)?);
    }
    let in_chart = |finding: Finding| Finding { file: Some(shown(chart)), ..finding };
    findings.extend(package::check(PackageKind::Helm, &[], &files).into_iter().map(in_chart));

    for file in existing.iter().filter(|file| file.keeper == Keeper::Package && file.crds.is_empty()) {
        changes.remove(chart.join(&file.name), Purpose::Package(PackageKind::Helm, &file.name))?;
    }
    for File { path, contents } in files {
        let purpose = match helm::is_template(&path) {
            true => Purpose::Package(PackageKind::Helm, &path),
            false => Purpose::ChartCrds(&path, &names),
        };
        changes.write(files::descendant(chart, &path)?, contents, purpose)?;
    }
    Ok(findings)
}

/// The file of the chart that is to hold each of the CRDs `names`.
fn homes(names: &[String], existing: &[ChartFile]) -> BTreeMap<String, String> {
    let mut kept: Vec<&ChartFile> =
        existing.iter().filter(|it| it.keeper != Keeper::User && !it.crds.is_empty()).collect();
    // Helm may delete a CRD whose template goes, so a template wins over a copy in `crds/`.
    kept.sort_by_key(|file| !helm::is_template(&file.name));
    let folder = if kept.first().is_some_and(|file| !helm::is_template(&file.name)) { "crds" } else { "templates" };
    let home = |name: &String| match kept.iter().find(|file| file.crds.contains(name)) {
        Some(file) => file.name.clone(),
        None => format!("{folder}/{name}.yaml"),
    };
    names.iter().map(|name| (name.clone(), home(name))).collect()
}

/// The files of `chart` as they will be once `changes` are made. `names` are those of the package's `crds`.
fn read(chart: &Path, crds: &[Value], names: &[String], changes: &Changes) -> Result<Vec<ChartFile>> {
    let mut found = Vec::new();
    for (name, path) in installed_files(chart, changes) {
        let bytes = match changes.iter().find(|change| files::lies_in(&change.path, &path)) {
            Some(change) => change.new.clone(),
            None => files::read_if_present(&path)?,
        };
        let Some(bytes) = bytes else { continue };
        let can_hold_mark = !helm::is_template(&name) && !name.ends_with(".json");
        let keeper = if changes.touches(&path) || is_generated_and_current(&bytes, crds) {
            Keeper::Generator
        } else if PackageKind::Helm.wrote(&name, &bytes) || (can_hold_mark && files::holds_only_crds(&bytes, names)) {
            Keeper::Package
        } else {
            Keeper::User
        };
        let crds = crd_names_in(&bytes).into_iter().filter(|crd| names.contains(crd)).collect();
        found.push(ChartFile { name, crds, keeper });
    }
    Ok(found)
}

/// The file of a CRD that this run leaves out is current. A copy of a generated file may not be, and is then taken over.
fn is_generated_and_current(bytes: &[u8], crds: &[Value]) -> bool {
    files::is_generated(bytes) && Source::read(bytes).is_ok_and(|it| it.crds().all(|crd| crds.contains(crd.value)))
}

/// The path of each file that Helm reads objects from, or that `changes` are about to put there, by its name.
fn installed_files(chart: &Path, changes: &Changes) -> BTreeMap<String, PathBuf> {
    let chart = files::identity(chart);
    let mut paths = Vec::new();
    for folder in INSTALLED.map(|name| chart.join(name)) {
        let entries = WalkDir::new(&folder).follow_links(true).into_iter().flatten();
        paths.extend(entries.filter(|entry| entry.file_type().is_file()).map(|entry| entry.into_path()));
        let pending = changes.iter().map(|change| files::identity(&change.path));
        let real_folder = files::identity(&folder);
        paths.extend(pending.filter_map(|path| Some(folder.join(path.strip_prefix(&real_folder).ok()?))));
    }
    let named = |path: PathBuf| Some((files::name_under(&chart, &path)?, path));
    paths.into_iter().filter(|path| input::is_manifest(path)).filter_map(named).collect()
}
