//! Whether a value fits the keywords of a schema, as kube-apiserver decides it.
//!
//! The derive asks this of each default, so it is compiled into operators. `server` builds on it, and exports the parts
//! that are public.

mod compiled;
mod correlate;
mod excerpt;
mod formats;
pub(crate) mod list_types;
pub(crate) mod names;
pub(crate) mod numbers;
pub(crate) mod parsers;
pub mod regex;
pub(crate) mod url;
mod validate;
mod verdict;
mod versions;

use serde_json::Value;

use crate::crd::{FieldPath, KubeVersion, Schema, SchemaPath, Slot, Trail};
pub(crate) use compiled::CompiledSchema;
pub(crate) use correlate::{OldItems, is_unchanged};
pub use excerpt::{excerpt, kind_of};
pub(crate) use formats::is_timestamp;
pub use names::NameSyntax;
#[doc(hidden)]
pub use parsers::texts_of_parser;
pub use url::Url;
pub(crate) use validate::{Subject, Validation, validate};
pub use verdict::{Cause, Response, Verdict, Violation};
pub(crate) use verdict::{MAX_VIOLATIONS, Violations};
pub use versions::Feature;

/// Where a walk over a resource is.
pub(crate) type FieldTrail<'a> = Trail<'a, FieldPath>;

/// Whether every server that crdgen knows takes `value` as the `default` of `schema`, and then in a resource. This goes by
/// the keywords and the keys of lists, and not by CEL rules.
pub(crate) fn admits_default(schema: Schema<'_>, value: &Value) -> bool {
    let schema = CompiledSchema::new(Slot::value(schema), SchemaPath::root());
    let mut duplicates = Violations::default();
    list_types::check(&schema, value, &FieldTrail::root(), &mut duplicates);
    // Each check that differs between versions came with one of them and has stayed.
    let passes = |subject| {
        [KubeVersion::OLDEST, KubeVersion::NEWEST]
            .into_iter()
            .all(|version| validate(&schema, value, subject, version).is_empty())
    };
    duplicates.is_empty() && passes(Subject::Default) && passes(Subject::Resource)
}
