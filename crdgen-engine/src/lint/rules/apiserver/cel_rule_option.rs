use crdgen_core::crd::{Located, VALIDATIONS};
use crdgen_core::server::cel::check_field_path;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "cel-rule-option",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "a CEL rule is empty, or its `message`, `reason` or `fieldPath` is invalid",
    explanation: "\
Each entry of `x-kubernetes-validations` needs a `rule`. A `message` must be one line and not blank, and a rule of \
several lines must have one. `reason` is `FieldValueInvalid`, `FieldValueForbidden`, `FieldValueRequired` or \
`FieldValueDuplicate`.

`fieldPath` leads from the schema that has the rule to a declared field, in steps of `.name` or `['name']`. Names in it \
are not escaped, and it cannot index a list.

```text
Required value: message must be specified if rule contains line breaks
fieldPath: Invalid value: \".replica\": must be a valid path
```",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

const REASONS: [&str; 4] = ["FieldValueInvalid", "FieldValueForbidden", "FieldValueRequired", "FieldValueDuplicate"];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for schema in crd.schemas.with(VALIDATIONS) {
        for entry in schema.list(VALIDATIONS) {
            texts(&entry, report);
            if let Some(reason) = entry.text("reason").filter(|reason| !REASONS.contains(reason)) {
                let meant = REASONS.iter().find(|known| !reason.is_empty() && known.ends_with(reason));
                let help = meant
                    .map_or_else(|| format!("use one of `{}`", REASONS.join("`, `")), |it| format!("write `{it}`"));
                report.add(&entry.path.child("reason"), "the server does not know this `reason`").help(help);
            }
            if let Some(text) = entry.text("fieldPath") {
                let path = entry.path.child("fieldPath");
                if has_line_break(text) {
                    report.add(&path, "`fieldPath` must be one line");
                } else if let Some(problem) = check_field_path(text, schema.schema, &path) {
                    report.add_cel(&problem);
                }
            }
        }
    }
}

fn texts(entry: &Located<'_>, report: &mut Report) {
    let text = |key| entry.text(key).unwrap_or_default();
    for key in ["message", "messageExpression"] {
        if !text(key).is_empty() && text(key).trim().is_empty() {
            report.add(&entry.path.child(key), format!("`{key}` is blank")).help("write one, or remove it");
        }
    }
    let (rule, message) = (text("rule").trim(), text("message").trim());
    if rule.is_empty() {
        report.add(&entry.path.child("rule"), "the entry has no `rule`");
    } else if has_line_break(message) {
        report
            .add(&entry.path.child("message"), "`message` must be one line")
            .help("fold it with `>-`")
            .help_in_rust("end each line of the string literal with `\\`");
    } else if has_line_break(rule) && text("message").is_empty() {
        report
            .add(&entry.path.child("message"), "a rule of several lines needs a `message`")
            .help("add one, or fold the rule into one line with `>-`")
            .help_in_rust("add `.message(\"…\")`, or end each line of the string literal with `\\`");
    }
}

fn has_line_break(text: &str) -> bool {
    text.contains(['\n', '\r'])
}
