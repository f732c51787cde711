use std::cell::LazyCell;

use crdgen_core::crd::JsonType;
use crdgen_core::server::{structure, suggest};

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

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
    for schema in crd.schemas.with("required").filter(|schema| schema.is(JsonType::Object) && !schema.in_junctor) {
        let slot = LazyCell::new(|| schema.slot().filter(|_| structure::enclosing_resource(schema).is_none()));
        for (index, name) in schema.required().enumerate() {
            if schema.property(name).is_none() && slot.is_some_and(|slot| slot.field(name).is_none()) {
                let message = format!("`{name}` is required but not declared, so it is always pruned");
                report
                    .add(&schema.path.child("required").index(index), message)
                    .help(suggest::field_of(name, schema.value, "declare it in `properties`"))
                    .help_in_rust(suggest::field_of(
                        name,
                        schema.value,
                        "give the struct that field, or stop requiring it",
                    ));
            }
        }
    }
}
