use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "tuple-items",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "`items` is a list of schemas",
    explanation: "\
JSON Schema spells a tuple as `items: [...]`, and schemars does so for Rust tuples. The server refuses it in a CRD:

```text
Forbidden: items must be a schema object and not an array
```

Give `items` one schema, and fix the length with `minItems` and `maxItems`. `SafeCrd` does this for every tuple.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for items in crd.schemas.with("items").filter_map(|schema| schema.get("items")) {
        if items.items().next().is_some() {
            report
                .add(&items.path, "`items` must be one schema, not a list of them")
                .help("give `items` one schema and set `minItems` and `maxItems`, or use an object with named fields");
        }
    }
}
