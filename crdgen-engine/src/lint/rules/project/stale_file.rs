use crate::finding::{Level, Rule};
use crate::lint::Check;

pub const RULE: Rule = Rule {
    name: "stale-file",
    profiles: &[],
    level: Level::Error,
    summary: "A committed file is not what the Rust types generate",
    explanation: "\
`cargo crdgen --check` found a generated file that is missing, that differs, or whose type is gone. Run the command
that the finding names, and commit the result. Line endings are not compared.",
};

pub const CHECKS: &[Check] = &[];
