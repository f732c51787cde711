use crdgen_core::crd::{SchemaNode, SizeBounds};
use crdgen_core::server::Cause;

use super::{each_cel_pattern, each_schema};
use crate::finding::{Example, Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};
use crate::proof::{ExampleSearch, Route};
use crate::sample::Demand;

pub const RULE: Rule = Rule {
    name: "unmatchable-pattern",
    profiles: &[Profile::Apiserver],
    level: Level::Warning,
    summary: "A pattern matches no string, so its field can never be set",
    explanation: "\
The server compiles any pattern that is well formed, and then refuses every string if none can match. Most often something
stands before `^` or after `$`: the slashes of `/^[a-z]+$/`, a space, or the line break that ends a YAML block scalar. A
pattern may also match only strings that `minLength` or `maxLength` refuses.

Take away what is outside the anchors, write a literal `^` or `$` as `\\^` or `\\$`, or correct the bounds.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

const HELP: &str = "remove whatever stands before `^` or after `$`, or escape an anchor that is meant as a character";

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let matches_nothing = |pattern: &str| crd.prover.matches_nothing(pattern, SizeBounds::default());
    each_schema(crd, "pattern", |node, search| {
        let Some(pattern) = node.pattern().filter(|it| crd.prover.matches_nothing(it, node.length())) else { return };
        let (message, help) = if matches_nothing(pattern) {
            ("this pattern matches no string, so the server refuses them all", HELP)
        } else {
            (
                "this pattern matches no string of the allowed length, so the server refuses them all",
                "correct the pattern, or `minLength` and `maxLength`",
            )
        };
        let draft = report.add(&node.path.child("pattern"), message).help(help);
        if let Some(example) = example(node, search) {
            draft.example(example);
        }
    });
    each_cel_pattern(crd, |pattern, path, span| {
        if matches_nothing(pattern) {
            report.add(path, "this pattern matches no string, so `matches` is always false").within(span).help(HELP);
        }
    });
}

/// A resource that only this pattern makes the server refuse.
fn example(node: &SchemaNode<'_>, search: &ExampleSearch<'_>) -> Option<Example> {
    if search.is_spent() {
        return None;
    }
    let field = Route::to(node).field();
    let text = "a".repeat(node.length().min.unwrap_or(1).clamp(1, 1000) as usize);
    let resource = search.sampler.draft(&[Demand::value(field.clone(), text.into())]);
    let verdict = search.affords(&resource).then(|| search.endpoint.write(None, &resource))?;
    match verdict.violations() {
        [only] if only.cause == Cause::Pattern && only.schema_path.as_ref() == Some(&node.path) => {
            Some(Example::new(resource, field))
        }
        _ => None,
    }
}
