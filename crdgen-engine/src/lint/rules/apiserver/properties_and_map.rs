use crdgen_core::crd::AdditionalProperties;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "properties-and-map",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A schema has both `properties` and `additionalProperties`",
    explanation: "\
An object is either a struct with named fields or a map. Beside `properties`, `additionalProperties` can only be
`true`:

```text
additionalProperties: Forbidden: additionalProperties and properties are mutual exclusive
```

`additionalProperties: false` is not needed, since the server prunes unknown fields. To keep them, use
`x-kubernetes-preserve-unknown-fields: true`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for schema in crd.schemas.with("additionalProperties").filter(|schema| schema.has_properties()) {
        let help = match schema.additional_properties() {
            AdditionalProperties::Unset | AdditionalProperties::Allowed => continue,
            AdditionalProperties::Forbidden => "remove it; the server prunes unknown fields",
            AdditionalProperties::Values(_) => {
                "move the map into a field of its own, or use `x-kubernetes-preserve-unknown-fields: true`"
            }
        };
        let path = schema.path.child("additionalProperties");
        report.add(&path, "`additionalProperties` cannot stand beside `properties`").help(help);
    }
}
