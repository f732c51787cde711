use crate::finding::{Level, Rule};
use crate::lint::Check;

pub const RULE: Rule = Rule {
    name: "duplicate-crd",
    profiles: &[],
    level: Level::Error,
    summary: "Another file in the output folder holds an outdated copy of a generated CRD",
    explanation: "\
`kubectl apply -f crds` applies every file in the folder, and the last one wins. A file that the project published before it
moved to crdgen can so put the old schema back over the new one, and the server then prunes every new field.

Delete the old file. To keep its name, which others may link to, delete the generated file instead: the next run writes to
the one file that holds the CRD. This is an error under `--check`, and a warning when files are written.",
};

pub const CHECKS: &[Check] = &[];
