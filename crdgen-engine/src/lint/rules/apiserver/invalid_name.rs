use crdgen_core::crd::{Located, Version};
use crdgen_core::server::NameSyntax;
use serde_json::Value;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "invalid-name",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A group, version or resource name is missing or malformed",
    explanation: "\
These names become parts of URLs, so the server holds them to the syntax of DNS:

```text
spec.names.plural: Invalid value: \"Kites\": a DNS-1035 label must consist of lower case alphanumeric characters
```

The group is a domain with at least one dot. The plural, singular, short names, categories and versions are lower-case
labels that start with a letter. `kind` and `listKind` may have capitals, and must differ.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let spec = member(&crd.root, "spec");
    let group = member(&spec, "group");
    if require(&group, ("the group", "group"), NameSyntax::Subdomain, report).is_some_and(|group| !group.contains('.'))
    {
        report
            .add(&group.path, "the group must have at least one dot")
            .help("use a domain of yours, such as `example.com`")
            .help_in_rust("use a domain of yours, as in `#[kube(group = \"example.com\")]`");
    }
    for version in crd.versions().map(Version::located) {
        require(&member(&version, "name"), ("the version's name", "version"), NameSyntax::LetterLabel, report);
    }

    let names = member(&spec, "names");
    require(&member(&names, "plural"), ("the plural", "plural"), NameSyntax::LetterLabel, report);
    let kind = require(&member(&names, "kind"), ("the kind", "kind"), NameSyntax::Kind, report);
    let optional = |field| names.get(field).filter(|name| name.value != "");
    if let Some(singular) = optional("singular") {
        require(&singular, ("the singular", "singular"), NameSyntax::LetterLabel, report);
    }
    if let Some(list_kind) = optional("listKind") {
        if require(&list_kind, ("the list kind", "kind"), NameSyntax::Kind, report)
            .is_some_and(|name| Some(name) == kind)
        {
            report
                .add(&list_kind.path, "`listKind` must differ from `kind`")
                .help("remove it, and the server adds `List` to the kind");
        }
    } else if kind.is_some_and(|kind| !NameSyntax::Kind.admits(&format!("{kind}List"))) {
        report
            .add(&names.path.child("kind"), "the kind with `List` added is longer than 63 characters")
            .help("shorten the kind, or set a shorter `listKind`")
            .help_in_rust("shorten `#[kube(kind = \"…\")]` to 59 characters");
    }
    for (field, what) in [("shortNames", ("the short name", "shortname")), ("categories", ("the category", "category"))]
    {
        for name in names.list(field) {
            require(&name, what, NameSyntax::LetterLabel, report);
        }
    }
}

/// The member `name`, as a null if it is absent.
fn member<'a>(parent: &Located<'a>, name: &str) -> Located<'a> {
    Located { value: &parent.value[name], path: parent.path.child(name) }
}

/// The name at `node`, if it is a valid one. Otherwise it is reported. `what` it is called comes with
/// the option of `#[kube(…)]` that sets it.
fn require<'a>(
    node: &Located<'a>,
    (what, option): (&str, &str),
    syntax: NameSyntax,
    report: &mut Report,
) -> Option<&'a str> {
    let (message, name) = match node.value {
        Value::String(name) if syntax.admits(name) => return Some(name),
        Value::String(name) if !name.is_empty() => (format!("{what} `{name}` is malformed"), name.to_lowercase()),
        Value::String(_) | Value::Null => (format!("{what} is missing"), String::new()),
        _ => return None,
    };
    let draft = report.add(&node.path, message);
    if syntax.admits(&name) {
        draft.help(format!("write `{name}`")).help_in_rust(format!("write `#[kube({option} = \"{name}\")]`"));
    } else {
        let allowed = syntax.description();
        draft.help(format!("use {allowed}")).help_in_rust(format!("in `#[kube({option} = \"…\")]`, use {allowed}"));
    }
    None
}
