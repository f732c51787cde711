use crdgen_core::crd::SchemaNode;
use crdgen_core::server::regex;

use super::{each_cel_pattern, each_schema};
use crate::finding::{Example, Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};
use crate::proof::{ExampleSearch, Route};
use crate::sample::{edit, texts};

pub const RULE: Rule = Rule {
    name: "vacuous-pattern",
    profiles: &[Profile::Apiserver],
    level: Level::Warning,
    summary: "A pattern matches every string, so it checks nothing",
    explanation: "\
A `pattern`, like CEL's `matches`, may match anywhere in a string. One that can match no characters at all, such as
`[a-z]*` or `^([0-9]+s)?`, therefore finds a match in any text, and the server accepts whatever is given.

Anchor the whole pattern with `^` and `$`. If it has alternatives, put them in a group first: `^(a|b)?$`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

/// Strings that the author of a pattern seldom means to allow.
const STRANGE: [&str; 4] = ["?! ?!", "?", "\n", texts::ODD];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let help = |pattern: &str| {
        if crd.prover.matches_everything(&anchored(pattern)) {
            return "remove it".to_owned();
        }
        format!("anchor it, as in `{}`, or remove it", anchored(pattern))
    };
    each_schema(crd, "pattern", |node, search| {
        let Some(pattern) = node.pattern().filter(|pattern| crd.prover.matches_everything(pattern)) else { return };
        let draft = report.add(&node.path.child("pattern"), "this pattern matches every string, so it checks nothing");
        draft.help(help(pattern));
        if let Some(example) = example(node, pattern, search) {
            draft.example(example);
        }
    });
    each_cel_pattern(crd, |pattern, path, span| {
        if crd.prover.matches_everything(pattern) {
            let message = "this pattern matches every string, so `matches` is always true";
            report.add(path, message).within(span).help(help(pattern));
        }
    });
}

fn anchored(pattern: &str) -> String {
    if pattern.contains('|') {
        return format!("^({pattern})$");
    }
    let (start, end) = (if pattern.starts_with('^') { "" } else { "^" }, if pattern.ends_with('$') { "" } else { "$" });
    format!("{start}{pattern}{end}")
}

/// A resource that is stored, though the anchored pattern would refuse it.
fn example(node: &SchemaNode<'_>, pattern: &str, search: &ExampleSearch<'_>) -> Option<Example> {
    let field = Route::to(node).field();
    let valid = search.valid_with(&field)?;
    let unmeant = STRANGE.into_iter().filter(|text| regex::is_match(&anchored(pattern), text) == Some(false));
    let mut resources = unmeant.map(|text| edit::with(&valid, &field, text.into()));
    let stored =
        resources.find(|resource| search.affords(resource) && search.endpoint.write(None, resource).is_stored())?;
    Some(Example::new(stored, field))
}
