use crdgen_core::crd::Edge;

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::openapi;
use crate::lint::{Check, OpenApi, Report};

pub const RULE: Rule = Rule {
    name: "openapi-unknown-keyword",
    profiles: &[Profile::Kubectl],
    level: Level::Error,
    summary: "An API publishes a keyword that OpenAPI v2 lacks",
    explanation: "\
The server turns `/openapi/v2` into protobuf for kubectl, and cannot if any aggregated API publishes `nullable`, `oneOf`,
`anyOf`, `not`, `const`, `prefixItems` or another keyword from later JSON Schema. Then `kubectl apply` of any `List`
**fails for the whole cluster**, and with kubectl 1.25 every apply does:

```text
error validating data: the server is currently unable to handle the request
```

Leave the keyword out. `allOf` and extensions that start with `x-` are fine.",
};

pub const CHECKS: &[Check] = &[Check::OpenApi(check)];

#[rustfmt::skip]
const KEYWORDS: [&str; 30] = [
    "$ref", "additionalProperties", "allOf", "default", "description", "discriminator", "enum", "example",
    "exclusiveMaximum", "exclusiveMinimum", "externalDocs", "format", "items", "maxItems", "maxLength", "maxProperties",
    "maximum", "minItems", "minLength", "minProperties", "minimum", "multipleOf", "pattern", "properties", "readOnly",
    "required", "title", "type", "uniqueItems", "xml",
];

fn check(document: &OpenApi<'_>, report: &mut Report) {
    let keywords = document.schemas.keywords();
    for keyword in keywords.into_iter().filter(|keyword| !KEYWORDS.contains(keyword) && !keyword.starts_with("x-")) {
        for schema in document.schemas.with(keyword) {
            let is_inside_another =
                schema.lineage().any(|schema| matches!(schema.edge, Edge::AnyOf | Edge::OneOf | Edge::Not));
            // The aggregator drops `nullable: false` before it converts the document.
            if is_inside_another || (keyword == "nullable" && !schema.is_nullable()) {
                continue;
            }
            let message =
                format!("{} uses `{keyword}`, which breaks `/openapi/v2` for kubectl", openapi::owner(&schema.path));
            report.add(&schema.path.child(keyword), message).at_key().help("leave it out of the v2 document");
        }
    }
}
