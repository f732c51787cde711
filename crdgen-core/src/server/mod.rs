//! How kube-apiserver treats values, with no opinion on what to report: rules and `diff` build on this.
//!
//! ```
//! use crdgen_core::crd::KubeVersion;
//! use serde_json::json;
//!
//! let schema = json!({"type": "object", "properties": {"port": {"type": "integer", "default": 80}}});
//! let stored = crdgen_core::server::admit(&schema, &json!({"surplus": 1}), KubeVersion::default());
//! assert_eq!(stored, Ok(json!({"port": 80})));
//! ```

mod api_types;
pub mod cel;
pub mod decode;
mod defaulting;
mod formats;
mod list_types;
mod names;
mod numbers;
pub mod object_meta;
mod prune;
pub mod regex;
pub mod structure;
pub mod suggest;
#[cfg(test)]
mod tests;
mod url;
mod validate;
mod versions;

use serde_json::Value;

pub use defaulting::apply_defaults;
pub(crate) use formats::is_timestamp;
pub use formats::{FORMATS, Format};
pub use list_types::duplicate_items;
pub use names::NameSyntax;
pub use prune::prune;
pub use url::Url;
pub use validate::{validate, validate_default};
pub use versions::Feature;

use crate::crd::{KubeVersion, Located, SchemaPath};

/// One reason for which the server refuses a value.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    /// The part of the value that is at fault.
    pub path: SchemaPath,
    /// What is wrong with it, worded to follow its name: "must be at most 5".
    pub message: String,
}

impl Violation {
    fn new(path: &SchemaPath, message: impl Into<String>) -> Self {
        Self { path: path.clone(), message: message.into() }
    }
}

/// What the server stores when a custom resource holds `value` at `schema`: pruned, defaulted, then validated. CEL rules
/// are not run. For a whole resource, leave out `apiVersion`, `kind` and `metadata`.
///
/// # Errors
///
/// Every reason for which the server refuses the value.
pub fn admit(schema: &Value, value: &Value, version: KubeVersion) -> Result<Value, Vec<Violation>> {
    let mut stored = value.clone();
    prune(schema, &mut stored);
    apply_defaults(schema, &mut stored);
    let mut violations = object_meta::embedded_violations(schema, &Located::root(&stored));
    object_meta::coerce(schema, &mut stored);
    violations.extend(validate(schema, &stored, version));
    violations.extend(duplicate_items(schema, &Located::root(&stored)));
    if violations.is_empty() { Ok(stored) } else { Err(violations) }
}
