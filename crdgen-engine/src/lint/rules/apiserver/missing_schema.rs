use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "missing-schema",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A version has no schema",
    explanation: "\
Every version needs a schema, even one that is not served:

```text
spec.versions[0].schema.openAPIV3Schema: Required value
```

The smallest that keeps any content is `type: object` with `x-kubernetes-preserve-unknown-fields: true`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for version in crd.versions().filter(|version| version.located_schema().is_none()) {
        report.add(&version.schema_path(), "this version has no schema").help(
            "add `schema.openAPIV3Schema`; `type: object` with `x-kubernetes-preserve-unknown-fields: true` admits anything",
        );
    }
}
