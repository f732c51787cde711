use crate::finding::{Level, Rule};
use crate::lint::Check;

pub const RULE: Rule = Rule {
    name: "version-conflict",
    profiles: &[],
    level: Level::Error,
    summary: "The types of one group and kind do not make one CRD",
    explanation: "\
Types with the same `group` and `kind` become the versions of one CRD. They need different `version`s, the same scope,
names and conversion, and exactly one storage version. kube stores every version unless told otherwise, so write
`#[kube(storage = false)]` on all but one.",
};

pub const CHECKS: &[Check] = &[];
