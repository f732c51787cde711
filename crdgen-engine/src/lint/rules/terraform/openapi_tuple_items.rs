use serde_json::Value;

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::openapi;
use crate::lint::{Check, OpenApi, Report};

pub const RULE: Rule = Rule {
    name: "openapi-tuple-items",
    profiles: &[Profile::Terraform],
    level: Level::Error,
    summary: "An API publishes `items` as a list of schemas",
    explanation: "\
An aggregated API server can publish a tuple as `items: [...]`, which a CRD cannot. The provider reads all of
`/openapi/v2`, so **every `kubernetes_manifest` in the cluster stops planning**, whatever its kind, even if the list has
one entry (providers 2.7.1 to 3.1.0):

```text
cannot get OpenAPI foundry: failed construct OpenAPI foundry: json: cannot unmarshal array into Go value of type map[string]json.RawMessage
```

Publish `items: {}` with `minItems` and `maxItems`. To find the API that does it:

```sh
kubectl get --raw /openapi/v2 | cargo crdgen lint -
```",
};

pub const CHECKS: &[Check] = &[Check::OpenApi(check)];

fn check(document: &OpenApi<'_>, report: &mut Report) {
    for schema in document.schemas.with("items").filter(|schema| schema.keyword("items").is_some_and(Value::is_array)) {
        if openapi::is_read_by_provider(schema) {
            let owner = openapi::owner(&schema.path);
            report
                .add(&schema.path.child("items"), format!("{owner} has tuple `items`, which stop every Terraform plan"))
                .help("publish `items: {}` with `minItems` and `maxItems`");
        }
    }
}
