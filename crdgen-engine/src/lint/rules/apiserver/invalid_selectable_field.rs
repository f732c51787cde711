use std::collections::HashSet;

use crdgen_core::crd::{JsonType, Schema};
use crdgen_core::server::{Feature, suggest};

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "invalid-selectable-field",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A selectable field does not lead to a string, integer or boolean",
    explanation: "\
A version may have up to 8 selectable fields. Each is a dotted path, with no brackets, to a declared string, integer
or boolean outside `metadata`:

```text
selectableFields[0].jsonPath: Invalid value: \".spec.colour\": is an invalid path: does not refer to a valid field
```

Kubernetes 1.29 refuses `selectableFields`, and 1.30 discards it, which is a warning. It works from 1.31.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

const MAX_FIELDS: usize = 8;

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let (kube_version, since) = (crd.options.kube_version, Feature::SelectableFields.since());
    if !Feature::SelectableFieldsDecoded.is_in(kube_version) {
        return;
    }
    for version in crd.versions().filter(|version| version.selectable_fields().next().is_some()) {
        let list = version.path().child("selectableFields");
        if kube_version < since {
            report
                .add(&list, format!("Kubernetes {kube_version} discards `selectableFields`, which works from {since}"))
                .level(Level::Warning)
                .help(format!("require Kubernetes {since}, or select by label"));
            continue;
        }
        let mut seen = HashSet::new();
        for (index, field) in version.selectable_fields().enumerate() {
            let (fault, help) = match follow(field, version.schema()) {
                Err(refusal) => refusal,
                Ok(()) if seen.insert(field) => continue,
                Ok(()) => ("is listed twice".to_owned(), "remove one".to_owned()),
            };
            report
                .add(&list.index(index).child("jsonPath"), format!("the selectable field `{field}` {fault}"))
                .help_in_rust(format!("in `#[kube(selectable = \"…\")]`, {help}"))
                .help(help);
        }
        if seen.len() > MAX_FIELDS {
            report
                .add(&list, format!("a version may have {MAX_FIELDS} selectable fields, not {}", seen.len()))
                .help("select the others by label");
        }
    }
}

/// Follows a path through the schema. The error is what is wrong, and the help.
fn follow(path: &str, mut schema: Schema<'_>) -> Result<(), (String, String)> {
    let fail = |fault: &str, help: &str| Err((fault.to_owned(), help.to_owned()));
    if !path.starts_with('.') || path.contains(['[', ']']) || path[1..].split('.').any(str::is_empty) {
        return fail("is not a plain dotted path", "write it as `.spec.<field>`; lists cannot be selected on");
    }
    if path.split('.').nth(1) == Some("metadata") {
        return fail("is in `metadata`", "remove it; the name and the namespace are always selectable");
    }
    for name in path[1..].split('.') {
        let Some(next) = schema.follow(name) else {
            let help = suggest::field_of(name, schema.value, "name a field that this version has");
            return fail(&format!("names `{name}`, which is not declared"), &help);
        };
        schema = next;
    }
    match schema.json_type() {
        Some(JsonType::String | JsonType::Integer | JsonType::Boolean) => Ok(()),
        _ => fail("is not a string, an integer or a boolean", "point it at a field of one of those types"),
    }
}
