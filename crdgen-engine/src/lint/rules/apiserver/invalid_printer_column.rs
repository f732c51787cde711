use crdgen_core::crd::Version;
use crdgen_core::server::suggest;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "invalid-printer-column",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A printer column lacks a name, a known type or a path",
    explanation: "\
Each column of `kubectl get` needs a `name`, a `type`, and a `jsonPath` that starts with a dot:

```text
additionalPrinterColumns[0].type: Invalid value: \"array\": must be one of boolean,date,integer,number,string
```

`type: string` shows any value, lists and objects too. Write the path without braces and without `$`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

const TYPES: [&str; 5] = ["string", "integer", "number", "boolean", "date"];
const FORMATS: [&str; 8] = ["int32", "int64", "float", "double", "byte", "date", "date-time", "password"];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for column in crd.versions().flat_map(Version::printer_columns) {
        let text = |field| column.text(field).unwrap_or_default();
        if text("name").is_empty() {
            report
                .add(&column.path.child("name"), "the column has no `name`")
                .help("add the heading that it should have")
                .help_in_rust("give `#[kube(printcolumn…)]` a `name`");
        }
        if !TYPES.contains(&text("type")) {
            report
                .add(&column.path.child("type"), "the column's `type` is missing or unknown")
                .help(suggest::one_of(text("type"), &TYPES))
                .help_in_rust(format!("in `#[kube(printcolumn…)]`, {}", suggest::one_of(text("type"), &TYPES)));
        }
        if !text("format").is_empty() && !FORMATS.contains(&text("format")) {
            report
                .add(&column.path.child("format"), "the column's `format` is unknown")
                .help(suggest::one_of(text("format"), &FORMATS))
                .help_in_rust(format!("in `#[kube(printcolumn…)]`, {}", suggest::one_of(text("format"), &FORMATS)));
        }
        if !text("jsonPath").starts_with('.') {
            let bare = text("jsonPath").trim_start_matches(['{', '$', '.']).trim_end_matches('}');
            let help = format!("write `.{}`", if bare.is_empty() { "spec.<field>" } else { bare });
            report
                .add(&column.path.child("jsonPath"), "the column needs a `jsonPath` that starts with a dot")
                .help_in_rust(format!("in `#[kube(printcolumn…)]`, {help}"))
                .help(help);
        }
    }
}
