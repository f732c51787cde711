use crate::finding::{Level, Rule};
use crate::lint::Check;

pub const RULE: Rule = Rule {
    name: "unreachable-type",
    profiles: &[],
    level: Level::Error,
    summary: "A type derives `SafeCrd` where `cargo crdgen` cannot reach it",
    explanation: "\
`cargo crdgen` asks each type for its CRD through a unit test that the derive adds. That test cannot run inside a function,
does not exist under `cfg(not(test))`, and has nothing to run it in a target with `harness = false`. The operator has such a
type, and its CRD would be missing.

Move the type into a module that the unit tests build. If another project owns the CRD, add `#[crd(external)]`.",
};

pub const CHECKS: &[Check] = &[];
