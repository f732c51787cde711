use crate::finding::{Level, Rule};
use crate::lint::Check;

pub const RULE: Rule = Rule {
    name: "test-only-field",
    profiles: &[],
    level: Level::Error,
    summary: "A field or variant of a CRD's type depends on `cfg(test)`",
    explanation: "\
`cargo crdgen` reads the types from the build of the unit tests. A field or variant under `#[cfg(test)]` would get into the
CRD though the operator cannot read it, and one under `#[cfg(not(test))]` would be missing, so the server would prune it.

Add `#[schemars(skip)]` to a part that only tests have.",
};

pub const CHECKS: &[Check] = &[];
