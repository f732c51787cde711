//! How a type's CRD gets from the user's test binary to `cargo crdgen`: as one line of standard output.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::CrdOptions;
use crate::crd::{Crd, Note, Origin, Version};

/// What the line of an [`Export`] starts with.
pub const EXPORT_PREFIX: &str = "crdgen-export:";

/// Where the derive is.
pub struct Site {
    pub type_name: &'static str,
    pub module: &'static str,
    pub file: &'static str,
    pub line: u32,
    pub column: u32,
}

/// The CRD of one `SafeCrd` type, and where that type is.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Export {
    /// The version of crdgen-core that made it.
    pub version: String,
    /// The type that has the derive, such as `BackupSpec`.
    pub type_name: String,
    /// Its `module_path!()`.
    pub module: String,
    /// Its `file!()`.
    pub file: String,
    /// The line of its name, from 1.
    pub line: u32,
    /// The column of its name, from 1.
    pub column: u32,
    /// A CRD with one version and all its descriptions.
    pub crd: Value,
    /// What `#[crd]` says of its file.
    #[serde(default)]
    pub options: CrdOptions,
    /// Where the schema is looser than the type. Paths start at the root of the schema.
    pub notes: Vec<Note>,
    /// The types behind the parts of the schema. Paths start at the root of the schema.
    pub origins: Vec<Origin>,
}

impl Export {
    /// Its CRD.
    pub fn crd(&self) -> Crd<'_> {
        Crd::new(&self.crd)
    }

    /// The one version of its CRD.
    pub fn version(&self) -> Version<'_> {
        self.crd().versions().next().unwrap_or(Version { value: &Value::Null, index: 0 })
    }

    /// [`EXPORT_PREFIX`] and the export as JSON, with no line break.
    pub fn to_line(&self) -> String {
        format!("{EXPORT_PREFIX}{}", serde_json::json!(self))
    }
}
