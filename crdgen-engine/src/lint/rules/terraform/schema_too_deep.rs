use crdgen_core::crd::terraform::DEEPEST_LEVEL;

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::provider;
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "schema-too-deep",
    profiles: &[Profile::Terraform],
    level: Level::Error,
    summary: "The schema nests more than 50 levels",
    explanation: "\
The provider follows a schema for 50 levels. The root is the first; each property, list item and map value adds one,
under `status` too. Past that, no resource of the kind can be planned, even one that sets nothing so deep (providers
2.25.2 to 3.1.0):

```text
recursion runaway while generating type from OpenAPI spec
```

Cut the schema at level 50 or above with `x-kubernetes-preserve-unknown-fields: true`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for schema in
        crd.schemas.iter().filter(|schema| schema.depth == DEEPEST_LEVEL + 1 && provider::is_reached(crd, schema))
    {
        report
            .add(
                &schema.path,
                format!("Terraform cannot plan a kind whose schema nests more than {DEEPEST_LEVEL} levels"),
            )
            .help("cut the schema above here with `x-kubernetes-preserve-unknown-fields: true`")
            .help_in_rust("put `#[schemars(transform = field::opaque)]` on a field above this one");
    }
}
