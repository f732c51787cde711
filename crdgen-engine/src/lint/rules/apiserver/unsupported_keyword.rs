use crdgen_core::crd::PRESERVE;
use serde_json::Value;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "unsupported-keyword",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A keyword that the server knows but does not allow",
    explanation: "\
A CRD cannot use `$ref`, `$schema`, `id`, `definitions`, `dependencies`, `patternProperties`, `additionalItems`,
`uniqueItems: true` or `x-kubernetes-preserve-unknown-fields: false`:

```text
$ref: Forbidden: $ref is not supported
```

Write each schema out where it is used. `x-kubernetes-list-type: set` keeps items unique, and a CEL rule can check the
keys of a map or tie fields together.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

/// A keyword, which of its values are refused, and the help.
type Ban = (&'static str, fn(&Value) -> bool, &'static str);

const BANS: [Ban; 9] = [
    ("$ref", |_| true, "write the schema out in its place"),
    ("$schema", |value| value != "", "remove it"),
    ("id", |value| value != "", "remove it, or move it under `properties` if it is a field"),
    ("definitions", has_members, "write each definition out where it is used"),
    ("dependencies", |_| true, "use a rule such as `!has(self.a) || has(self.b)`"),
    (
        "patternProperties",
        has_members,
        "use `additionalProperties`, and a rule such as `self.all(key, key.matches('…'))`",
    ),
    ("additionalItems", |_| true, "remove it, and limit the length with `maxItems`"),
    ("uniqueItems", |value| value == true, "use `x-kubernetes-list-type: set`, or `map` for objects"),
    (PRESERVE, |value| value == false, "remove it; unknown fields are pruned by default"),
];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for (keyword, is_refused, help) in BANS {
        for node in
            crd.schemas.with(keyword).filter_map(|schema| schema.get(keyword)).filter(|node| is_refused(node.value))
        {
            let setting = node.value.as_bool().map(|value| format!(": {value}")).unwrap_or_default();
            report.add(&node.path, format!("a CRD cannot use `{keyword}{setting}`")).help(help);
        }
    }
}

fn has_members(value: &Value) -> bool {
    value.as_object().is_some_and(|members| !members.is_empty())
}
