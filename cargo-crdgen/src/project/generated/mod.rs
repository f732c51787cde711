//! From a workspace's types to checked CRDs, and from those to the files that should exist.

mod crd;
pub mod drift;
mod header;
mod left_out;
mod merge;

mod on_disk;
mod plan;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use crdgen_engine::finding::{Finding, Level, Rule};
use crdgen_engine::lint::project::{duplicate_crd, unchecked_crd};
use crdgen_engine::{examine, lint, parallel};
use serde_json::Value;

pub use self::crd::GeneratedCrd;
pub use self::header::Header;
use self::left_out::PartialCrd;
use self::on_disk::OnDisk;
use crate::project::files::Changes;
use crate::project::findings::Findings;
use crate::project::settings::Settings;
use crate::project::workspace::{CrdType, Package, Workspace};

/// The rules about the files in the CRD folders, which only some runs look at.
const ON_FILES: [&Rule; 2] = [&duplicate_crd::RULE, &unchecked_crd::RULE];

/// The CRDs of a workspace.
pub struct Generated<'a> {
    pub workspace: &'a Workspace,
    /// The project's own, sorted by name.
    pub crds: Vec<GeneratedCrd<'a>>,
    /// Those of other projects, which are not checked, written or packaged.
    pub external: Vec<GeneratedCrd<'a>>,
    /// The findings on types that make no CRD.
    conflicts: Vec<Finding>,
    /// The CRDs that are left as they are, because this run lacks some of their versions.
    partial: Vec<PartialCrd<'a>>,
    on_disk: OnDisk,
    /// The flag of that name.
    out_dir: Option<&'a Path>,
}

/// Where the CRDs of `package` go.
fn folder_of(package: &Package, out_dir: Option<&Path>) -> PathBuf {
    out_dir.or(package.settings.out_dir.as_deref()).map_or_else(|| package.folder.join("crds"), Path::to_owned)
}

/// Whether types are held against their schemas. Allowing every fault that the search finds saves its time.
fn is_examined(settings: &Settings) -> bool {
    let faults = [&examine::LOST_VALUE, &examine::REFUSED_VALUE, &examine::UNREADABLE_VALUE];
    !faults.into_iter().all(|rule| settings.allows(&Finding::new(rule, "")))
}

impl<'a> Generated<'a> {
    /// Merges the versions of each kind, and finds each CRD its file. `out_dir` is the flag of that name.
    pub fn of(workspace: &'a Workspace, out_dir: Option<&'a Path>) -> Result<Self> {
        let on_disk = OnDisk::read(workspace.packages.iter().map(|package| folder_of(package, out_dir)))?;
        let (mut crds, mut external, mut conflicts, mut partial) = (Vec::new(), Vec::new(), Vec::new(), Vec::new());
        for (name, types) in by_crd(&workspace.types) {
            let (theirs, own): (Vec<&CrdType>, Vec<&CrdType>) =
                types.into_iter().partition(|found| found.export.options.external);
            if own.is_empty() {
                // Several members may each describe it, and only one version of it. Any of them will do then.
                let merge = |types: &[&'a CrdType]| GeneratedCrd::new(types, workspace, &on_disk, out_dir);
                external.extend(merge(&theirs).or_else(|_| merge(&theirs[..1])));
            } else if let Some(skipped) = PartialCrd::find(name, &own, workspace, &on_disk) {
                partial.push(skipped);
            } else {
                let types = with_other_versions(own, theirs);
                match GeneratedCrd::new(&types, workspace, &on_disk, out_dir) {
                    Ok(crd) => crds.push(crd),
                    Err(findings) => conflicts.extend(findings),
                }
            }
        }
        Ok(Self { workspace, crds, external, conflicts, partial, on_disk, out_dir })
    }

    /// Where the CRDs of `package` go.
    pub fn folder_of(&self, package: &Package) -> PathBuf {
        folder_of(package, self.out_dir)
    }

    /// The project's own CRD of that name.
    pub fn crd(&self, name: &str) -> Option<&GeneratedCrd<'a>> {
        self.crds.iter().find(|crd| crd.name == name)
    }

    /// Checks the types and their CRDs, under each package's settings. Having no CRD to check is an error.
    pub fn check(&self) -> Result<Findings> {
        let mut all = Findings::default();
        // These cannot be allowed: there would be no CRD to write.
        all.add_unconditionally(self.conflicts.clone());
        for package in &self.workspace.packages {
            all.add(package.findings.clone(), &package.settings);
        }
        self.add_disabled_types(&mut all);
        if all.passed() && self.crds.is_empty() {
            self.refuse_partial()?;
            ensure!(self.external.is_empty(), "found no CRD to check: every type has `#[crd(external)]`");
        }
        self.add_for_each(&GeneratedCrd::findings, &mut all)?;
        self.check_as_one_set(&mut all);
        // An allowance of `unreadable-value` may be for what a release stored, which only a baseline shows.
        let ran = |rule: &Rule, settings: &Settings| {
            let is_of_lint = lint::rules().any(|known| known == rule) && !ON_FILES.contains(&rule);
            let is_of_search = examine::RULES.contains(&rule) && *rule != examine::UNREADABLE_VALUE;
            (is_of_lint && settings.options.runs(rule)) || (is_of_search && is_examined(settings))
        };
        self.add_unused_allowances(ran, &mut all);
        Ok(all)
    }

    /// Looks for objects that the `released` CRDs, by name, stored and that today's types cannot read.
    pub fn check_against_released(&self, released: &BTreeMap<&str, &Value>, all: &mut Findings) -> Result<()> {
        let since_release = |crd: &GeneratedCrd<'_>| match released.get(crd.name.as_str()) {
            Some(released) => crd.findings_since(released),
            None => Ok(Vec::new()),
        };
        self.add_for_each(&since_release, all)?;
        self.add_unused_allowances(|rule, settings| *rule == examine::UNREADABLE_VALUE && is_examined(settings), all);
        Ok(())
    }

    /// Runs `check` on the CRDs in parallel, and adds its findings under each one's settings.
    fn add_for_each(
        &self,
        check: &(dyn Fn(&GeneratedCrd<'a>) -> Result<Vec<Finding>> + Sync),
        all: &mut Findings,
    ) -> Result<()> {
        let found = parallel::try_map(&self.crds, check)?;
        for (crd, findings) in self.crds.iter().zip(found) {
            all.add(findings, &crd.package.settings);
        }
        Ok(())
    }

    /// `ran` says whether a rule could have reported under some settings.
    fn add_unused_allowances(&self, ran: impl Fn(&Rule, &Settings) -> bool, all: &mut Findings) {
        let is_complete = self.workspace.is_complete && self.partial.is_empty() && self.conflicts.is_empty();
        let was_checked = |name: Option<&str>| is_complete || name.and_then(|name| self.crd(name)).is_some();
        for settings in self.crds.iter().map(|crd| &crd.package.settings) {
            all.add_unused_allowances(settings, |rule| ran(rule, settings), was_checked);
        }
    }

    /// The checked CRDs with their packages, for a release. One that lacks a version is an error.
    pub fn for_release(workspace: &'a Workspace) -> Result<(Vec<(&'a Package, Value)>, Findings)> {
        let generated = Self::of(workspace, None)?;
        generated.refuse_partial()?;
        let mut findings = generated.check()?;
        generated.add_unchecked_files(&Changes::default(), Level::Warning, &mut findings);
        Ok((generated.crds.into_iter().map(|crd| (crd.package, crd.value)).collect(), findings))
    }

    /// A workspace's CRDs are installed together, so their names must not clash.
    fn check_as_one_set(&self, all: &mut Findings) {
        let Some(first) = self.crds.first() else { return };
        let values: Vec<&Value> = self.crds.iter().map(|crd| &crd.value).collect();
        for finding in lint::lint_set(&values, &first.package.settings.options.for_generated()) {
            let crd = finding.crd.as_deref().and_then(|name| self.crd(name)).unwrap_or(first);
            let mut findings = [finding];
            crd.place(&mut findings);
            all.add(findings, &crd.package.settings);
        }
    }
}

/// The types of each CRD, by its name. Types that share a kind but not a plural, or the reverse, stay together, so that
/// merging reports them.
fn by_crd(types: &[CrdType]) -> BTreeMap<&str, Vec<&CrdType>> {
    let mut names: BTreeMap<(&str, &str), &str> = BTreeMap::new();
    let mut crds: BTreeMap<&str, Vec<&CrdType>> = BTreeMap::new();
    for found in types {
        let crd = found.export.crd();
        let name = names.entry((crd.group(), crd.kind())).or_insert(crd.name());
        crds.entry(name).or_default().push(found);
    }
    crds
}

/// `own`, and each of `external` whose version it lacks, which merging then reports. An external type of a version that
/// the project has is only another member's view of it.
fn with_other_versions<'a>(own: Vec<&'a CrdType>, mut external: Vec<&'a CrdType>) -> Vec<&'a CrdType> {
    external.retain(|view| own.iter().all(|found| found.export.version().name() != view.export.version().name()));
    [own, external].concat()
}
