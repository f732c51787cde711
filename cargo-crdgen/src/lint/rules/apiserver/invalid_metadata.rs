use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};
use crdgen_core::server::object_meta;

pub const RULE: Rule = Rule {
    name: "invalid-metadata",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A label, annotation, finalizer or owner is malformed",
    explanation: "\
A CRD's `metadata` follows the rules of every Kubernetes object:

```text
metadata.labels: Invalid value: \"my label\": name part must consist of alphanumeric characters
```

Keys and finalizers are names of up to 63 characters with an optional domain before a `/`. A label's value is such a
name or empty. All annotations together hold at most 256 KiB.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for violation in crd.root.get("metadata").iter().flat_map(object_meta::violations) {
        report
            .add(&violation.path, format!("`{}` {}", violation.path, violation.message))
            .help("correct it, or remove it");
    }
}
