use crdgen_core::crd::{JsonType, Located, Schema, StringFormat};

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::jsonpath;
use crate::lint::clients::resource::{self, ValueType};
use crate::lint::{Check, CrdUnderCheck, Report};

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
    for version in crd.versions().filter(|version| version.located_schema().is_some()) {
        for column in version.printer_columns() {
            let Some(path) = column.text("jsonPath").filter(|path| path.starts_with('.')) else { continue };
            let Ok(selectors) = jsonpath::parse(path) else { continue };
            let name = column.text("name").unwrap_or_default();
            match resource::select(version.slot(), &selectors) {
                Ok(Some(field)) => check_type(&column, name, field, report),
                Ok(None) => {}
                Err(reason) => {
                    let message = format!("the column `{name}` is always blank: {reason}");
                    let draft = report.add(&column.path.child("jsonPath"), message);
                    if path.contains("['") {
                        draft.help("a dot separates fields even in brackets: escape it, as in `.labels.a\\.b/c`");
                    } else {
                        draft.help("point the path at a field of this version's schema").help_in_rust(
                            "in `#[kube(printcolumn…)]`, name each field as serde writes it, after any renaming",
                        );
                    }
                }
            }
        }
    }
}

fn check_type(column: &Located<'_>, name: &str, field: Schema<'_>, report: &mut Report) {
    let (Some(shown), Some(held)) = (column.text("type"), ValueType::of(field)) else { return };
    let path = column.path.child("type");
    let needed = match shown {
        "integer" | "number" => JsonType::Integer,
        "boolean" => JsonType::Boolean,
        "date" => JsonType::String,
        _ => return,
    };
    if !held.can_be(needed) {
        report
            .add(&path, format!("the column `{name}` is always blank: its type is {shown}, and its field's is {held}"))
            .help("use `type: string`, which shows any value")
            .help_in_rust("in `#[kube(printcolumn…)]`, use the type `string`, which shows any value");
    } else if shown == "date" && field.string_format() != Some(StringFormat::DateTime) {
        let is_other_text = field.format().is_some() || !field.choices().is_empty();
        report
            .add(&path, format!("the column `{name}` shows `<invalid>` unless its field holds an RFC 3339 time"))
            .level(if is_other_text { Level::Warning } else { Level::Note })
            .help("give the field `format: date-time`, or the column `type: string`")
            .help_in_rust("give the field k8s-openapi's type `Time`, or the column the type `string`");
    }
}
