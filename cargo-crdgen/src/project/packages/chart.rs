//! A Helm chart that is the project's own, as opposed to one that crdgen wrote.

use std::path::Path;

use anyhow::Result;
use crdgen_core::crd::Crd;
use serde_json::Value;
use walkdir::WalkDir;

use crate::finding::Finding;
use crate::package::{PackageKind, helm};
use crate::project::files::{self, Changes, shown};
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

/// A finding for each of `crds` that another file of `chart` will define too, once `changes` are made.
pub(super) fn crds_defined_again(chart: &Path, crds: &[Value], changes: &Changes) -> Result<Vec<Finding>> {
    let names: Vec<&str> = crds.iter().map(|crd| Crd::new(crd).name()).collect();
    let mut findings = Vec::new();
    let mut check = |path: &Path, bytes: &[u8]| {
        let again = helm::defined_again(&names, &String::from_utf8_lossy(bytes));
        findings.extend(again.into_iter().map(|finding| Finding { file: Some(shown(path)), ..finding }));
    };
    let templates = files::packaged_in(PackageKind::Helm, chart);
    for folder in INSTALLED.map(|name| chart.join(name)) {
        let pending = changes.iter().filter(|it| files::identity(&it.path).starts_with(files::identity(&folder)));
        let pending: Vec<_> = pending.collect();
        for change in &pending {
            check(&change.path, change.new.as_deref().unwrap_or_default());
        }
        for entry in WalkDir::new(&folder).follow_links(true).sort_by_file_name().into_iter().flatten() {
            let path = entry.path();
            let is_other_manifest = entry.file_type().is_file()
                && input::is_manifest(path)
                && !templates.iter().any(|template| chart.join(template) == path)
                && !pending.iter().any(|change| files::identity(&change.path) == files::identity(path));
            if is_other_manifest {
                check(path, &files::read_if_present(path)?.unwrap_or_default());
            }
        }
    }
    Ok(findings)
}
