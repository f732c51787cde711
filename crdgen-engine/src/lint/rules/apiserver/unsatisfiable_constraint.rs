use crdgen_core::crd::SchemaNode;
use crdgen_core::server::decode;
use serde_json::Value;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "unsatisfiable-constraint",
    profiles: &[Profile::Apiserver],
    level: Level::Warning,
    summary: "A constraint refuses values that it was plainly meant to admit",
    explanation: "\
The server does not check that a schema makes sense. It accepts a minimum above the maximum, an `enum` choice of
another type, and a `multipleOf` that is not positive, and then refuses the resources. It also turns a bound into an
integer when the value is written as one: a `maximum` of 2^63 or more overflows, and a `multipleOf` below 1 becomes 0:

```text
spec.size in body should be less than or equal to -9223372036854775808
```

Correct the constraint. Leave out a bound that only restates the range of a 64-bit integer.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

const RANGES: [(&str, &str); 4] =
    [("minimum", "maximum"), ("minLength", "maxLength"), ("minItems", "maxItems"), ("minProperties", "maxProperties")];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    // In a junctor or without a type, a constraint that nothing meets is the way to rule out one kind of value.
    let typed = |keyword| {
        crd.schemas
            .with(keyword)
            .filter(|schema| !schema.in_junctor && schema.has("type") && !schema.is_int_or_string())
    };
    let number = |schema: &SchemaNode<'_>, keyword: &str| schema.keyword(keyword).and_then(Value::as_f64);
    for (min, max) in RANGES {
        for schema in
            typed(min).filter(|schema| number(schema, min).zip(number(schema, max)).is_some_and(|(min, max)| min > max))
        {
            report
                .add(&schema.path.child(min), format!("`{min}` is above `{max}`, so no value fits"))
                .help("swap them")
                .help_in_rust("swap `min` and `max` in `#[schemars(…)]`");
        }
    }
    for schema in
        typed("maximum").filter(|schema| number(schema, "maximum").is_some_and(|bound| bound >= i64::MAX as f64))
    {
        report
            .add(
                &schema.path.child("maximum"),
                "this `maximum` overflows in the server, which then refuses every integer",
            )
            .help("remove it")
            .help_in_rust("leave `max` out of `#[schemars(range(…))]`");
    }
    for schema in typed("multipleOf").filter(|schema| number(schema, "multipleOf").is_some_and(|factor| factor < 1.0)) {
        report
            .add(&schema.path.child("multipleOf"), "with a `multipleOf` below 1, the server refuses every whole number")
            .help("remove it, or count in a smaller unit");
    }
    for schema in typed("enum") {
        let kind = schema.type_name().unwrap_or_default();
        let choices = schema.choices().iter().enumerate();
        for (index, choice) in choices.filter(|(_, choice)| !can_be(choice, kind)) {
            report
                .add(
                    &schema.path.child("enum").index(index),
                    format!("the choice {} is not of type {kind}", decode::excerpt(choice)),
                )
                .help(if kind == "string" { "put it in quotes" } else { "correct the choice or the type" });
        }
    }
}

/// A null is let be, as generators list it beside `nullable`.
fn can_be(choice: &Value, kind: &str) -> bool {
    choice.is_null() || decode::kind_of(choice) == kind || (choice.is_number() && matches!(kind, "number" | "integer"))
}
