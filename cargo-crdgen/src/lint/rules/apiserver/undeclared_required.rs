use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};
use crdgen_core::crd::{Edge, SchemaNode};
use crdgen_core::crd::{RESOURCE_FIELDS, member_schema, strings};
use crdgen_core::server::structure;
use crdgen_core::server::suggest;

pub const RULE: Rule = Rule {
    name: "undeclared-required",
    profiles: &[Profile::Apiserver],
    level: Level::Warning,
    summary: "A required field is not declared, so no resource can have it",
    explanation: "\
The server accepts a `required` that names a field missing from `properties`. It then prunes that field from each
resource, and refuses the resource for lacking it:

```text
spec.colour: Required value
```

Declare the field, or correct its name in `required`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for schema in
        crd.schemas.with("required").filter(|schema| schema.type_name() == Some("object") && !schema.in_junctor)
    {
        for (index, name) in strings(&schema.value["required"]).enumerate() {
            let is_kept = member_schema(schema.value, name).is_some()
                || preserves(schema)
                || (structure::is_resource(schema) && RESOURCE_FIELDS.contains(&name))
                || structure::enclosing_resource(schema).is_some();
            if !is_kept {
                report
                    .add(
                        &schema.path.child("required").index(index),
                        format!("`{name}` is required but not declared, so it is always pruned"),
                    )
                    .help(suggest::field_of(name, schema.value, "declare it in `properties`"));
            }
        }
    }
}

/// Preserving reaches down through lists.
fn preserves(schema: &SchemaNode<'_>) -> bool {
    schema.preserves_unknown_fields() || (schema.edge == Edge::Items && schema.parent().is_some_and(preserves))
}
