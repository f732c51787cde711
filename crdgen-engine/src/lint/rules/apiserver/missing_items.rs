use crdgen_core::crd::JsonType;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "missing-items",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A list does not describe its items",
    explanation: "\
`type: array` needs a schema under `items`, even beside `x-kubernetes-preserve-unknown-fields`:

```text
items: Required value: must be specified
```

For items of any kind, write `items: {x-kubernetes-preserve-unknown-fields: true}`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for schema in crd.schemas.with("type").filter(|schema| schema.is(JsonType::Array) && !schema.in_junctor) {
        // A tuple has its own finding.
        if schema.items().is_none() && schema.list("items").next().is_none() {
            report.add(&schema.path.child("items"), "this list has no schema for its items").help(
                "add `items` with a `type`, or with `x-kubernetes-preserve-unknown-fields: true` to admit any value",
            );
        }
    }
}
