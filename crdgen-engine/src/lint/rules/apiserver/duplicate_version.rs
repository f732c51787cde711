use std::collections::HashSet;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "duplicate-version",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "Two versions have the same name",
    explanation: "\
Each entry of `spec.versions` needs its own name:

```text
spec.versions: Invalid value: must contain unique version names
```

Rename or remove one of them.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let mut seen = HashSet::new();
    for version in crd.versions().filter(|version| !version.name().is_empty()) {
        if !seen.insert(version.name()) {
            report
                .add(&version.path().child("name"), format!("the version `{}` is listed twice", version.name()))
                .help("rename or remove one");
        }
    }
}
