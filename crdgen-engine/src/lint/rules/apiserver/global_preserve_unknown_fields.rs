use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "global-preserve-unknown-fields",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "`spec.preserveUnknownFields` is true",
    explanation: "\
Only CRDs made as `v1beta1` could switch pruning off as a whole:

```text
spec.preserveUnknownFields: Invalid value: true: cannot set to true
```

Set `x-kubernetes-preserve-unknown-fields: true` on the parts of the schema that hold unknown fields.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    if crd.preserves_unknown_fields() {
        report
            .add(&crd.root.path.descend(&["spec", "preserveUnknownFields"]), "`preserveUnknownFields` cannot be true")
            .help("remove it, and set `x-kubernetes-preserve-unknown-fields: true` in the schema where it is needed");
    }
}
