//! Release artifacts: pure functions from CRDs to named files.
//!
//! The same CRDs give the same bytes, in whatever order they come. Every file carries a mark that names its
//! kind and its own path, so that a writer can tell its stale files from the user's, copies included.
//!
//! ```
//! use cargo_crdgen::package::{Kind, Release, build};
//!
//! let crd = serde_json::json!({"metadata": {"name": "widgets.example.com"}});
//! let release = Release::new("widget-crds", "1.2.0")?;
//! let files = build(Kind::Kustomize, &[crd], &release)?;
//! assert_eq!(files[0].path, "kustomization.yaml");
//! assert!(Kind::Kustomize.wrote(&files[0].path, &files[0].contents));
//! # Ok::<(), cargo_crdgen::package::Error>(())
//! ```

pub mod archive;
mod docs;
mod helm;
mod input;
mod json_schema;
mod manifests;
mod terraform;

use serde_json::Value;

pub use helm::secret_bytes as helm_secret_bytes;
pub use input::{Release, installable};

use crate::finding::{Finding, Rule};

/// The rules that [`check`] can report.
pub static RULES: &[&Rule] = &[&helm::TOO_LARGE];

/// How far into a file its mark may be. It is written first, but a licence may since have been put above it.
pub const MARKED_BYTES: usize = 4096;

/// A kind of artifact.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// One file for `kubectl apply`.
    Bundle,
    /// A kustomize base.
    Kustomize,
    /// A chart that holds only CRDs.
    Helm,
    /// A Terraform or OpenTofu module.
    Terraform,
    /// A JSON Schema for each served version.
    JsonSchema,
    /// A Markdown API reference.
    Docs,
}

impl Kind {
    /// Every kind.
    pub const ALL: [Kind; 6] =
        [Kind::Bundle, Kind::Kustomize, Kind::Helm, Kind::Terraform, Kind::JsonSchema, Kind::Docs];

    /// The name that users write after `--as`.
    pub fn name(self) -> &'static str {
        match self {
            Kind::Bundle => "bundle",
            Kind::Kustomize => "kustomize",
            Kind::Helm => "helm",
            Kind::Terraform => "terraform",
            Kind::JsonSchema => "json-schema",
            Kind::Docs => "docs",
        }
    }

    /// Whether `contents`, found at `path` in an output folder, is a file of this kind of package.
    pub fn wrote(self, path: &str, contents: &[u8]) -> bool {
        let mark = self.mark(path);
        contents[..contents.len().min(MARKED_BYTES)].windows(mark.len()).any(|window| window == mark.as_bytes())
    }

    fn mark(self, path: &str) -> String {
        format!("Written by `cargo crdgen package` as {path} of a {} package. Do not edit.", self.name())
    }

    /// A file in a language whose comments start with `#`.
    fn commented(self, path: impl Into<String>, body: &str) -> File {
        let path = path.into();
        File { contents: format!("# {}\n{body}", self.mark(&path)).into_bytes(), path }
    }
}

impl std::str::FromStr for Kind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Kind, Error> {
        Kind::ALL.into_iter().find(|kind| kind.name() == name).ok_or_else(|| Error::UnknownKind(name.to_owned()))
    }
}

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
    /// The name of no [`Kind`].
    #[error("{0:?} is no kind of package; choose one of {kinds}", kinds = Kind::ALL.map(Kind::name).join(", "))]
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
}

/// The files of one package, sorted by path. `crds` should have passed `lint`.
pub fn build(kind: Kind, crds: &[Value], release: &Release) -> Result<Vec<File>, Error> {
    let crds = input::prepare(crds)?;
    let mut files = match kind {
        Kind::Bundle => manifests::bundle(&crds),
        Kind::Kustomize => manifests::kustomize(&crds),
        Kind::Helm => helm::chart(&crds, release),
        Kind::Terraform => terraform::module(&crds),
        Kind::JsonSchema => json_schema::schemas(&crds)?,
        Kind::Docs => docs::reference(&crds),
    };
    files.sort_by(|a, b| a.path.cmp(&b.path));
    match files.windows(2).find(|pair| pair[0].path == pair[1].path) {
        Some(pair) => Err(Error::Clash(pair[0].path.clone())),
        None => Ok(files),
    }
}

/// What would stop the `files` of a package from installing, though each of its CRDs is sound.
pub fn check(kind: Kind, files: &[File]) -> Vec<Finding> {
    if kind == Kind::Helm { helm::check(files) } else { Vec::new() }
}
