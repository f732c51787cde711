use serde_json::Value;

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::{jsonpath, resource};
use crate::lint::{Check, CrdUnderCheck, Report};
use crdgen_core::crd::Located;

pub const RULE: Rule = Rule {
    name: "blank-column",
    profiles: &[Profile::Kubectl],
    level: Level::Warning,
    summary: "A printer column can never show a value",
    explanation: "\
`kubectl get` leaves a cell blank, with no error, when the column's path selects nothing, or selects a value that is not
of the column's type. A path selects nothing when:

- the schema has no such field, so that the server prunes it;
- a name with dots is in brackets: write `.labels.a\\.b/c`, not `.labels['a.b/c']`;
- a filter uses `=`, leaves a string unquoted, or compares values of two types.

A column of `type: string` shows any value. One of `type: date` shows `<invalid>` for text that is not an RFC 3339 time,
so a field that may hold other text gets a note.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for version in crd.versions().map(crdgen_core::crd::Version::located) {
        let Some(root) = version.descend(&["schema", "openAPIV3Schema"]) else { continue };
        for column in version.list("additionalPrinterColumns") {
            let Some(path) = column.text("jsonPath").filter(|path| path.starts_with('.')) else { continue };
            let Ok(selectors) = jsonpath::parse(path) else { continue };
            let name = column.text("name").unwrap_or_default();
            match resource::select(root.value, &selectors) {
                Ok(Some(field)) => check_type(&column, name, field, report),
                Ok(None) => {}
                Err(reason) => {
                    let help = match path.contains("['") {
                        true => "a dot separates fields even in brackets: escape it, as in `.labels.a\\.b/c`",
                        false => "point the path at a field of this version's schema",
                    };
                    let message = format!("the column `{name}` is always blank: {reason}");
                    report.add(&column.path.child("jsonPath"), message).help(help);
                }
            }
        }
    }
}

fn check_type(column: &Located<'_>, name: &str, field: &Value, report: &mut Report) {
    let (Some(shown), Some(held)) = (column.text("type"), resource::type_of(field)) else { return };
    let path = column.path.child("type");
    match (shown, held) {
        ("integer" | "number", "integer" | "number" | "int-or-string") | ("boolean", "boolean") => {}
        ("date", "string" | "int-or-string") if !matches!(field["format"].as_str(), Some("date-time" | "datetime")) => {
            let is_other_text = field.get("format").or(field.get("enum")).is_some();
            report
                .add(&path, format!("the column `{name}` shows `<invalid>` unless its field holds an RFC 3339 time"))
                .level(if is_other_text { Level::Warning } else { Level::Note })
                .help("give the field `format: date-time`, or the column `type: string`");
        }
        ("date", "string" | "int-or-string") => {}
        ("integer" | "number" | "boolean" | "date", _) => {
            report
                .add(
                    &path,
                    format!("the column `{name}` is always blank: its type is {shown}, and its field's is {held}"),
                )
                .help("use `type: string`, which shows any value");
        }
        _ => {}
    }
}
