use crdgen_core::crd::{AdditionalProperties, Child, Edge, JsonType, SchemaNode};

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::provider::{self, describe};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "pruned-content",
    profiles: &[Profile::Terraform, Profile::Kubectl],
    level: Level::Warning,
    summary: "A field looks open, but the server prunes what is put in it",
    explanation: "\
A nested `metadata: {type: object}` keeps none of its keys, labels included. `additionalProperties: true` keeps scalars,
but empties every object in it, even beside `x-kubernetes-preserve-unknown-fields`. kubectl refuses such a resource, and
Terraform fails after it has created it (provider 3.1.0):

```text
strict decoding error: unknown field \"spec.template.metadata.labels\"
Provider produced inconsistent result after apply: wrong final value type
```

Declare the fields, or write `x-kubernetes-preserve-unknown-fields: true` alone. `additionalProperties: true` without
that marker may be meant for scalars, and gets only a note.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for map in crd.schemas.with("additionalProperties") {
        if map.additional_properties() == AdditionalProperties::Allowed && provider::is_configured(crd, map) {
            let message =
                format!("the server empties an object that is put in {} under an undeclared key", describe(map));
            report
                .add(&map.path.child("additionalProperties"), message)
                .level(if map.preserves_unknown_fields() { Level::Warning } else { Level::Note })
                .help("replace `additionalProperties: true` with `x-kubernetes-preserve-unknown-fields: true`")
                .help_in_rust("hold the values as `serde_json::Value`");
        }
    }
    for metadata in crd.schemas.iter().filter(|schema| is_bare_metadata(schema) && provider::is_configured(crd, schema))
    {
        report
            .add(&metadata.path, format!("the server prunes every key of {}, labels included", describe(metadata)))
            .help("declare `labels`, `annotations` and the other fields that are used")
            .help_in_rust("give the field the type `ObjectMeta`, or a struct with the fields that are used");
    }
}

fn is_bare_metadata(schema: &SchemaNode<'_>) -> bool {
    schema.edge == Edge::Property("metadata")
        && schema.is(JsonType::Object)
        && !schema.has_properties()
        && schema.slot().is_some_and(|slot| slot.child(Child::Other).is_none())
}
