use crdgen_core::server::{Feature, structure};

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "selectable-fields-out-of-step",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "Versions share their selectable fields but not their schema, or the other way round",
    explanation: "\
The server keeps once whatever all versions have in common, and then looks for the selectable fields and the schema in
the same place. So it refuses a CRD whose versions agree in one of the two and differ in the other:

```text
spec.selectableFields: Invalid value: \"\": may only be set when validations.schema is included
```

Make both the same in all versions, or both different. Listing the same fields in another order is enough of a
difference, and so is a description in the schema.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let Some(first) = crd.versions().find(|version| version.selectable_fields().next().is_some()) else { return };
    if !Feature::SelectableFields.is_in(crd.options.kube_version) {
        return;
    }
    let path = first.path().child("selectableFields");
    let shares_fields = crd.versions().all(|version| version.selectable_fields().eq(first.selectable_fields()));
    match (shares_fields, structure::shares_one_schema(crd.crd)) {
        (true, false) => {
            report
                .add(&path, "the server refuses versions with the same `selectableFields` and different schemas")
                .help("list the fields in another order in one version, or leave them out of one")
                .help_in_rust(
                    "in one version, list the `#[kube(selectable = \"…\")]` in another order or leave them out",
                );
        }
        (false, true) => {
            report
                .add(&path, "the server refuses versions with the same schema and different `selectableFields`")
                .help("give every version the same `selectableFields`")
                .help_in_rust("give every version the same `#[kube(selectable = \"…\")]`");
        }
        _ => {}
    }
}
