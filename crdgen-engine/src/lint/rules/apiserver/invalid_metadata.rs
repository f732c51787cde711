use crdgen_core::server::object_meta;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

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
    let Some(metadata) = crd.root.get("metadata") else { return };
    for violation in object_meta::check(metadata.value) {
        let path = metadata.path.inside(&violation.path);
        report
            .add(&path, format!("`{path}` {}", violation.message))
            .help("correct it, or remove it")
            .help_in_rust("correct the `label(…)` or `annotation(…)` in `#[crd(…)]` or `#[kube(…)]`");
    }
}
