use serde_json::Value;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};
use crdgen_core::crd::SchemaPath;
use crdgen_core::crd::{INT_OR_STRING, PRESERVE};
use crdgen_core::server::decode;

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
        let is_typeless = schema.value.get("type").is_none_or(|kind| kind.is_null() || kind == "");
        // A `$ref` stands for the whole schema, and has its own finding.
        if is_typeless && !schema.is_int_or_string() && !schema.preserves_unknown_fields() && !schema.has("$ref") {
            add(schema.value, &schema.path, report);
        }
        for (name, property) in schema.value["properties"].as_object().into_iter().flatten() {
            if property.is_null() {
                add(property, &schema.path.descend(&["properties", name]), report);
            }
        }
    }
}

fn add(schema: &Value, path: &SchemaPath, report: &mut Report) {
    let has = |keyword| !schema[keyword].is_null();
    let branches = || ["anyOf", "oneOf"].into_iter().filter_map(|keyword| schema[keyword].as_array()).flatten();
    let help = if has("properties") || has("additionalProperties") {
        "add `type: object`".to_owned()
    } else if has("items") {
        "add `type: array`".to_owned()
    } else if ["integer", "string"].iter().all(|kind| branches().any(|branch| branch["type"] == *kind)) {
        format!("add `{INT_OR_STRING}: true`")
    } else if let Some(sample) = [&schema["enum"][0], &schema["default"]].into_iter().find(|value| !value.is_null()) {
        format!("add `type: {}`", decode::kind_of(sample))
    } else {
        format!("add a `type`, or `{PRESERVE}: true` to admit any value")
    };
    report.add(&path.child("type"), "this schema has no `type`").help(help);
}
