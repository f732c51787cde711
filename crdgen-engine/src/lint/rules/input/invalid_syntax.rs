use crate::finding::{Level, Rule};
use crate::lint::Check;

pub const RULE: Rule = Rule {
    name: "invalid-syntax",
    profiles: &[],
    level: Level::Error,
    summary: "The file is not YAML or JSON",
    explanation: "\
No client can read the file, so nothing in it was checked. The other files still are.

crdgen reads UTF-8, and UTF-16 with a byte order mark.",
};

pub const CHECKS: &[Check] = &[];
