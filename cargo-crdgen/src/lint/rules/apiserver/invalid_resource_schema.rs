use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};
use crdgen_core::crd::{EMBEDDED, PRESERVE};
use crdgen_core::crd::{Edge, SchemaNode};
use crdgen_core::server::structure;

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
    for root in crd.schemas.iter().filter(|schema| schema.edge == Edge::Root) {
        if !root.is_embedded_resource() {
            resource(root, "the root", report);
        }
        if root.is_nullable() {
            report.add(&root.path.child("nullable"), "the root cannot be nullable").help("remove `nullable`");
        }
    }
    for embedded in crd.schemas.with(EMBEDDED).filter(|schema| schema.is_embedded_resource() && !schema.in_junctor) {
        resource(embedded, "an embedded resource", report);
        if !embedded.preserves_unknown_fields()
            && embedded.value["properties"].as_object().is_none_or(|fields| fields.is_empty())
        {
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
    let kind = schema.type_name().unwrap_or_default();
    // The root may be typeless on the same terms as any field.
    if kind != "object" && (schema.is_embedded_resource() || !kind.is_empty()) {
        report.add(&schema.path.child("type"), format!("{what} must be an object")).help("write `type: object`");
    }
    if let Some(values) = schema.get("additionalProperties") {
        report
            .add(&values.path, format!("{what} cannot have `additionalProperties`"))
            .help(format!("remove it; `{PRESERVE}: true` keeps unknown fields"));
    }
    for (field, kind) in [("apiVersion", "string"), ("kind", "string"), ("metadata", "object")] {
        if schema.value["properties"].get(field).is_some_and(|declared| declared["type"] != kind) {
            report
                .add(
                    &schema.path.descend(&["properties", field, "type"]),
                    format!("`{field}` of {what} must be of type {kind}"),
                )
                .help(format!("write `type: {kind}`"));
        }
    }
}
