use crdgen_core::crd::Edge;
use crdgen_core::crd::terraform::{self, TerraformType};

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::provider::{self, describe};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "default-in-untyped",
    profiles: &[Profile::Terraform],
    level: Level::Warning,
    summary: "A default fills in something that Terraform has no type for",
    explanation: "\
Where a schema has no `type`, or a list's items are untyped, the provider takes the type from the configuration. A default
there, even `[]`, makes the server answer with another type, and creating a resource that leaves the field unset fails
(provider 3.1.0):

```text
Provider produced inconsistent result after apply: wrong final value type: incorrect object attributes
Provider produced inconsistent result after apply: wrong final value type: tuple required
```

Remove the default and apply it in the operator, or give everything around it a type.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for schema in crd.schemas.with("default") {
        if schema.default().is_none() || !provider::is_configured(crd, schema) {
            continue;
        }
        let untyped_outer = schema.ancestors().find(|outer| TerraformType::of(outer.schema) == TerraformType::Untyped);
        let cause = match untyped_outer {
            Some(outer) if matches!(schema.edge, Edge::Property(_)) => {
                format!("is inside {}, which has no type", describe(outer))
            }
            None if terraform::fails_on_default(schema.schema) => "is for a list of untyped items".to_owned(),
            _ => continue,
        };
        report
            .add(
                &schema.path.child("default"),
                format!("Terraform fails when this default is used, because it {cause}"),
            )
            .help("remove the default, and apply it in the operator")
            .help_in_rust(
                "put `#[schemars(transform = field::no_default)]` on the field; serde still applies the default",
            );
    }
}
