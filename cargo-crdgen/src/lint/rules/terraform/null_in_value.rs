use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};
use crdgen_core::crd::dropped;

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
`nullable: true` with `allOf: [{enum: [...]}]`, as `SafeCrd` does. In a `default`, leave the field out. `fix` removes
each null that is the same as an absent value.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for null in dropped::in_data(&crd.schemas) {
        let help = match null.remedy {
            Some(_) => "remove it, as `cargo crdgen fix` does",
            None => "use a value that has no null in it",
        };
        report.add(&null.path, "Terraform strips this null, and then never converges").help(help).remedy(&null);
    }
}
