use crdgen_core::crd::dropped::{self, Cause};

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "root-status",
    profiles: &[Profile::Terraform],
    level: Level::Error,
    summary: "The CRD has a `status` of its own",
    explanation: "\
Generators that serialise a whole CRD object write a `status` at the top of the file. `kubernetes_manifest` refuses it,
even when it is `{}` or null (providers 2.7.1 to 3.1.0):

```text
Forbidden attribute key in \"manifest\" value: 'status' attribute key is not allowed in manifest configuration
```

The server ignores it, so remove it; `fix` does. This is not the `status` of your resources, which is in the schema.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for status in dropped::outside_schemas(&crd.root).iter().filter(|dropped| dropped.cause == Cause::Status) {
        report
            .add(&status.path, "Terraform refuses a manifest that has a `status`")
            .help("remove it, as `cargo crdgen fix` does; the server ignores it")
            .remedy(status);
    }
}
