use crate::finding::{Level, Rule};
use crate::lint::Check;

pub const RULE: Rule = Rule {
    name: "unmet-declaration",
    profiles: &[],
    level: Level::Error,
    summary: "A check or merge strategy on a Rust type does not have its declared effect",
    explanation: "\
An attribute on the type asks for something that its CRD cannot do: a keyed list whose key an item may leave out, for one,
or a JSON Schema keyword that CRDs lack. The CRD installs, but the server does not check or merge that field as the
attribute says.

The message gives the reason. Change the type so that the declaration can hold, or remove the attribute.",
};

pub const CHECKS: &[Check] = &[];
