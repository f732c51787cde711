//! The options of `#[crd]` that are about a CRD's file, and that no field of the CRD holds.

use serde::{Deserialize, Serialize};

/// What one type says of how its CRD is written.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct CrdOptions {
    /// The name of its file.
    pub file: Option<String>,
    /// Whether another project owns the CRD, so that it is neither written nor packaged.
    pub external: bool,
    /// Which descriptions it keeps.
    pub descriptions: Descriptions,
}

/// Which descriptions a CRD keeps. Those that keep fewer sort later.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Descriptions {
    /// As many as its size allows.
    #[default]
    Fit,
    /// Only the author's, as far as its size allows.
    Own,
    /// None.
    None,
}
