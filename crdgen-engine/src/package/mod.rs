//! Release artifacts: pure functions from CRDs to named files.
//!
//! The same CRDs give the same bytes, in whatever order they come.
//!
//! ```
//! use crdgen_engine::package::{PackageKind, Release, build};
//!
//! let crd = serde_json::json!({"metadata": {"name": "widgets.example.com"}});
//! let release = Release::new("widget-crds", "1.2.0")?;
//! let files = build(PackageKind::Kustomize, &[crd], &release)?;
//! assert_eq!(files[0].path, "kustomization.yaml");
//! assert!(PackageKind::Kustomize.wrote(&files[0].path, &files[0].contents));
//! # Ok::<(), crdgen_engine::package::Error>(())
//! ```

pub mod archive;
mod docs;
pub mod helm;
mod input;
mod json_schema;
mod kind;
mod manifests;
mod mark;
mod names;
mod terraform;

use serde_json::Value;

use crate::finding::{Finding, Rule};
use mark::Marker;

pub use input::{Release, installable};
pub use kind::PackageKind;
pub use mark::{MARKED_BYTES, has_any_mark};
pub use names::crd_names_in;

/// The rules that making a package can report.
pub static RULES: &[&Rule] = &[&helm::TOO_LARGE, &helm::ALREADY_IN_CHART, &terraform::CHANGED_DEFAULT];

/// One file of a package.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct File {
    /// Relative to the output folder, with `/` between its parts. It never leaves that folder.
    pub path: String,
    /// What the file holds.
    pub contents: Vec<u8>,
}

/// Why a package cannot be made.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The name of no [`PackageKind`].
    #[error(
        "{0:?} is no kind of package; choose one of {kinds}",
        kinds = PackageKind::ALL.map(PackageKind::name).join(", ")
    )]
    UnknownKind(String),
    /// A name that would become part of a path is not a DNS name.
    #[error("the {what} {name:?} cannot name a file: use lower-case letters, digits, `-` and `.`")]
    BadName {
        /// What the name is of.
        what: &'static str,
        /// The name.
        name: String,
    },
    /// The release's version is not a semantic version.
    #[error("the version {0:?} is not a semantic version such as 1.2.0")]
    BadVersion(String),
    /// Two CRDs that differ would be written to one place.
    #[error("two different CRDs would both be packaged as {0}; leave one out")]
    Clash(String),
    /// The header would push a file's mark out of reach.
    #[error("the `header` is too long: with crdgen's own line it must fit in {MARKED_BYTES} bytes")]
    LongHeader,
}

/// The files of one package, sorted by path. `crds` should have passed `lint`.
pub fn build(kind: PackageKind, crds: &[Value], release: &Release) -> Result<Vec<File>, Error> {
    let crds = input::prepare(kind, crds)?;
    let marker = Marker { kind, header: &release.header };
    let mut files = match kind {
        PackageKind::Bundle => vec![manifests::all_in_one("crds.yaml", &crds, marker)],
        PackageKind::Kustomize => manifests::kustomize(&crds, marker),
        PackageKind::Helm => helm::chart(&crds, release, marker),
        PackageKind::Terraform => terraform::module(&crds, marker),
        PackageKind::JsonSchema => json_schema::schemas(&crds)?,
        PackageKind::Docs => docs::reference(&crds, marker),
    };
    if !files.iter().all(|file| kind.wrote(&file.path, &file.contents)) {
        return Err(Error::LongHeader);
    }
    files.sort_by(|one, other| one.path.cmp(&other.path));
    match files.windows(2).find(|pair| pair[0].path == pair[1].path) {
        Some(pair) => Err(Error::Clash(pair[0].path.clone())),
        None => Ok(files),
    }
}

/// The file at `path` of a project's own chart, with `crds` in it: the template of one, or else plain YAML.
pub fn build_chart_file(path: &str, crds: &[Value], release: &Release) -> Result<File, Error> {
    let crds = input::prepare(PackageKind::Helm, crds)?;
    let marker = Marker { kind: PackageKind::Helm, header: &release.header };
    let file = match crds.values().next() {
        Some(crd) if helm::is_template(path) => helm::template_file(path.to_owned(), crd, marker),
        _ => manifests::all_in_one(path, &crds, marker),
    };
    if PackageKind::Helm.wrote(path, &file.contents) { Ok(file) } else { Err(Error::LongHeader) }
}

/// What is wrong with the package of `crds`, which is `files`, though each of the CRDs is sound.
pub fn check(kind: PackageKind, crds: &[Value], files: &[File]) -> Vec<Finding> {
    match kind {
        PackageKind::Helm => helm::check_size(files),
        PackageKind::Terraform => crds.iter().flat_map(terraform::changed_defaults).collect(),
        _ => Vec::new(),
    }
}
