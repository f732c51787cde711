use crate::finding::{Level, Rule};
use crate::lint::Check;

pub const RULE: Rule = Rule {
    name: "test-only-field",
    profiles: &[],
    level: Level::Error,
    summary: "A part of a CRD's type differs between the unit tests and a release",
    explanation: "\
`cargo crdgen` reads the types from the build of the unit tests. That build has `cfg(test)`, and every feature that a
dev-dependency turns on. A field or variant that only it has would get into the CRD though the operator cannot read it, and
one that it lacks would be missing, so the server would prune it. The same goes for a `cfg_attr`, a type with two definitions,
and a constant or function that gives a bound, a pattern, a rule or a whole schema.

Add `#[serde(skip)]` to a part that only tests have, and give a bound one value. If the operator needs a feature, turn it on in
`[dependencies]`, or with the setting `features`.",
};

pub const CHECKS: &[Check] = &[];
