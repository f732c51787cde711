use crdgen_core::server::cel::Fault;

use crate::finding::{Level, Profile, Rule};
use crate::lint::Check;

pub const RULE: Rule = Rule {
    name: "cel-old-self",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "`oldSelf` is used where there is no old value, or `optionalOldSelf` without it",
    explanation: "\
To give a rule `oldSelf`, the server must match the value with the one before the update. It can do so through objects, \
maps and lists with `x-kubernetes-list-type: map`, but not through other lists:

```text
oldSelf cannot be used on the uncorrelatable portion of the schema
```

Key the list, or move the rule up to it. The server also refuses `optionalOldSelf`, even when false, on a rule that does \
not use `oldSelf`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(|crd, report| crd.report_cel(&[Fault::OldSelf], report))];
