use crate::finding::{Level, Rule};
use crate::lint::Check;

pub const RULE: Rule = Rule {
    name: "unused-allowance",
    profiles: &[],
    level: Level::Warning,
    summary: "An entry of `allow` matches no finding",
    explanation: "\
The fault that the entry accepted is gone, or its `crd` or `path` is misspelled. Left in place, it would hide the next
such fault. An entry for a CRD that this run did not check is only a note.",
};

pub const CHECKS: &[Check] = &[];
