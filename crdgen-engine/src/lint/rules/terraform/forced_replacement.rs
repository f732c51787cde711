use crdgen_core::crd::{Edge, PRESERVE};

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::provider::{self, describe};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "forced-replacement",
    profiles: &[Profile::Terraform],
    level: Level::Note,
    summary: "An old provider replaces the resource when this field changes",
    explanation: "\
Providers up to 2.32 take any change under `x-kubernetes-preserve-unknown-fields` for one that needs a new resource. They
**delete the resource and create it again**, even if the field also has a `type` (providers 2.25.2 and 2.32.0; not 2.33.0
or later). The plan is the only warning:

```text
# kubernetes_manifest.database must be replaced
```

A field inside the values of a typed map is spared.

Describe the value in full and remove the marker, or tell your users that they need provider 2.33.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for schema in crd.schemas.with(PRESERVE).filter(|schema| schema.preserves_unknown_fields()) {
        // Every provider replaces such a resource, which has a rule of its own.
        let is_bare_root = schema.edge == Edge::Root && !schema.has_properties();
        if is_bare_root || !provider::is_managed(crd, schema) || provider::is_in_map(schema) {
            continue;
        }
        let message =
            format!("Terraform providers up to 2.32 delete and recreate a resource when {} changes", describe(schema));
        report
            .add(&schema.path.child(PRESERVE), message)
            .at_key()
            .help("describe the value in full and remove this marker, or ask users for provider 2.33")
            .help_in_rust(
                "ask users for provider 2.33, or use a type whose values have one JSON kind and known fields",
            );
    }
}
