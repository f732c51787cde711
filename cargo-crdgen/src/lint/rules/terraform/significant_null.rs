use std::cell::LazyCell;

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::provider::{self, Required, describe};
use crate::lint::{Check, CrdUnderCheck, Report};
use crdgen_core::crd::Edge;

pub const RULE: Rule = Rule {
    name: "significant-null",
    profiles: &[Profile::Terraform, Profile::Kubectl],
    level: Level::Warning,
    summary: "A null means something here, and clients drop it",
    explanation: "\
Terraform strips every null from a resource (providers 2.25.2 to 3.1.0), and client-side `kubectl apply` strips null
fields. A field that is both required and nullable therefore cannot be set to null:

```text
is invalid: spec.value: Required value
```

A null item or map value gives `element 2 has vanished`, and a null that should override a default gets the default.
Those, and a required field that takes any value, are notes.

Let an absent field mean what null does.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let required = LazyCell::new(|| Required::of(crd));
    for schema in crd.schemas.with("nullable").filter(|schema| schema.is_nullable()) {
        let (level, fate) = match schema.edge {
            Edge::Property(_) if schema.has("default") => (Level::Note, "is replaced by the default"),
            Edge::Property(_) if required.contains(schema.value) => {
                let level = if schema.has("type") { Level::Warning } else { Level::Note };
                (level, "is dropped, and the field is required")
            }
            Edge::Items if crd.options.checks(Profile::Terraform) => (Level::Note, "is dropped"),
            Edge::Values => (Level::Note, "is dropped"),
            _ => continue,
        };
        if provider::is_configured(crd, schema) {
            report
                .add(
                    &schema.path.child("nullable"),
                    format!("when a client applies a null in {}, it {fate}", describe(schema)),
                )
                .level(level)
                .help("let an absent value mean what null does");
        }
    }
}
