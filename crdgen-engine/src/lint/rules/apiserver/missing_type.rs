use crdgen_core::crd::{Child, INT_OR_STRING, JsonType, PRESERVE, Schema, SchemaPath};
use crdgen_core::server::decode;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "missing-type",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A schema does not say what type its value has",
    explanation: "\
A structural schema gives every field, list item and map value a `type`:

```text
properties[spec].type: Required value: must not be empty for specified object fields
```

Add one. Only a schema with `x-kubernetes-int-or-string` or `x-kubernetes-preserve-unknown-fields` may go without. A
`type` inside `anyOf` or `oneOf` does not count.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for schema in crd.schemas.iter().filter(|schema| !schema.in_junctor) {
        // A `type` that is no string has its own finding. So has a `$ref`, which stands for the whole schema.
        let is_typeless = schema.keyword("type").is_none_or(|written| written == "");
        if is_typeless && !schema.is_int_or_string() && !schema.preserves_unknown_fields() && !schema.has("$ref") {
            add(schema.schema, &schema.path, report);
        }
        for (name, property) in schema.properties().filter(|(_, property)| property.value.is_null()) {
            add(property, &Child::Field(name).schema_path(&schema.path), report);
        }
    }
}

fn add(schema: Schema<'_>, path: &SchemaPath, report: &mut Report) {
    let has_branch_of = |wanted: JsonType| schema.any_of().chain(schema.one_of()).any(|branch| branch.is(wanted));
    let sample = schema.choices().first().filter(|choice| !choice.is_null()).or(schema.default());
    let help = if schema.has("properties") || schema.has("additionalProperties") {
        "add `type: object`".to_owned()
    } else if schema.has("items") {
        "add `type: array`".to_owned()
    } else if has_branch_of(JsonType::Integer) && has_branch_of(JsonType::String) {
        format!("add `{INT_OR_STRING}: true`")
    } else if let Some(sample) = sample {
        format!("add `type: {}`", decode::kind_of(sample))
    } else {
        format!("add a `type`, or `{PRESERVE}: true` to admit any value")
    };
    report.add(&path.child("type"), "this schema has no `type`").help(help);
}
