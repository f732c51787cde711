use crdgen_core::crd::{Located, SchemaNode, SchemaNodes};
use serde_json::Value;

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::{openapi, provider};
use crate::lint::{Check, CrdUnderCheck, Edit, OpenApi, Report};

pub const RULE: Rule = Rule {
    name: "negative-limit",
    profiles: &[Profile::Terraform],
    level: Level::Error,
    summary: "A length or count limit is negative",
    explanation: "\
The server accepts a negative `minLength`, `maxLength`, `minItems`, `maxItems`, `minProperties` or `maxProperties`, and
publishes it at `/openapi/v2`. The provider reads that whole document, so **every `kubernetes_manifest` in the cluster
stops planning**, whatever its kind (providers 2.7.1 to 3.1.0):

```text
cannot get OpenAPI foundry: failed construct OpenAPI foundry: json: cannot unmarshal number -1 into Go value of type uint64
```

In a part of the schema that is not published there, it stops only the plans of this CRD's resources.

Use 0 or more. `fix` removes a negative minimum, which limits nothing.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check), Check::OpenApi(check_served)];

const LIMITS: [&str; 6] = ["minLength", "maxLength", "minItems", "maxItems", "minProperties", "maxProperties"];
const HELP: &str = "use 0 or more, or remove the limit";

fn negative<'s, 'a>(
    schemas: &'s SchemaNodes<'a>,
) -> impl Iterator<Item = (&'s SchemaNode<'a>, &'static str, Located<'a>)> {
    LIMITS.into_iter().flat_map(move |keyword| {
        let is_negative = move |schema: &&SchemaNode<'_>| {
            schema.keyword(keyword).and_then(Value::as_f64).is_some_and(|limit| limit < 0.0)
        };
        schemas
            .with(keyword)
            .filter(is_negative)
            .filter_map(move |schema| Some((schema, keyword, schema.get(keyword)?)))
    })
}

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for (schema, keyword, limit) in negative(&crd.schemas) {
        let draft = report.add(&limit.path, format!("Terraform cannot read a schema with a negative `{keyword}`"));
        draft.help(HELP);
        if !provider::is_served(crd, schema) {
            draft.level(Level::Note);
        }
        if keyword.starts_with("min") {
            draft.edit(Edit::Remove(limit.path));
        }
    }
}

fn check_served(document: &OpenApi<'_>, report: &mut Report) {
    for (_, keyword, limit) in negative(&document.schemas).filter(|(schema, ..)| openapi::is_read_by_provider(schema)) {
        let owner = openapi::owner(&limit.path);
        report
            .add(&limit.path, format!("{owner} has a negative `{keyword}`, which stops every Terraform plan"))
            .help(HELP);
    }
}
