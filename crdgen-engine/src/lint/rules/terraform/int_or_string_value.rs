use crdgen_core::crd::{Edge, INT_OR_STRING, SchemaNode};

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::provider::{self, describe};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "int-or-string-value",
    profiles: &[Profile::Terraform],
    level: Level::Warning,
    summary: "Terraform turns a string of digits into a number here",
    explanation: "\
The provider holds an int-or-string value as text, and sends whatever looks like a number as one. `\"123\"` is stored as
`123` with no error, `12345678901` as `\"1.23456789e+10\"`, and `\"007\"` fails (providers 2.25.2 to 3.1.0; 2.8.0 for the
strings):

```text
Provider produced inconsistent result after apply: was cty.StringVal(\"007\"), but now cty.StringVal(\"7\")
```

For a port or a quantity that rarely matters, so it is a note. It is a warning for a tuple whose positions no rule checks,
because its string members are changed too.

Where the difference matters, drop `x-kubernetes-int-or-string` and write `x-kubernetes-preserve-unknown-fields: true`
with no `type`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let untyped = crd.schemas.with(INT_OR_STRING).filter(|schema| schema.is_int_or_string() && !schema.has("type"));
    for schema in untyped.filter(|schema| provider::is_managed(crd, schema)) {
        let draft = report.add(&schema.path, format!("Terraform stores `\"123\"` in {} as `123`", describe(schema)));
        if schema.edge == Edge::Items && schema.parent().is_some_and(is_unchecked_tuple) {
            draft
                .help("use an object with named fields; or, on the list, drop `type` and `items` and preserve unknown fields")
                .help_in_rust("use a struct with named fields in place of the tuple");
        } else {
            draft.level(Level::Note);
        }
    }
}

fn is_unchecked_tuple(list: &SchemaNode<'_>) -> bool {
    let count = list.item_count();
    count.min.is_some() && count.min == count.max && list.rules().len() == 0
}
