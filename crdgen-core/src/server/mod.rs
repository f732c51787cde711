//! What kube-apiserver does with a CRD and with a custom resource, with no opinion on what to report.
//!
//! [`Admission`] judges whole resources, and [`Validator`] a value against one schema. The modules have the checks that
//! the server makes of a CRD itself. For the tests of an operator, see [`testing`](crate::testing).

mod admission;
mod api_types;
pub mod cel;
mod compiled;
mod correlate;
pub mod decode;
mod defaulting;
pub mod defaults;
mod formats;
mod list_types;
mod names;
mod numbers;
pub mod object_meta;
mod prune;
pub mod regex;
mod scale;
pub mod structure;
pub mod suggest;
mod superseded;
#[cfg(test)]
mod tests;
mod url;
mod validate;
mod validator;
mod verdict;
mod versions;

pub use admission::Admission;
pub use names::NameSyntax;
#[doc(hidden)]
pub use superseded::{FORMATS, Format, admit, apply_defaults, prune, validate};
pub use url::Url;
pub use validator::Validator;
pub use verdict::{Cause, Response, Verdict, Violation};
pub use versions::Feature;

/// Where a walk over a resource is.
type FieldTrail<'a> = crate::crd::Trail<'a, crate::crd::FieldPath>;
