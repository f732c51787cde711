use crdgen_core::crd::Step;
use crdgen_core::crd::dropped::{self, Cause, Harm};

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "dropped-value",
    profiles: &[Profile::Terraform],
    level: Level::Error,
    summary: "The server does not hand this value back",
    explanation: "\
The server leaves empty fields out of what it stores (`categories: []`, `nullable: false`, `description: \"\"`,
`priority: 0`, any null), and sets some metadata itself. Terraform finds the difference after it has created the CRD
(providers 2.7.1 to 3.1.0):

```text
Provider produced inconsistent result after apply: .object.spec.names.categories: was cty.ListValEmpty(cty.String), but now null
Provider produced inconsistent result after apply: .object: wrong final value type: attribute \"spec\": attribute \"versions\": tuple required
```

The CRD is then marked for replacement, and **the next apply deletes it with all its resources**. With a null outside
the schema, such as `creationTimestamp: null`, the plan is never empty. With `metadata.namespace` the plan fails:
`Cluster level resource cannot take namespace`.

Leave the field out, which means the same. `fix` removes it, and `SafeCrd` never writes it.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let found = [dropped::outside_schemas(&crd.root), dropped::in_keywords(&crd.schemas)].concat();
    for dropped in found.iter().filter(|dropped| dropped.harm != Harm::Kubectl) {
        let name = dropped.path.last().and_then(Step::name).unwrap_or_default();
        let message = match (dropped.cause, dropped.path.find(crd.root.value)) {
            (Cause::Namespace, _) => "a CRD has no namespace, and Terraform refuses one".to_owned(),
            (Cause::ServerMetadata, _) => format!("the server sets `{name}` itself, so Terraform never converges"),
            (Cause::Empty, Some(value)) => format!("the server drops `{name}: {value}`, so Terraform never converges"),
            _ => continue,
        };
        report.add(&dropped.path, message).help("remove it, as `cargo crdgen fix` does").remedy(dropped);
    }
}
