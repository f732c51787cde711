use std::cell::LazyCell;
use std::collections::HashSet;

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::provider::{self, Required, describe};
use crate::lint::{Check, CrdUnderCheck, Report};
use crdgen_core::crd::{Edge, SchemaNode};

pub const RULE: Rule = Rule {
    name: "default-in-optional-object",
    profiles: &[Profile::Terraform],
    level: Level::Warning,
    summary: "An optional object holds a field with a default",
    explanation: "\
The provider carries such a field over from its state. When the object is added to an existing resource the apply fails,
and when it is removed **it stays in the cluster** (providers 2.25.2 to 3.1.0). If the object is a variant of a `oneOf`,
switching to another fails:

```text
Provider produced inconsistent result after apply: was null, but now cty.StringVal(\"d\")
must validate one and only one schema (oneOf). Found 2 valid alternatives
```

Give the object `default: {}` if it may always be present; in Rust, `#[serde(default)]` on a field that is not an
`Option`. Otherwise, and in a variant, leave the default to the operator. An empty string as the default, which built-in
references have for their `name`, gets only a note.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let mut fields: Vec<&SchemaNode<'_>> = crd.schemas.with("default").filter(|field| field.has("default")).collect();
    // Each object is reported once, at its worst.
    fields.sort_by_key(|field| field.value["default"] == "");
    let required = LazyCell::new(|| Required::of(crd));
    let mut reported = HashSet::new();
    for field in fields {
        let Some(object) = optional_holder(field, &required).filter(|_| provider::is_managed(crd, field)) else {
            continue;
        };
        if !reported.insert(&object.path) {
            continue;
        }
        let message = format!("Terraform cannot add or remove {} later, because of this default", describe(object));
        let draft = report.add(&field.path.child("default"), message);
        if object.parent().is_some_and(|parent| parent.has("oneOf")) {
            draft.help("a variant must have no defaults: remove this one, and apply it in the operator");
        } else {
            draft.help("give the object `default: {}`, or remove this default and apply it in the operator");
        }
        if field.value["default"] == "" {
            draft.level(Level::Note);
        }
    }
}

/// The nearest object that may be absent, if `field` is present whenever that object is.
fn optional_holder<'s, 'a>(field: &'s SchemaNode<'a>, required: &Required) -> Option<&'s SchemaNode<'a>> {
    if !matches!(field.edge, Edge::Property(_)) || field.depth > provider::DEEPEST_LEVEL {
        return None;
    }
    for object in field.ancestors() {
        let Edge::Property(name) = object.edge else { return None };
        if object.has("default") || (name == "spec" && object.depth == 2) {
            return None;
        }
        if !required.contains(object.value) {
            return Some(object);
        }
    }
    None
}
