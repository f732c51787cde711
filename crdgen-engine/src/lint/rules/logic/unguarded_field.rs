use crdgen_core::server::{Cause, Violation};

use super::{PlacedRule, each_rule};
use crate::finding::{Example, Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};
use crate::markdown::joined;
use crate::proof::{Access, ExampleSearch, FieldUse, Formula, Premises, Route, Sketch};
use crate::sample::mentioned_values;

pub const RULE: Rule = Rule {
    name: "unguarded-field",
    profiles: &[Profile::Apiserver],
    level: Level::Warning,
    summary: "A CEL rule reads a field that may be missing",
    explanation: "\
Reading a field that is not there is an error in CEL, and the server refuses a resource whose rule ends in an error. So
`self.min <= self.max` makes both fields required, whatever the schema says, and whoever leaves one out is told:

```text
spec: Invalid value: \"object\": no such key: max evaluating rule: self.min <= self.max
```

Say what the rule means without the field: `!has(self.max) || self.min <= self.max`, or `self.?max.orValue(0)`. If the
field must be there, require it or give it a default.

A read is fine if a guard anywhere in the rule covers it, since `||` and `&&` forgive an error on either side. It is also
fine if the schema or another rule refuses the resource anyway. The finding has a resource that is refused for no other
reason.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

/// The most fields of one rule that are looked into, and the most resources that are tried for each.
const MAX_SUSPECTS: usize = 12;
const TRIES: usize = 120;

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    each_rule(crd, |placed, search| {
        let suspects = suspects(crd, placed);
        let shown = suspects.iter().find_map(|(read, sketch)| Some((read, example(placed, search, sketch)?)));
        let Some((tried, (example, key))) = shown else { return };
        let read = suspects.iter().map(|(read, _)| read).find(|read| read.name == key).unwrap_or(tried);

        let guards = joined(suspects.iter().map(|(read, _)| format!("`{}`", read.guard)), "and");
        let message =
            format!("`{}` may be missing, and the rule then fails with \"no such key: {key}\"", read.spelling);
        report.add(&placed.path(), message).within(read.span.clone()).example(example).help(format!(
            "test {guards} in the rule, as in `!{} || …`, or require the field",
            parenthesised(&read.guard)
        ));
    });
}

fn parenthesised(guard: &str) -> String {
    if guard.contains(' ') { format!("({guard})") } else { guard.to_owned() }
}

/// A read of each field that may be missing unguarded, with what such a resource is like.
fn suspects<'a>(crd: &CrdUnderCheck<'a>, placed: &PlacedRule<'_, 'a>) -> Vec<(FieldUse, Sketch<'a>)> {
    let route = Route::to(placed.node);
    let mut question = crd.prover.ask(&route);
    let mut suspects: Vec<(FieldUse, Sketch<'a>)> = Vec::new();
    let mut looked_into = 0;
    for read in question.uses(question.subject(), placed.rule) {
        let Access::Read { misses } = &read.access else { continue };
        if *misses == Formula::Constant(false) || suspects.iter().any(|(known, _)| known.spelling == read.spelling) {
            continue;
        }
        // The first question is far cheaper, and settles most.
        let sketch = question
            .find(misses.clone(), Premises::Structure)
            .and_then(|_| question.find(misses.clone(), Premises::NoRuleIsFalse));
        suspects.extend(sketch.map(|sketch| (read, sketch.with_hints(mentioned_values(placed.rule)))));
        looked_into += 1;
        if looked_into == MAX_SUSPECTS {
            break;
        }
    }
    suspects
}

/// A resource that only missing keys make the server refuse, and the key that this rule misses in it.
fn example(placed: &PlacedRule<'_, '_>, search: &ExampleSearch<'_>, sketch: &Sketch<'_>) -> Option<(Example, String)> {
    let entry = placed.entry();
    let missing_key = |example: &Example| {
        let verdict = search.endpoint.judge(example)?;
        let key_of = |violation: &Violation| match &violation.cause {
            Cause::NoSuchKey { key } => Some(key.clone()),
            _ => None,
        };
        if !verdict.violations().iter().all(|violation| key_of(violation).is_some()) {
            return None;
        }
        verdict.violations().iter().find(|violation| violation.schema_path.as_ref() == Some(&entry)).and_then(key_of)
    };
    let example = search.find(sketch, TRIES, |example| missing_key(example).is_some())?;
    let key = missing_key(&example)?;
    Some((example, key))
}
