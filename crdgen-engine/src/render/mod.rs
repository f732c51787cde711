//! Findings as text, in each format.

mod annotated;
pub mod github;
pub mod group;
pub mod human;
pub mod json;
pub mod sarif;
mod text;
mod wording;

pub use self::annotated::Annotator;
pub use self::text::{counted, is_unprintable, printable};
use crate::finding::Finding;

/// A place that a person can open.
#[derive(Clone, Copy)]
struct Location<'a> {
    file: &'a str,
    line: Option<usize>,
    column: Option<usize>,
}

/// The places of a finding, best first: for a generated CRD the Rust field, and then the file.
fn locations(finding: &Finding) -> impl Iterator<Item = Location<'_>> {
    let in_rust = finding.origin.as_ref().map(|origin| Location {
        file: &origin.file,
        line: Some(origin.line as usize),
        column: None,
    });
    let position = finding.position.as_ref();
    let in_file = finding.file.as_deref().map(|file| Location {
        file,
        line: position.map(|at| at.line),
        column: position.map(|at| at.column),
    });
    in_rust.into_iter().chain(in_file)
}
