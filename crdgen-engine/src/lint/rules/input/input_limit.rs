use crate::finding::{Level, Rule};
use crate::lint::Check;

pub const RULE: Rule = Rule {
    name: "input-limit",
    profiles: &[],
    level: Level::Error,
    summary: "The file is too large or too deeply nested to check",
    explanation: "\
A file may have 64 MiB, 1,000,000 keys and values, 320,000 objects and documents, and 1,000 levels of lists and objects,
which is nearly 500 levels of fields in a schema. Its aliases may add 16 MiB. No real CRD comes near these limits, so
split a bundle that reaches one into several files.

Once the findings of a file take 16 MiB, the rest are only counted, in one finding at the worst of their levels.",
};

pub const CHECKS: &[Check] = &[];
