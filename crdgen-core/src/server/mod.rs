//! What kube-apiserver does with a CRD and with a custom resource, with no opinion on what to report.
//!
//! [`Admission`] judges whole resources, and [`Validator`] a value against one schema. The modules have the checks that
//! the server makes of a CRD itself. For the tests of an operator, see [`testing`](crate::testing).

mod admission;
mod api_types;
pub mod cel;
pub mod decode;
mod defaulting;
pub mod defaults;
pub mod object_meta;
mod prune;
mod scale;
pub mod structure;
pub mod suggest;
#[cfg(test)]
mod tests;
mod validator;

pub use admission::Admission;
pub use validator::Validator;

pub use crate::values::{Cause, Feature, NameSyntax, Response, Url, Verdict, Violation, regex, texts_of_parser};
