use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "properties-and-map",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A schema has both `properties` and `additionalProperties`",
    explanation: "\
An object is either a struct with named fields or a map. Beside `properties`, `additionalProperties` can only be
`true`:

```text
additionalProperties: Forbidden: additionalProperties and properties are mutual exclusive
```

`additionalProperties: false` is not needed, since the server prunes unknown fields. To keep them, use
`x-kubernetes-preserve-unknown-fields: true`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for schema in crd.schemas.with("additionalProperties") {
        let has_fields = schema.value["properties"].as_object().is_some_and(|fields| !fields.is_empty());
        let Some(values) = schema.get("additionalProperties").filter(|values| has_fields && values.value != true)
        else {
            continue;
        };
        report.add(&values.path, "`additionalProperties` cannot stand beside `properties`").help(
            match values.value.as_bool() {
                Some(_) => "remove it; the server prunes unknown fields",
                None => "move the map into a field of its own, or use `x-kubernetes-preserve-unknown-fields: true`",
            },
        );
    }
}
