use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "storage-version-count",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "No version, or more than one, is marked for storage",
    explanation: "\
Every resource is stored in one version, whichever version it is read in:

```text
spec.versions: Invalid value: must have exactly one version marked as storage version
```

Set `storage: true` on exactly one entry of `spec.versions`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let mut stored = crd.versions().filter(|version| version.is_storage());
    if stored.next().is_none() {
        report
            .add(&crd.root.path.descend(&["spec", "versions"]), "no version is marked for storage")
            .help("list at least one version, and set `storage: true` on exactly one")
            .help_in_rust("remove `#[kube(storage = false)]` from exactly one version");
    }
    for version in stored {
        report
            .add(&version.path().child("storage"), "another version is marked for storage already")
            .help("keep `storage: true` on exactly one version")
            .help_in_rust("give all versions but one `#[kube(storage = false)]`");
    }
}
