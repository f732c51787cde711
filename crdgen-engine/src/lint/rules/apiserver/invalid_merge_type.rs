use crdgen_core::crd::{JsonType, LIST_TYPE, MAP_TYPE, Schema};
use crdgen_core::server::suggest;
use serde_json::Value;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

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
    for (marker, kind, choices) in [
        (LIST_TYPE, JsonType::Array, &["atomic", "set", "map"][..]),
        (MAP_TYPE, JsonType::Object, &["atomic", "granular"]),
    ] {
        for schema in crd.schemas.with(marker).filter(|schema| !schema.in_junctor) {
            let Some(choice) = schema.keyword(marker).and_then(Value::as_str) else { continue };
            let path = || schema.path.child(marker);
            if !schema.is(kind) {
                report.add(&path(), format!("`{marker}` needs `type: {kind}`")).help("remove it, or correct the type").help_in_rust("use `field::keyed` and `field::set` only on a list, and `field::atomic` on a list, map or struct");
            } else if !choices.contains(&choice) {
                report.add(&path(), format!("`{marker}` cannot be `{choice}`")).help(suggest::one_of(choice, choices));
            } else if matches!(choice, "set" | "map") && schema.items().is_some_and(Schema::is_nullable) {
                report
                    .add(
                        &schema.path.descend(&["items", "nullable"]),
                        format!("the items of a `{choice}` list cannot be nullable"),
                    )
                    .help("remove `nullable`, or make the list `atomic`")
                    .help_in_rust("hold `T` in place of `Option<T>`, or use `field::atomic`");
            }
        }
    }
}
