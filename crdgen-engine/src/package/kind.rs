//! The kinds of package.

use std::fmt;
use std::str::FromStr;

use super::Error;
use crate::finding::Profile;

/// A kind of artifact.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PackageKind {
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

impl PackageKind {
    /// Every kind.
    pub const ALL: [Self; 6] =
        [Self::Bundle, Self::Kustomize, Self::Helm, Self::Terraform, Self::JsonSchema, Self::Docs];

    /// The name that users write after `--as`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Bundle => "bundle",
            Self::Kustomize => "kustomize",
            Self::Helm => "helm",
            Self::Terraform => "terraform",
            Self::JsonSchema => "json-schema",
            Self::Docs => "docs",
        }
    }

    /// The program that installs it, if that has faults of its own.
    pub fn client(self) -> Option<Profile> {
        match self {
            Self::Bundle | Self::Kustomize => Some(Profile::Kubectl),
            Self::Terraform => Some(Profile::Terraform),
            Self::Helm | Self::JsonSchema | Self::Docs => None,
        }
    }
}

impl fmt::Display for PackageKind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

impl FromStr for PackageKind {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::ALL.into_iter().find(|kind| kind.name() == name).ok_or_else(|| Error::UnknownKind(name.to_owned()))
    }
}
