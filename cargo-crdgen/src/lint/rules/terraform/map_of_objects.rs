use serde_json::Value;

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::provider::{self, Shape, describe};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "map-of-objects",
    profiles: &[Profile::Terraform],
    level: Level::Warning,
    summary: "A map's values are objects with optional fields",
    explanation: "\
Inside a map, Terraform cannot unset a field. Remove one from an entry and **it stays in the cluster, while the next plan
is empty**. Switching an entry to another `oneOf` variant fails, and so does an entry that is `{}` (providers 2.25.2 to
3.1.0):

```text
must validate one and only one schema (oneOf). Found 2 valid alternatives
Provider produced inconsistent result after apply: element \"k\" has vanished
```

A map of maps has only that last fault, and gets a note.

Use a list with `x-kubernetes-list-type: map`. Or drop `type` from the map and add
`x-kubernetes-preserve-unknown-fields: true`: the server still checks its `additionalProperties`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    // A map that holds something untyped has a rule of its own, with the same remedy.
    for map in provider::outermost_maps(crd).filter(|map| !provider::holds_untyped(map.value)) {
        let (field, values) = (describe(map), &map.value["additionalProperties"]);
        let draft = if provider::holds(values, &has_optional_field) {
            report
                .add(&map.path, format!("a field that Terraform removes from an entry of {field} stays in the cluster"))
        } else if provider::holds(values, &|_, shape| shape == Shape::Map) {
            report.add(&map.path, format!("Terraform loses an empty map inside {field}")).level(Level::Note)
        } else {
            continue;
        };
        draft.help(format!("use a keyed list (in Rust, `field::keyed`); or {}", provider::TYPELESS_HELP));
    }
}

fn has_optional_field(schema: &Value, shape: Shape) -> bool {
    shape == Shape::Object && provider::fields(schema).count() > provider::required(schema).count()
}
