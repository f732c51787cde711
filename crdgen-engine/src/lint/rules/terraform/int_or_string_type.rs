use crdgen_core::crd::{INT_OR_STRING, JsonType, SchemaNode};

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::openapi;
use crate::lint::clients::provider::describe;
use crate::lint::{Check, CrdUnderCheck, Edit, OpenApi, Report};

pub const RULE: Rule = Rule {
    name: "int-or-string-type",
    profiles: &[Profile::Terraform],
    level: Level::Error,
    summary: "A field that takes a number or a string is typed as one of them",
    explanation: "\
`type: string` with `format: int-or-string` is how built-in types describe a port. In a CRD the format means nothing,
and only strings are allowed. The provider still obeys it and sends `\"80\"` as a number, so no numeric port can be set at
all (provider 3.1.0):

```text
Invalid value: \"integer\": spec.port in body must be of type string: \"integer\"
```

With `type: string` beside `x-kubernetes-int-or-string`, Terraform stores `80` as `\"80\"` (provider 3.1.0). When an
aggregated API uses the format and answers with a number, providers 2.7.1 and 2.8.0 fail with
`cannot convert payload from \"in64\" to \"tftypes.String\"`. Those two cases are warnings.

Write `x-kubernetes-int-or-string: true` with no `type`. `fix` respells it, and `SafeCrd` does so for `IntOrString`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check), Check::OpenApi(check_served)];

const HELP: &str = "write `x-kubernetes-int-or-string: true`, with no `type` and no `format`";

/// The built-in definition, which every provider knows by name.
const BUILT_IN: &str = "io.k8s.apimachinery.pkg.util.intstr.IntOrString";

fn has_format(schema: &SchemaNode<'_>) -> bool {
    schema.format() == Some("int-or-string") && schema.is(JsonType::String)
}

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let by_format = crd.schemas.with("format").filter(|schema| has_format(schema));
    let by_marker = crd.schemas.with(INT_OR_STRING).filter(|schema| schema.is_int_or_string() && !has_format(schema));
    for schema in by_format.chain(by_marker) {
        let Some(kind) = schema.json_type().filter(|kind| matches!(kind, JsonType::String | JsonType::Integer)) else {
            continue;
        };
        let field = describe(schema);
        let draft = if has_format(schema) {
            let message = format!("{field} takes only strings, but Terraform sends `\"80\"` as a number");
            report.add(&schema.path.child("format"), message)
        } else {
            let message = format!("{field} is marked int-or-string, but Terraform goes by `type: {kind}`");
            report.add(&schema.path.child("type"), message).level(Level::Warning)
        };
        draft.help(HELP).help_in_rust("give the field k8s-openapi's type `IntOrString`");
        // The server allows the marker in neither of these places.
        if schema.in_junctor || schema.preserves_unknown_fields() {
            continue;
        }
        draft.edit(Edit::Remove(schema.path.child("type")));
        if schema.format() == Some("int-or-string") {
            draft.edit(Edit::Remove(schema.path.child("format")));
        }
        if !schema.is_int_or_string() {
            draft.edit(Edit::Set(schema.path.child(INT_OR_STRING), true.into()));
        }
    }
}

fn check_served(document: &OpenApi<'_>, report: &mut Report) {
    let is_built_in = |schema: &SchemaNode<'_>| schema.path.last().and_then(|step| step.name()) == Some(BUILT_IN);
    for schema in document.schemas.with("format").filter(|schema| has_format(schema) && !is_built_in(schema)) {
        let message = format!("{} types an int-or-string value as a string", openapi::owner(&schema.path));
        report.add(&schema.path.child("format"), message).level(Level::Warning).help(HELP);
    }
}
