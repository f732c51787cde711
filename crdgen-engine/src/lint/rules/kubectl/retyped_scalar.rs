use serde_json::Value;

use crate::document::scalar;
use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::mistyped;
use crate::lint::clients::written::Written;
use crate::lint::{Check, Edit, Report, WrittenCrd};

pub const RULE: Rule = Rule {
    name: "retyped-scalar",
    profiles: &[Profile::Kubectl, Profile::Terraform],
    level: Level::Error,
    summary: "Text has no quotes, and is read as something else",
    explanation: "\
kubectl and Terraform (1.15.5, provider 3.1.0) read YAML 1.1. Without quotes, `y`, `n`, `yes`, `no`, `on` and `off` are
booleans, `1.0`, `1e3` and `0777` are numbers, and `~` is null. Nothing reports it: a string `enum` gets a value that can
never match, and a property `on` is renamed `true`. Those are warnings.

A null as a key, and `.inf` or `.nan` as a value, are errors:

```text
error converting YAML to JSON: unsupported map key of type: %!s(<nil>)
Call to function \"yamldecode\" failed: mapping key cannot be null
```

Put the text in quotes. `fix` does.",
};

pub const CHECKS: &[Check] = &[Check::Written(check_values), Check::Written(check_text)];

const HELP: &str = "put it in quotes";

fn check_values(crd: &WrittenCrd<'_>, report: &mut Report) {
    for node in mistyped::find(crd) {
        let Some(text) = Written::at(crd, &node.path).filter(Written::is_plain).map(|written| written.text()) else {
            continue;
        };
        let draft =
            report.add(&node.path, format!("`{text}` is read as {}, but a string belongs here", kind(node.value)));
        if matches!(text, "null" | "") {
            // This is how a real null is written, so quoting it would be a guess.
            draft.level(Level::Note).help("remove it, or put it in quotes if the text is meant");
        } else {
            draft.level(Level::Warning).help(HELP).edit(Edit::Set(node.path, text.into()));
        }
    }
}

fn check_text(crd: &WrittenCrd<'_>, report: &mut Report) {
    for written in Written::plain(crd) {
        let (text, is_key) = (written.text(), written.mark.is_key);
        let (level, message) = match is_key.then(|| scalar::resolve(text)).flatten() {
            Some(Value::Null) => (Level::Error, format!("the key `{text}` is read as null, which no client can send")),
            Some(_) if written.name() != text => {
                (Level::Warning, format!("the key `{text}` is renamed `{}`", written.name()))
            }
            _ if !text.starts_with(['.', '+', '-']) || !scalar::is_not_finite(text) => continue,
            _ if !is_key => (Level::Error, format!("`{text}` is read as a number that no client can send")),
            _ => {
                let fails = text.eq_ignore_ascii_case(".nan") && crd.options.checks(Profile::Terraform);
                (if fails { Level::Error } else { Level::Warning }, format!("the key `{text}` is read as a number"))
            }
        };
        let draft = written.report(report, message).level(level);
        // As a bound it is meant as a number, and quotes would not help.
        if is_key || !matches!(written.path().last().and_then(|step| step.name()), Some("minimum" | "maximum")) {
            draft.help(HELP).edit(written.quote());
        }
    }
}

fn kind(value: &Value) -> String {
    match value {
        Value::Bool(flag) => format!("the boolean {flag}"),
        Value::Number(number) => format!("the number {number}"),
        _ => "null".to_owned(),
    }
}
