use std::collections::BTreeMap;

use crdgen_core::crd::terraform::DEEPEST_LEVEL;
use crdgen_core::crd::{Edge, Schema, SchemaNode, Step};

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::provider::{self, describe};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "default-in-optional-object",
    profiles: &[Profile::Terraform],
    level: Level::Warning,
    summary: "An optional object holds a field with a default",
    explanation: "\
This is a fault of the provider, and it needs a manifest that leaves the defaulted field out. If such a manifest adds the
object to an existing resource, the apply fails. If it removes the object, **the object stays in the cluster** (providers
2.25.2 to 3.1.0). If the object is a variant of a `oneOf`, switching to another fails:

```text
Provider produced inconsistent result after apply: was null, but now cty.StringVal(\"d\")
must validate one and only one schema (oneOf). Found 2 valid alternatives
```

Users of Terraform avoid it by writing the field out. To spare them, leave the default to the operator (in Rust,
`field::no_default`), or give the object `default: {}` if it may always be present.

Most CRDs have such a field, so this is a note unless you name the `terraform` profile. An empty string as the default,
which built-in references have for their `name`, is always a note.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let mut objects: BTreeMap<Vec<&Step>, (&SchemaNode<'_>, Vec<&SchemaNode<'_>>)> = BTreeMap::new();
    for field in crd.schemas.with("default").filter(|field| field.default().is_some()) {
        if let Some(object) = optional_holder(field).filter(|_| provider::is_managed(crd, field)) {
            objects.entry(object.path.steps()).or_insert((object, Vec::new())).1.push(field);
        }
    }
    for (object, mut fields) in objects.into_values() {
        // Each object is reported once, at its worst.
        fields.sort_by_key(|field| defaults_to_empty_text(field));
        let level = if defaults_to_empty_text(fields[0]) { Level::Note } else { provider::level_of_common_fault(crd) };
        let names: Vec<String> = fields.iter().map(|field| describe(field)).collect();
        let message = format!(
            "Terraform cannot add or remove {} later with a manifest that leaves {} to its default",
            describe(object),
            names[0]
        );
        let names = names.join(", ");
        let or_whole = if can_default_to_empty(object) { "; or give the object `default: {}`" } else { "" };
        report
            .add(&fields[0].path.child("default"), message)
            .level(level)
            .help(format!("remove the default of {names}, and apply it in the operator{or_whole}"))
            .help_in_rust(format!(
                "put `#[schemars(transform = field::no_default)]` on {names}; serde still applies it"
            ));
    }
}

/// The nearest object that may be absent, if `field` is present whenever that object is.
fn optional_holder<'s, 'a>(field: &'s SchemaNode<'a>) -> Option<&'s SchemaNode<'a>> {
    if !matches!(field.edge, Edge::Property(_)) || field.depth > DEEPEST_LEVEL {
        return None;
    }
    for object in field.ancestors() {
        let Edge::Property(name) = object.edge else { return None };
        if object.default().is_some() || (name == "spec" && object.depth == 2) {
            return None;
        }
        if !object.is_required {
            return Some(object);
        }
    }
    None
}

fn defaults_to_empty_text(field: &SchemaNode<'_>) -> bool {
    field.default().is_some_and(|default| default == "")
}

/// Whether `{}` is sure to be a valid value, and the object is no variant of its parent.
fn can_default_to_empty(object: &SchemaNode<'_>) -> bool {
    let has_conditions = |schema: Schema<'_>| schema.one_of().len() + schema.any_of().len() + schema.rules().len() > 0;
    object.required().next().is_none()
        && !has_conditions(object.schema)
        && !object.parent().is_some_and(|parent| has_conditions(parent.schema))
}
