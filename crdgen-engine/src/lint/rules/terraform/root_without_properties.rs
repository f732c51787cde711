use crdgen_core::crd::terraform::TerraformType;

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::provider;
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "root-without-properties",
    profiles: &[Profile::Terraform],
    level: Level::Warning,
    summary: "The root schema declares no field",
    explanation: "\
With no root property the provider has no type for the kind, and makes every update by deleting the resource and
creating it again (providers 2.25.2 to 3.1.0):

```text
This custom resource does not have an associated OpenAPI schema. Updates to this resource will cause a forced replacement.
```

Declare `spec`, if only as `type: object` with `x-kubernetes-preserve-unknown-fields: true`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for root in crd.schemas.roots() {
        if TerraformType::of(root.schema) != TerraformType::Object && provider::is_served(crd, root) {
            report
                .add(&root.path, "the root declares no field, so Terraform replaces a resource on every update")
                .help("declare `spec` under `properties`, even as an object that preserves unknown fields")
                .help_in_rust("derive `JsonSchema` for the spec, and remove `#[kube(schema = \"disabled\")]`");
        }
    }
}
