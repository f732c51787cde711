use crate::finding::{Level, Rule};
use crate::lint::Check;

pub const RULE: Rule = Rule {
    name: "unchecked-crd",
    profiles: &[],
    level: Level::Error,
    summary: "A generated file comes from a type that this run left out",
    explanation: "\
The header of a generated file names the type, package and `cfg` behind each version. This run did not find one of those
types, and cannot tell that it is gone: its package was not chosen, its feature is off, or a procedural macro hides its
conditions. The file is left as it is, and may be stale.

Pass the `--features` or `--workspace` that the type needs, or put the features in the setting `features`. If the type is
gone, delete the file.

Under `--check` this is an error, since a change to that type would pass unseen. Otherwise it is a warning. If two
features exclude each other, check each in a run of its own, and allow this rule for the CRDs of the other.",
};

pub const CHECKS: &[Check] = &[];
