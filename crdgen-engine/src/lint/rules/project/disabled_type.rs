use crate::finding::{Level, Rule};
use crate::lint::Check;

pub const RULE: Rule = Rule {
    name: "disabled-type",
    profiles: &[],
    level: Level::Warning,
    summary: "A type that derives `SafeCrd` is behind a feature that is off, and has no file",
    explanation: "\
An operator that is built with that feature needs a CRD, or a version of one, that no file has. Its requests for those
resources get `404 Not Found`.

Put the feature in the setting `features`, or pass `--features`. If the type is not to be released yet, allow this rule.",
};

pub const CHECKS: &[Check] = &[];
