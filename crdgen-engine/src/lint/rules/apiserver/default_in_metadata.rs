use crdgen_core::crd::Edge;
use crdgen_core::server::structure;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "default-in-metadata",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A `default` stands where the server allows none in `apiVersion`, `kind` or `metadata`",
    explanation: "\
The root's `apiVersion`, `kind` and `metadata` cannot have defaults. Those of an embedded resource can, except under
`additionalProperties`:

```text
default: Forbidden: must not be set in top-level metadata
```

Remove the default. For the labels of an embedded resource, put the default on the whole map.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for schema in crd.schemas.with("default").filter(|schema| schema.default().is_some()) {
        let Some(resource) = structure::enclosing_resource(schema) else { continue };
        let mut within = schema.lineage().take_while(|inner| inner.depth > resource.depth);
        let (message, help) = if resource.edge == Edge::Root {
            ("the root's `apiVersion`, `kind` and `metadata` cannot have defaults", "remove `default`")
        } else if within.any(|inner| inner.edge == Edge::Values) {
            ("the values of a map in `metadata` cannot have a default", "put the default on the whole map")
        } else {
            continue;
        };
        report
            .add(&schema.path.child("default"), message)
            .help(help)
            .help_in_rust("put `#[schemars(transform = field::no_default)]` on the field");
    }
}
