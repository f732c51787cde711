use crate::finding::{Level, Rule};
use crate::lint::Check;

pub const RULE: Rule = Rule {
    name: "loose-schema",
    profiles: &[],
    level: Level::Note,
    summary: "A generated schema says less than its Rust type",
    explanation: "\
A CRD cannot express every Rust type exactly: recursion has to be cut, for one, and the positions of a tuple cannot
always be told apart. The server then stores some values that the operator cannot read, and one such object stops a typed
watch of the whole kind. Descriptions that were shortened to fit client-side apply are reported here too.

Each note says where. If that field comes from people you do not trust, give it a type that a schema can describe, or
read objects through the `DeserializeGuard` of kube.",
};

pub const CHECKS: &[Check] = &[];
