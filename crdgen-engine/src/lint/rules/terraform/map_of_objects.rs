use crdgen_core::crd::terraform::{self, TerraformType};
use crdgen_core::crd::{LIST_TYPE, Schema};

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::provider::{self, describe};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "map-of-objects",
    profiles: &[Profile::Terraform],
    level: Level::Warning,
    summary: "A map's values are objects with optional fields",
    explanation: "\
Inside a map, Terraform cannot unset a field. Remove one from an entry and **it stays in the cluster, while the next plan
is empty**. Switching an entry to another `oneOf` variant fails, and so does an entry that is `{}` (providers 2.25.2 to
3.1.0):

```text
must validate one and only one schema (oneOf). Found 2 valid alternatives
Provider produced inconsistent result after apply: element \"k\" has vanished
```

Many CRDs have such a map, so this is a note unless you name the `terraform` profile. A map of maps has only that last
fault, and is always a note.

Use a list with `x-kubernetes-list-type: map`. Or drop `type` from the map and add
`x-kubernetes-preserve-unknown-fields: true`: the server still checks its `additionalProperties`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    // A map that holds something untyped has a rule of its own, with the same remedy.
    for (map, values) in provider::outermost_maps(crd).filter(|(_, values)| !terraform::holds_untyped(*values)) {
        let field = describe(map);
        let (level, message) = if terraform::holds(values, &has_optional_field) {
            let message = format!("a field that Terraform removes from an entry of {field} stays in the cluster");
            (provider::level_of_common_fault(crd), message)
        } else if terraform::holds(values, &|_, its_type| its_type == TerraformType::Map) {
            (Level::Note, format!("Terraform loses an empty map inside {field}"))
        } else {
            continue;
        };
        report
            .add(&map.path, message)
            .level(level)
            .help(format!("use a list with `{LIST_TYPE}: map`; or {}", provider::TYPELESS_HELP))
            .help_in_rust(format!(
                "use a `Vec` with `#[schemars(transform = field::keyed([\"name\"]))]`; or {}",
                provider::typeless_help_in_rust(map)
            ));
    }
}

fn has_optional_field(schema: Schema<'_>, its_type: TerraformType) -> bool {
    its_type == TerraformType::Object && schema.property_count() > schema.required().count()
}
