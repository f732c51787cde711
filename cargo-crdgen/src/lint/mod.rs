//! Checks documents against the profiles of real programs.
//!
//! ```
//! use cargo_crdgen::lint::{Options, lint_bytes};
//!
//! let outcome = lint_bytes(b"kind: [", &Options::default());
//! assert_eq!(outcome.findings[0].rule.name, "invalid-syntax");
//! ```

mod clients;
mod edit;
mod engine;
mod placer;
mod report;
mod rules;
mod subject;

pub use edit::{Edit, Repair};
pub use engine::{Options, Outcome, lint, lint_bytes, unreadable};
pub use report::{Draft, Report};
pub use rules::project;
pub use subject::{Check, CrdUnderCheck, OpenApi, Text};

use crate::finding::Rule;

/// The rules that [`lint`] can report.
pub fn rules() -> impl Iterator<Item = &'static Rule> {
    rules::all().map(|(rule, _)| rule)
}

/// Whether checking a file can report `rule`, as opposed to generating or comparing CRDs.
pub fn checks_files_for(rule: &Rule) -> bool {
    rules::all().any(|(known, checks)| known.name == rule.name && !checks.is_empty())
}
