use crdgen_core::crd::{EMBEDDED, INT_OR_STRING, LIST_KEYS, LIST_TYPE, MAP_TYPE, PRESERVE, VALIDATIONS};
use crdgen_core::server::{Feature, structure};
use serde_json::Value;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "structure-in-junctor",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "`allOf`, `anyOf`, `oneOf` or `not` holds more than checks of a value",
    explanation: "\
The structure of a resource must be readable without its junctors. Inside one there can be no `type`, `description`,
`title`, `default`, `nullable`, `additionalProperties`, `x-kubernetes-` keyword or property named `metadata`:

```text
anyOf[0].type: Forbidden: must be empty to be structural
```

Declare the union of all fields outside, and keep only `required`, `enum` and bounds in the branches. The one
exception is `anyOf: [{type: integer}, {type: string}]`, exactly so. Kubernetes 1.31 and later also let
`additionalProperties: false` pass.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let version = crd.options.kube_version;
    for schema in crd.schemas.iter().filter(|schema| schema.in_junctor) {
        if structure::is_int_or_string_branch(schema, version) {
            continue;
        }
        for keyword in structure::structural_keywords(schema.value, true, version) {
            if let Some(help) = help(keyword, &schema.value[keyword]) {
                report
                    .add(
                        &schema.path.child(keyword),
                        format!("`{keyword}` cannot stand inside `allOf`, `anyOf`, `oneOf` or `not`"),
                    )
                    .at_key()
                    .help(help);
            }
        }
        if schema.property("metadata").is_some() {
            report
                .add(
                    &schema.path.descend(&["properties", "metadata"]),
                    "a field named `metadata` cannot be checked inside a junctor",
                )
                .help("check it with a rule in `x-kubernetes-validations`, or rename it");
        }
    }
}

/// What to do about a keyword, if it is one that a junctor cannot hold.
fn help(keyword: &str, value: &Value) -> Option<String> {
    const MOVE: &str = "move it out, to the schema of the field itself";
    Some(match keyword {
        "type" => format!("{MOVE}; for a value of several types, use `{INT_OR_STRING}` or `{PRESERVE}` there"),
        "additionalProperties" if value == false => {
            format!("remove it; it is accepted here only from Kubernetes {}", Feature::ClosedObjectInJunctor.since())
        }
        LIST_KEYS | VALIDATIONS => value.get(0).map(|_| MOVE)?.to_owned(),
        "additionalProperties"
        | "default"
        | "description"
        | "nullable"
        | "title"
        | EMBEDDED
        | INT_OR_STRING
        | LIST_TYPE
        | MAP_TYPE
        | PRESERVE => MOVE.to_owned(),
        _ => return None,
    })
}
