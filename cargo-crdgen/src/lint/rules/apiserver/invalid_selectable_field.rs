use serde_json::Value;
use std::collections::HashSet;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};
use crdgen_core::server::Feature;
use crdgen_core::server::suggest;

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
    for version in crd
        .versions()
        .map(crdgen_core::crd::Version::located)
        .filter(|_| Feature::SelectableFieldsDecoded.is_in(kube_version))
    {
        let Some(fields) = version.get("selectableFields").filter(|fields| fields.items().next().is_some()) else {
            continue;
        };
        if kube_version < since {
            report
                .add(
                    &fields.path,
                    format!("Kubernetes {kube_version} discards `selectableFields`, which works from {since}"),
                )
                .level(Level::Warning)
                .help(format!("require Kubernetes {since}, or select by label"));
            continue;
        }
        let mut seen = HashSet::new();
        for field in fields.items() {
            let (text, path) = (field.text("jsonPath").unwrap_or_default(), field.path.child("jsonPath"));
            if let Err((fault, help)) = follow(text, &version.value["schema"]["openAPIV3Schema"]) {
                report.add(&path, format!("the selectable field `{text}` {fault}")).help(help);
            } else if !seen.insert(text) {
                report.add(&path, format!("the selectable field `{text}` is listed twice")).help("remove one");
            }
        }
        if seen.len() > MAX_FIELDS {
            report
                .add(&fields.path, format!("a version may have {MAX_FIELDS} selectable fields, not {}", seen.len()))
                .help("select the others by label");
        }
    }
}

/// Follows a path through the schema. The error is what is wrong, and the help.
fn follow(path: &str, mut schema: &Value) -> Result<(), (String, String)> {
    let fail = |fault: &str, help: &str| Err((fault.to_owned(), help.to_owned()));
    if !path.starts_with('.') || path.contains(['[', ']']) || path[1..].split('.').any(str::is_empty) {
        return fail("is not a plain dotted path", "write it as `.spec.<field>`; lists cannot be selected on");
    }
    if path.split('.').nth(1) == Some("metadata") {
        return fail("is in `metadata`", "remove it; the name and the namespace are always selectable");
    }
    for name in path[1..].split('.') {
        let properties = schema["properties"].as_object().filter(|properties| !properties.is_empty());
        let Some(next) = properties.map_or(schema.get("additionalProperties"), |properties| properties.get(name))
        else {
            let help = suggest::field_of(name, schema, "declare it in this version's schema");
            return fail(&format!("names `{name}`, which is not declared"), &help);
        };
        schema = next;
    }
    match schema["type"].as_str() {
        Some("string" | "integer" | "boolean") => Ok(()),
        _ => fail("is not a string, an integer or a boolean", "point it at a field of one of those types"),
    }
}
