use crate::finding::{Level, Rule};
use crate::lint::Check;

pub const RULE: Rule = Rule {
    name: "invalid-syntax",
    profiles: &[],
    level: Level::Error,
    summary: "The file is not YAML or JSON",
    explanation: "\
No client can read the file, so nothing in it was checked. The other files still are.

The same goes for two objects with no `---` between them, as `cat` joins files. They read as one object that repeats its keys:
kustomize refuses it, and kubectl silently sends only the last.

crdgen reads UTF-8, and UTF-16 with a byte order mark.",
};

pub const CHECKS: &[Check] = &[];
