use crdgen_core::crd::terraform;

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::provider::{self, describe};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "untyped-in-map",
    profiles: &[Profile::Terraform],
    level: Level::Warning,
    summary: "A map's values hold something untyped",
    explanation: "\
Untyped means a schema with no `type` (other than int-or-string), or an object that declares no field. Terraform needs
all values of a map to have one type, so the plan fails once two of them differ in that part (providers 2.25.2 to 3.1.0):

```text
maps must only contain one type of element, saw tftypes.Number and tftypes.String
ElementKeyString(\"k\"): can't use tftypes.Tuple[...] as tftypes.Tuple[tftypes.DynamicPseudoType]
```

Drop `type` from the map and add `x-kubernetes-preserve-unknown-fields: true`: the server still checks its
`additionalProperties`. For a map of any values, `type: object` with that marker alone is enough.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for (map, _) in provider::outermost_maps(crd).filter(|(_, values)| terraform::holds_untyped(*values)) {
        let message = format!("{} is a map of untyped values, which Terraform refuses once they differ", describe(map));
        report.add(&map.path, message).help_typeless(map);
    }
}
