use crdgen_core::crd::Schema;

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::provider;
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "required-status",
    profiles: &[Profile::Terraform],
    level: Level::Error,
    summary: "The schema requires a `status`",
    explanation: "\
`kubernetes_manifest` refuses a manifest that has a `status`, and the server refuses a resource that lacks a required
field. So Terraform cannot create any resource of the kind (provider 3.1.0):

```text
is invalid: status: Required value
```

Take `status` out of the root's `required`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for root in crd.schemas.roots().filter(|root| provider::is_served(crd, root)) {
        let has_default = root.property("status").and_then(Schema::default).is_some();
        if let Some(index) = root.required().position(|name| name == "status")
            && !has_default
        {
            let path = root.path.child("required").index(index);
            report
                .add(&path, "Terraform cannot send a `status`, so it cannot create a resource that requires one")
                .help("take `status` out of `required`")
                .help_in_rust("make `status` an `Option`, as `#[kube(status = \"…\")]` does");
        }
    }
}
