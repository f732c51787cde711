use crdgen_core::crd::dropped;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "null-in-value",
    profiles: &[Profile::Terraform],
    level: Level::Error,
    summary: "A `default`, `enum` or `example` holds a null",
    explanation: "\
The provider strips every null before it sends a CRD, then misses it in the answer (providers 2.7.1 to 3.1.0):

```text
Provider produced inconsistent result after apply: .object: wrong final value type: attribute \"spec\": attribute \"versions\": tuple required
```

The CRD is then marked for replacement, and **the next apply deletes it with all its resources**.

A null in `enum` does nothing: the server refuses an explicit null even when it is listed. To allow one, write
`nullable: true` with `anyOf: [{enum: [...]}]`, as `SafeCrd` does. In a `default`, leave the field out.

`fix` removes a null from `enum` and `example`. `package --as terraform` also leaves an optional field's null out of a
`default`, and says so.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for null in dropped::in_data(&crd.schemas) {
        let help = match null.remedy {
            Some(_) => "remove it, as `cargo crdgen fix` does",
            None => "use a value that has no null in it",
        };
        report
            .add(&null.path, "Terraform strips this null, and then never converges")
            .help(help)
            .help_in_rust(
                "put `#[schemars(transform = field::no_default)]` on the field, or take the `None` out of its example",
            )
            .remedy(&null);
    }
}
