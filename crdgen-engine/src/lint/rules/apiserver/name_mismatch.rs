use crdgen_core::server::NameSyntax;
use serde_json::Value;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "name-mismatch",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "The CRD's name is not its plural and its group",
    explanation: "\
The server derives the one name that a CRD may have:

```text
metadata.name: Invalid value: \"kite.example.com\": must be spec.names.plural+\".\"+spec.group
```

Set `metadata.name` to `<plural>.<group>`, which may have at most 253 characters. `generateName` cannot be used.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let (plural, group) = (crd.plural(), crd.group());
    // A bad part has its own finding.
    if !NameSyntax::LetterLabel.admits(plural) || !NameSyntax::Subdomain.admits(group) {
        return;
    }
    let expected = format!("{plural}.{group}");
    let path = |field| crd.root.path.descend(&["metadata", field]);
    if crd.name() != expected {
        report
            .add(&path("name"), "`metadata.name` must be the plural, a dot and the group")
            .help(format!("write `name: {expected}`"));
    } else if !NameSyntax::Subdomain.admits(&expected) {
        report
            .add(&path("name"), "`metadata.name` is longer than 253 characters")
            .help("shorten the group or the plural")
            .help_in_rust("shorten `group` or `plural` in `#[kube(…)]`");
    }
    if path("generateName")
        .find(crd.value)
        .and_then(Value::as_str)
        .is_some_and(|prefix| !prefix.is_empty() && prefix != expected)
    {
        report.add(&path("generateName"), "a CRD's name cannot be generated").help("remove `generateName`");
    }
}
