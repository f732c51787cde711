use crdgen_core::crd::Edge;

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::provider::{self, describe};
use crate::lint::{Check, CrdUnderCheck, Report};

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
    const NO_DEFAULT: &str = "put `#[schemars(transform = field::no_default)]` on the field, if it may be null";
    const OPTIONAL: &str = "give the field `#[serde(default)]`, so that it may be left out";
    const NO_NULLS: &str = "hold a type that is never null, such as `T` in place of `Option<T>`";
    for schema in crd.schemas.with("nullable").filter(|schema| schema.is_nullable()) {
        let (level, fate, help_in_rust) = match schema.edge {
            Edge::Property(_) if schema.default().is_some() => (Level::Note, "is replaced by the default", NO_DEFAULT),
            Edge::Property(_) if schema.is_required => {
                let takes_anything = !schema.has("type") || schema.preserves_unknown_fields();
                let level = if takes_anything { Level::Note } else { Level::Warning };
                (level, "is dropped, and the field is required", OPTIONAL)
            }
            Edge::Items if crd.options.checks(Profile::Terraform) => (Level::Note, "is dropped", NO_NULLS),
            Edge::Values => (Level::Note, "is dropped", NO_NULLS),
            _ => continue,
        };
        if provider::is_configured(crd, schema) {
            let message = format!("when a client applies a null in {}, it {fate}", describe(schema));
            report
                .add(&schema.path.child("nullable"), message)
                .level(level)
                .help("let an absent value mean what null does")
                .help_in_rust(help_in_rust);
        }
    }
}
