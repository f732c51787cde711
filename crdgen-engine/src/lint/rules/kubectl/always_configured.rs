use crdgen_core::crd::Step;
use crdgen_core::crd::dropped::{self, Cause, Harm};

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "always-configured",
    profiles: &[Profile::Kubectl],
    level: Level::Warning,
    summary: "kubectl reports a change on every apply",
    explanation: "\
The server does not hand back a `status`, empty and null fields, metadata that it sets itself, or a bound that a double
cannot hold. kubectl finds the difference each time, so applying an unchanged file never says `unchanged`:

```text
customresourcedefinition.apiextensions.k8s.io/backups.example.com configured
```

Client-side apply also strips a null inside a `default`. Leave these values out; `fix` removes them. Most of them break
Terraform too, and when that profile is on, only its error is shown.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let mut found = [dropped::outside_schemas(&crd.root), dropped::in_bounds(&crd.schemas)].concat();
    if crd.options.checks(Profile::Terraform) {
        found.retain(|dropped| dropped.harm == Harm::Kubectl);
    } else {
        found.extend([dropped::in_keywords(&crd.schemas), dropped::in_data(&crd.schemas)].concat());
        found.retain(|dropped| dropped.harm != Harm::Terraform);
    }
    for dropped in &found {
        let name = dropped.path.last().and_then(Step::name).unwrap_or_default();
        let (fate, help) = match dropped.cause {
            Cause::InexactBound => ("is rounded by the server", "keep it within ±9007199254740992, or remove it"),
            Cause::NullInData => ("is null, which kubectl strips", "remove it"),
            Cause::Empty => ("is dropped by the server", "remove it, as `cargo crdgen fix` does"),
            _ => ("is set by the server", "remove it, as `cargo crdgen fix` does"),
        };
        let message = format!("`{name}` {fate}, so every `kubectl apply` reports a change");
        let draft = report.add(&dropped.path, message).help(help).remedy(dropped);
        match dropped.cause {
            Cause::InexactBound => draft.help_in_rust("keep `#[schemars(range(…))]` within ±9007199254740992"),
            Cause::NullInData => draft.help_in_rust("put `#[schemars(transform = field::no_default)]` on the field"),
            _ => draft,
        };
    }
}
