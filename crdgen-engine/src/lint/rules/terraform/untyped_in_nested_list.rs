use crdgen_core::crd::terraform::{self, DEEPEST_LEVEL};
use crdgen_core::crd::{Edge, JsonType};

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::provider::{self, describe};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "untyped-in-nested-list",
    profiles: &[Profile::Terraform],
    level: Level::Warning,
    summary: "A list inside a list holds something untyped",
    explanation: "\
Untyped means a schema with no `type` (other than int-or-string), or an object that declares no field. When the items of
an inner list hold one, the provider crashes on a resource whose outer list has one item and whose inner list has
several, even if the untyped field is not set (providers 2.37.1 and 3.1.0):

```text
panic: ElementKeyInt(0): can't use tftypes.Object[...] as tftypes.Object[...]
```

Give the field a type. Or drop `type` from either list and add `x-kubernetes-preserve-unknown-fields: true`: the server
still checks its `items`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for list in crd.schemas.with("items").filter(|schema| schema.is(JsonType::Array) && schema.depth <= DEEPEST_LEVEL) {
        // Lists further in are mended with this one.
        let outer_lists = list.lineage().filter(|schema| schema.edge == Edge::Items).count();
        if outer_lists == 1 && terraform::holds_untyped(list.schema) && provider::is_managed(crd, list) {
            let message =
                format!("{} is a list in a list and holds an untyped value, which can crash Terraform", describe(list));
            report.add(&list.path, message).help_typeless(list);
        }
    }
}
