use crdgen_core::crd::{Located, SchemaPath};
use serde_json::Value;

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::openapi;
use crate::lint::{Check, OpenApi, Report};

pub const RULE: Rule = Rule {
    name: "openapi-value-type",
    profiles: &[Profile::Terraform],
    level: Level::Error,
    summary: "An API publishes a keyword with a value of the wrong type",
    explanation: "\
Newer JSON Schema allows a list of types, `true` as a schema, and a number for `exclusiveMinimum`. OpenAPI v2 does not.
The provider reads all of `/openapi/v2`, so with one of them in it **every `kubernetes_manifest` in the cluster stops
planning** (provider 3.1.0):

```text
cannot get OpenAPI foundry: failed construct OpenAPI foundry: json: cannot unmarshal array into Go value of type string
cannot get OpenAPI foundry: failed construct OpenAPI foundry: json: cannot unmarshal bool into Go value of type map[string]json.RawMessage
cannot get OpenAPI foundry: failed construct OpenAPI foundry: json: cannot unmarshal number into Go value of type bool
```

The aggregator cannot read most of these either, and then leaves the whole API out of the document.

Publish one `type`, `{}` for any value, and `minimum` with `exclusiveMinimum: true`.",
};

pub const CHECKS: &[Check] = &[Check::OpenApi(check)];

fn check(document: &OpenApi<'_>, report: &mut Report) {
    let mut refuse = |path: &SchemaPath, name: &str, expected: &str| {
        let owner = openapi::owner(path);
        let message = format!("{owner} stops every Terraform plan, because {name} is not {expected}");
        report.add(path, message).help(format!("publish {expected} here"));
    };
    let mut places = OpenApi::roots(&document.root);
    for schema in document.schemas.iter().filter(|schema| openapi::is_read_by_provider(schema)) {
        for (keyword, node) in schema.located().members().filter(|(_, node)| !node.value.is_null()) {
            if let Some((expected, fits)) = expectation(keyword)
                && !fits(node.value)
            {
                refuse(&node.path, &format!("`{keyword}`"), expected);
            }
            match keyword {
                "properties" => places.extend(node.members().map(|(_, property)| property)),
                "allOf" | "anyOf" | "oneOf" => places.extend(node.items()),
                "items" | "not" if !node.value.is_array() => places.push(node),
                _ => {}
            }
        }
    }
    for Located { path, .. } in places.iter().filter(|place| !place.value.is_object() && !place.value.is_null()) {
        refuse(path, "this schema", "an object, such as `{}`");
    }
    for (_, definition) in document.root.get("definitions").iter().flat_map(Located::members) {
        let target = definition.text("$ref").and_then(|reference| reference.rsplit('/').next());
        if target.is_some_and(|target| document.root.value["definitions"].get(target).is_none()) {
            refuse(&definition.path.child("$ref"), "`$ref`", "the name of a definition");
        }
        if let Some(kinds) = definition.get("x-kubernetes-group-version-kind").filter(|kinds| !kinds.value.is_array()) {
            refuse(&kinds.path, "`x-kubernetes-group-version-kind`", "a list");
        }
    }
}

type Expectation = (&'static str, fn(&Value) -> bool);

/// What the provider's parser needs `keyword` to hold.
fn expectation(keyword: &str) -> Option<Expectation> {
    Some(match keyword {
        "description" | "format" | "pattern" | "title" | "type" => ("one string", Value::is_string),
        "deprecated" | "exclusiveMaximum" | "exclusiveMinimum" | "nullable" | "readOnly" | "uniqueItems"
        | "writeOnly" => ("a boolean", Value::is_boolean),
        "maximum" | "minimum" | "multipleOf" => ("a number", Value::is_number),
        "maxItems" | "maxLength" | "maxProperties" | "minItems" | "minLength" | "minProperties" => {
            ("a whole number", |value| value.is_i64() || value.is_u64())
        }
        "allOf" | "anyOf" | "enum" | "oneOf" => ("a list", Value::is_array),
        "required" => {
            ("a list of names", |value| value.as_array().is_some_and(|names| names.iter().all(Value::is_string)))
        }
        "discriminator" | "externalDocs" | "properties" => ("an object", Value::is_object),
        "additionalProperties" => ("a schema or a boolean", |value| value.is_object() || value.is_boolean()),
        _ => return None,
    })
}
