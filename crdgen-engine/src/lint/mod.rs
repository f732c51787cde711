//! Checks documents against the profiles of real programs.
//!
//! ```
//! use crdgen_engine::lint::{Options, lint_bytes};
//!
//! let outcome = lint_bytes(b"kind: [", &Options::default());
//! assert_eq!(outcome.findings[0].rule.name, "invalid-syntax");
//! ```

mod clients;
mod edit;
mod engine;
mod folder;
mod options;
mod placer;
mod report;
mod rules;
mod subject;
mod versions;

pub use edit::{Edit, Repair};
pub use engine::{Outcome, clashes_between_files, lint, lint_bytes, lint_crd, lint_set, misread, refusals, unreadable};
pub use folder::{lint_found, unreadable_found};
pub use options::Options;
pub use placer::place;
pub use report::{Draft, Report};
pub use rules::apiserver::lossy_versions::RULE as LOSSY_VERSIONS;
pub use rules::project;
pub use subject::{Check, CrdUnderCheck, OpenApi, Text, WrittenCrd};

use crate::finding::Rule;

/// The rules that [`lint`] can report.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    rules::all().map(|(rule, _)| rule)
}

/// Whether checking a file can report `rule`, as opposed to generating or comparing CRDs.
pub fn checks_files_for(rule: &Rule) -> bool {
    rules::all().any(|(known, checks)| known == rule && !checks.is_empty())
}
