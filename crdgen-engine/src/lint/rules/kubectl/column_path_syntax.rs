use crdgen_core::crd::Version;

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::jsonpath;
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "column-path-syntax",
    profiles: &[Profile::Kubectl],
    level: Level::Warning,
    summary: "A printer column's path does not parse",
    explanation: "\
The server accepts any `jsonPath` that starts with a dot. If it does not parse, `kubectl get` shows neither that column
nor any column after it, with no error.

The dialect is small: `.field`, `[0]`, `[*]`, and a filter with one comparison, such as
`.status.conditions[?(@.type==\"Ready\")].status`. It has no `&&`, `||` or functions. Escape a dot in a name, as in
`.metadata.labels.example\\.com/tier`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for column in crd.versions().flat_map(Version::printer_columns) {
        // The server refuses a path that does not start with a dot.
        if let Some(Err(reason)) = column.text("jsonPath").filter(|path| path.starts_with('.')).map(jsonpath::parse) {
            let name = column.text("name").unwrap_or_default();
            report
                .add(
                    &column.path.child("jsonPath"),
                    format!("`kubectl get` loses the column `{name}` and all after it: {reason}"),
                )
                .help("use only `.field`, `[0]`, `[*]` and filters with one comparison")
                .help_in_rust(
                    "in `#[kube(printcolumn…)]`, use only `.field`, `[0]`, `[*]` and filters with one comparison",
                );
        }
    }
}
