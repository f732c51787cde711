use crdgen_core::crd::JsonType;
use crdgen_core::server::suggest;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "unknown-type",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A schema's `type` is not one of the six that exist",
    explanation: "\
A schema has one of the types `string`, `integer`, `number`, `boolean`, `array` and `object`:

```text
type: Unsupported value: \"int\": supported values: \"array\", \"boolean\", \"integer\", \"number\", \"object\", \"string\"
```

There is no type `null`. Write `nullable: true` beside the type that the value otherwise has.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for schema in crd.schemas.with("type") {
        let Some(kind) = schema.type_name().filter(|_| schema.json_type().is_none()) else { continue };
        let meant = match kind {
            "int" | "int32" | "int64" | "uint" => "integer",
            "bool" => "boolean",
            "float" | "double" => "number",
            "list" => "array",
            "map" => "object",
            other => other,
        };
        let help = match kind {
            "null" => "write `nullable: true` beside another type".to_owned(),
            _ => suggest::one_of(meant, &JsonType::ALL.map(JsonType::name)),
        };
        report.add(&schema.path.child("type"), format!("unknown type `{kind}`")).help(help);
    }
}
