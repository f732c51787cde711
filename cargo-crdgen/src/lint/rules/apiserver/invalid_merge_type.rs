use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};
use crdgen_core::crd::{LIST_TYPE, MAP_TYPE};
use crdgen_core::server::suggest;

pub const RULE: Rule = Rule {
    name: "invalid-merge-type",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A list type or map type is unknown, or stands on the wrong type",
    explanation: "\
`x-kubernetes-list-type` is `atomic`, `set` or `map`, and needs `type: array`. `x-kubernetes-map-type` is `atomic` or
`granular`, and needs `type: object`:

```text
type: Invalid value: \"string\": must be array if x-kubernetes-list-type is specified
```

The items of a `set` or `map` list cannot be nullable.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for (marker, kind, choices) in
        [(LIST_TYPE, "array", &["atomic", "set", "map"][..]), (MAP_TYPE, "object", &["atomic", "granular"])]
    {
        for schema in crd.schemas.with(marker).filter(|schema| !schema.in_junctor) {
            let Some(choice) = schema.located().text(marker) else { continue };
            let path = || schema.path.child(marker);
            if schema.type_name() != Some(kind) {
                report.add(&path(), format!("`{marker}` needs `type: {kind}`")).help("remove it, or correct the type");
            } else if !choices.contains(&choice) {
                report.add(&path(), format!("`{marker}` cannot be `{choice}`")).help(suggest::one_of(choice, choices));
            } else if matches!(choice, "set" | "map") && schema.value["items"]["nullable"] == true {
                report
                    .add(
                        &schema.path.descend(&["items", "nullable"]),
                        format!("the items of a `{choice}` list cannot be nullable"),
                    )
                    .help("remove `nullable`, or make the list `atomic`");
            }
        }
    }
}
