use crdgen_core::crd::{EMBEDDED, INT_OR_STRING, PRESERVE};

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "int-or-string-conflict",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "An int-or-string is also marked as holding an object",
    explanation: "\
An integer or a string has no fields to keep:

```text
x-kubernetes-preserve-unknown-fields: Invalid value: true: must be false if x-kubernetes-int-or-string is true
```

Keep `x-kubernetes-int-or-string` for those two kinds, or `x-kubernetes-preserve-unknown-fields` alone for any value.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for schema in crd.schemas.with(INT_OR_STRING).filter(|schema| schema.is_int_or_string()) {
        let markers = [(PRESERVE, schema.preserves_unknown_fields()), (EMBEDDED, schema.is_embedded_resource())];
        for (marker, _) in markers.into_iter().filter(|(_, is_set)| *is_set) {
            report
                .add(&schema.path.child(marker), format!("`{marker}` cannot stand beside `{INT_OR_STRING}`"))
                .help("keep one of them");
        }
    }
}
