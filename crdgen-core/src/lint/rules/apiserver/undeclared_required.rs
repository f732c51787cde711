use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, Crd, Report, suggest};
use crate::model::{Edge, Schema};
use crate::server::{PRESERVE, RESOURCE_FIELDS, member_schema, strings, structure};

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

fn check(crd: &Crd<'_>, report: &mut Report) {
    for schema in
        crd.schemas.with("required").filter(|schema| schema.text("type") == Some("object") && !schema.in_junctor)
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
fn preserves(schema: &Schema<'_>) -> bool {
    schema.flag(PRESERVE) || (schema.edge == Edge::Items && schema.parent().is_some_and(preserves))
}
