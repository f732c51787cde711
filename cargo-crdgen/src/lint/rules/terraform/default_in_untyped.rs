use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::provider::{self, Shape, describe};
use crate::lint::{Check, CrdUnderCheck, Report};
use crdgen_core::crd::Edge;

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
    for schema in
        crd.schemas.with("default").filter(|schema| schema.has("default") && provider::is_configured(crd, schema))
    {
        let place = match schema.ancestors().find(|outer| Shape::of(outer.value) == Shape::Untyped) {
            Some(outer) if matches!(schema.edge, Edge::Property(_)) => {
                format!("is inside {}, which has no type", describe(outer))
            }
            None if Shape::of(schema.value) == Shape::List && provider::holds_untyped(schema.value) => {
                "is for a list of untyped items".to_owned()
            }
            _ => continue,
        };
        report
            .add(
                &schema.path.child("default"),
                format!("Terraform fails when this default is used, because it {place}"),
            )
            .help("remove the default, and apply it in the operator");
    }
}
