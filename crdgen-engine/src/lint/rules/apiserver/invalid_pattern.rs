use std::collections::HashSet;

use crdgen_core::server::decode;
use crdgen_core::server::regex::{self, Fault};

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "invalid-pattern",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A `pattern` is not a regular expression in Go's syntax",
    explanation: "\
The server compiles patterns with Go, which has no look-around, back-references, possessive repetition or `\\u`
escapes, and counts only to 1000:

```text
must be a valid regular expression, but isn't: error parsing regexp: invalid or unsupported Perl syntax: `(?!`
```

Say what a look-ahead says with `not: {pattern: …}` or a CEL rule, and limit length with `maxLength`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let mut valid = HashSet::new();
    for schema in crd.schemas.with("pattern") {
        let Some(pattern) = schema.pattern().filter(|pattern| valid.insert(*pattern)) else { continue };
        if let Err(error) = regex::check(pattern, crd.options.kube_version) {
            valid.remove(pattern);
            let part = &pattern[error.span.clone()];
            let draft = report
                .add(
                    &schema.path.child("pattern"),
                    format!("Go cannot compile this pattern: {error} at {}", decode::excerpt(&part.into())),
                )
                .within(error.span)
                .help(help(error.fault, part));
            if let Some(help) = help_in_rust(error.fault, part) {
                draft.help_in_rust(help);
            }
        }
    }
}

/// The help for the faults whose remedy is not in the pattern itself.
fn help_in_rust(fault: Fault, part: &str) -> Option<&'static str> {
    match (fault, part.as_bytes().get(1)) {
        (Fault::GroupSyntax, _) => Some("Go has the flags `imsU` and no look-around; say the rest with `field::rule`"),
        (Fault::Escape, Some(b'1'..=b'9' | b'k')) => Some("Go has no back-references; use `field::rule`"),
        (Fault::RepeatCount, _) => {
            Some("count upwards and to at most 1000; `#[schemars(length(…))]` has no such limit")
        }
        (Fault::TooDeep | Fault::TooLarge, _) => Some("simplify the pattern, and check the rest in the operator"),
        _ => None,
    }
}

fn help(fault: Fault, part: &str) -> String {
    let help = match fault {
        Fault::TooNew(feature) => {
            return format!(
                "use `(?P<name>…)` and exact class names such as `\\p{{Greek}}`, or require Kubernetes {}",
                feature.since()
            );
        }
        Fault::UnclosedGroup | Fault::UnopenedGroup | Fault::UnclosedClass => {
            r"balance the brackets, or put `\` before a literal one"
        }
        Fault::Range => "put the lower end first, or a literal `-` last",
        Fault::ClassName => {
            r"use a category such as `\pL`, a script of one word such as `\p{Greek}`, or a class such as `[:alpha:]`"
        }
        Fault::Escape => match part.as_bytes().get(1) {
            Some(b'u' | b'U') => r"write a code point as `\x{20AC}`",
            Some(b'Z') => r"write `\z` or `$`",
            Some(b'1'..=b'9' | b'k') => "Go has no back-references; use a rule in `x-kubernetes-validations`",
            Some(b'd' | b's' | b'w' | b'p') => "a range cannot end in a class; put a literal `-` last",
            _ => r"remove the backslash, or write `\\` for a literal one",
        },
        Fault::GroupSyntax => "Go has the flags `imsU` and no look-around; use `not: {pattern: …}` or a CEL rule",
        Fault::GroupName => "use only letters, digits and `_` in a group's name",
        Fault::NothingToRepeat => r"this is not a glob: write `.*` for any text, or `\*` for a star",
        Fault::DoubleRepeat => "remove one, or put the first in a group; Go has no possessive repetition",
        Fault::RepeatCount => {
            "count upwards and to at most 1000, nested counts multiplied; `maxLength` has no such limit"
        }
        Fault::TooDeep | Fault::TooLarge => "split it into several patterns under `allOf` or `anyOf`",
    };
    help.to_owned()
}
