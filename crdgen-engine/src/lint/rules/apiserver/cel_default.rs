use crdgen_core::server::cel::Fault;

use super::invalid_default::OR_NO_DEFAULT;
use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "cel-default",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "a default breaks a CEL rule",
    explanation: "\
The server runs the rules at and below each `default` on that default:

```text
default: Invalid value: \"object\": no such key: replicas evaluating rule: self.replicas > 0
```

It does not fill in the defaults further down first, so `default: {}` fails a rule that reads a field without \
`has(…)`. Transition rules run with the default as both `self` and `oldSelf`.

In the rare case that crdgen cannot run a rule within its limits, this is a warning.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let before = report.drafts.len();
    crd.report_cel(&[Fault::Default], report);
    for broken in &mut report.drafts[before..] {
        broken.help_in_rust(format!("change the default or the rule, {OR_NO_DEFAULT}"));
    }
    let errors = report.drafts.len();
    crd.report_cel(&[Fault::Unchecked], report);
    for unchecked in &mut report.drafts[errors..] {
        unchecked.level(Level::Warning);
    }
}
