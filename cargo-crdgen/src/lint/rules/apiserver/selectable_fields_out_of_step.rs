use serde_json::Value;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};
use crdgen_core::server::{Feature, structure};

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
    let first = crd
        .versions()
        .map(crdgen_core::crd::Version::located)
        .filter_map(|version| version.get("selectableFields"))
        .find(|fields| !entries(fields.value).is_empty());
    let Some(first) = first.filter(|_| Feature::SelectableFields.is_in(crd.options.kube_version)) else { return };
    let shares_fields = crd
        .versions()
        .map(crdgen_core::crd::Version::located)
        .all(|version| entries(&version.value["selectableFields"]) == entries(first.value));
    match (shares_fields, structure::shares_one_schema(crd.crd)) {
        (true, false) => {
            report
                .add(&first.path, "the server refuses versions with the same `selectableFields` and different schemas")
                .help("list the fields in another order in one version, or leave them out of one");
        }
        (false, true) => {
            report
                .add(&first.path, "the server refuses versions with the same schema and different `selectableFields`")
                .help("give every version the same `selectableFields`");
        }
        _ => {}
    }
}

fn entries(fields: &Value) -> &[Value] {
    fields.as_array().map_or(&[], Vec::as_slice)
}
