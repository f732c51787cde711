use crdgen_core::crd::{EMBEDDED, JsonType, PRESERVE, SchemaNode};
use crdgen_core::server::structure;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "invalid-resource-schema",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "The root, or an embedded resource, is not described as an object with fields",
    explanation: "\
A resource is an object with named fields. Its `apiVersion` and `kind`, if declared, are strings, and its `metadata`
is an object:

```text
openAPIV3Schema.type: Invalid value: \"string\": must be object at the root
```

Neither the root nor an embedded resource can be a map. The root cannot be nullable. An embedded resource needs
`properties` or `x-kubernetes-preserve-unknown-fields`, and cannot lie in the `metadata` of another.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for root in crd.schemas.roots() {
        if !root.is_embedded_resource() {
            resource(root, "the root", report);
        }
        if root.is_nullable() {
            report.add(&root.path.child("nullable"), "the root cannot be nullable").help("remove `nullable`");
        }
    }
    for embedded in crd.schemas.with(EMBEDDED).filter(|schema| schema.is_embedded_resource() && !schema.in_junctor) {
        resource(embedded, "an embedded resource", report);
        if !embedded.preserves_unknown_fields() && !embedded.has_properties() {
            report
                .add(&embedded.path.child("properties"), "this embedded resource has no fields")
                .help(format!("declare its `properties`, or add `{PRESERVE}: true`"));
        }
        if structure::enclosing_resource(embedded).is_some() {
            report
                .add(
                    &embedded.path.child(EMBEDDED),
                    "a resource cannot be embedded in `apiVersion`, `kind` or `metadata`",
                )
                .help(format!("remove `{EMBEDDED}`"));
        }
    }
}

fn resource(schema: &SchemaNode<'_>, what: &str, report: &mut Report) {
    // The root may be typeless on the same terms as any field.
    if !schema.is(JsonType::Object) && (schema.is_embedded_resource() || schema.type_name().is_some()) {
        report.add(&schema.path.child("type"), format!("{what} must be an object")).help("write `type: object`");
    }
    if let Some(values) = schema.get("additionalProperties") {
        report
            .add(&values.path, format!("{what} cannot have `additionalProperties`"))
            .help(format!("remove it; `{PRESERVE}: true` keeps unknown fields"));
    }
    for (field, kind) in [("apiVersion", JsonType::String), ("kind", JsonType::String), ("metadata", JsonType::Object)]
    {
        if schema.property(field).is_some_and(|declared| !declared.is(kind)) {
            report
                .add(
                    &schema.path.descend(&["properties", field, "type"]),
                    format!("`{field}` of {what} must be of type {kind}"),
                )
                .help(format!("write `type: {kind}`"));
        }
    }
}
