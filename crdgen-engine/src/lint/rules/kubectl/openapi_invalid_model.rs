use crdgen_core::crd::Located;
use serde_json::Value;

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::openapi;
use crate::lint::{Check, OpenApi, Report};

pub const RULE: Rule = Rule {
    name: "openapi-invalid-model",
    profiles: &[Profile::Kubectl],
    level: Level::Error,
    summary: "An API publishes a definition that kubectl cannot model",
    explanation: "\
kubectl builds a model from every definition at `/openapi/v2`. If one fails, `kubectl apply` of any `List` **fails for
the whole cluster**, and with kubectl 1.25 every apply does:

```text
SchemaError(com.example.v1.Probe.ports): array should have exactly one sub-item
SchemaError(com.example.v1.Probe.name): definitions with multiple types aren't supported
SchemaError(com.example.v1.Probe.unit): Unknown primitive type: \"null\"
SchemaError(com.example.v1.Probe.spec): unknown model in reference: \"Missing\"
SchemaError(com.example.v1.Probe.spec): unallowed reference to non-definition \"#/components/schemas/Other\"
```

Give each list `items`, if only `{}`, and each schema at most one `type`. A `$ref` must name one of `#/definitions/`,
and have no `type` or `properties` beside it.",
};

pub const CHECKS: &[Check] = &[Check::OpenApi(check)];

fn check(document: &OpenApi<'_>, report: &mut Report) {
    let Some(definitions) = document.root.get("definitions") else { return };
    for (_, definition) in definitions.members() {
        model(&definition, definitions.value, report);
    }
}

/// Follows `schema` as far as kubectl does: not into junctors, tuples, or what its type makes meaningless.
fn model(schema: &Located<'_>, definitions: &Value, report: &mut Report) {
    let mut refuse = |keyword: &str, fault: String, help: &str| {
        let message = format!("{} {fault}, so kubectl cannot read `/openapi/v2`", openapi::owner(&schema.path));
        report.add(&schema.path.child(keyword), message).help(help);
    };
    if let Some(reference) = schema.text("$ref").filter(|reference| !reference.is_empty()) {
        if reference.strip_prefix("#/definitions/").is_none_or(|name| definitions.get(name).is_none()) {
            refuse(
                "$ref",
                format!("refers to `{reference}`, which is not a definition"),
                "name one of `#/definitions/`",
            );
        } else if let Some(keyword) = ["type", "properties"].into_iter().find(|keyword| schema.has(keyword)) {
            refuse(keyword, format!("has `{keyword}` beside `$ref`"), "keep only the `$ref`");
        }
        return;
    }
    let kind = match &schema.value["type"] {
        Value::Array(kinds) if kinds.len() > 1 => {
            return refuse("type", "has several types".to_owned(), "publish one, or none");
        }
        Value::Array(kinds) => kinds.first().and_then(Value::as_str),
        kind => kind.as_str(),
    };
    let inner: Vec<Located<'_>> = match (kind, schema.get("properties")) {
        (None | Some("object"), Some(properties)) => properties.members().map(|(_, property)| property).collect(),
        (Some("object"), None) => schema.get("additionalProperties").into_iter().collect(),
        (Some("array"), _) => match schema.get("items") {
            Some(items) => vec![items],
            None => return refuse("type", "has a list with no `items`".to_owned(), "add `items: {}`"),
        },
        (None | Some("string" | "number" | "integer" | "boolean"), _) => return,
        (Some(other), _) => return refuse("type", format!("has the type `{other}`"), "leave `type` out"),
    };
    inner.iter().for_each(|schema| model(schema, definitions, report));
}
