use crdgen_core::crd::{Child, Edge, Located, Schema, Slot};
use crdgen_core::server::suggest;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "undeclared-in-junctor",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A junctor checks a field that is not declared outside it",
    explanation: "\
A field, or `items`, that appears inside `allOf`, `anyOf`, `oneOf` or `not` must also be declared outside. The server
enforces that for the junctors of the root:

```text
properties[size]: Required value: because it is defined in openAPIV3Schema.anyOf[0].properties[size]
```

Deeper down it accepts the CRD but prunes the field before the junctor sees it, which is a warning. Declare the field
in `properties` beside the junctor.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for keyword in ["allOf", "anyOf", "oneOf", "not"] {
        for outer in crd.schemas.with(keyword).filter(|schema| !schema.in_junctor) {
            let Some(junctor) = outer.get(keyword) else { continue };
            for branch in junctor.items().chain([junctor.clone()]) {
                compare(&branch, outer.schema, outer.edge == Edge::Root, report);
            }
        }
    }
}

/// Reports what `branch` describes and `outer`, the schema of the same value outside any junctor, does not.
fn compare(branch: &Located<'_>, outer: Schema<'_>, is_enforced: bool, report: &mut Report) {
    let keeps_unknown = Slot::value(outer).child(Child::Other).is_some();
    for (name, field) in branch.get("properties").iter().flat_map(Located::members) {
        if outer.property(name).is_some() || (keeps_unknown && !is_enforced) {
            continue;
        }
        report
            .add(&field.path, format!("`{name}` is checked inside a junctor, but not declared outside it"))
            .level(if is_enforced { Level::Error } else { Level::Warning })
            .help(suggest::field_of(
                name,
                outer.value,
                "declare it, with its `type`, in `properties` beside the junctor",
            ));
    }
    for (edge, inner) in branch.subschemas() {
        let declared = match edge {
            Edge::Property(name) => outer.property(name),
            Edge::Items => outer.items(),
            Edge::Values => continue,
            _ => Some(outer),
        };
        if let Some(declared) = declared.filter(|declared| declared.value.is_object()) {
            compare(&inner, declared, is_enforced, report);
        } else if edge == Edge::Items && is_enforced {
            report
                .add(&inner.path, "`items` is checked inside a junctor, but not declared outside it")
                .help("declare `items` beside the junctor");
        }
    }
}
