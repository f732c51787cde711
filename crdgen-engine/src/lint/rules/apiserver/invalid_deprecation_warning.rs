use crdgen_core::server::regex;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "invalid-deprecation-warning",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A version's `deprecationWarning` cannot be sent",
    explanation: "\
The server sends this text to clients in an HTTP header, and only for a deprecated version:

```text
deprecationWarning: Invalid value: \"Use v2.\": can only be set for deprecated versions
```

Set `deprecated: true`, and keep the text to one line of 1 to 256 bytes.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

const MAX_BYTES: usize = 256;
/// What Go calls printable. Of all white space, that is only the plain space.
const PRINTABLE: &str = r"^[\pL\pM\pN\pP\pS ]*$";

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for version in crd.versions() {
        let Some(text) = version.deprecation_warning() else { continue };
        let (fault, help) = if !version.is_deprecated() {
            ("is set on a version that is not deprecated", "add `deprecated: true`, or remove the warning")
        } else if text.is_empty() {
            ("is empty", "remove it, and the server words one itself")
        } else if text.len() > MAX_BYTES {
            ("is longer than 256 bytes", "shorten it")
        } else if regex::is_match(PRINTABLE, text) == Some(false) {
            (
                "has a line break or another character that cannot be printed",
                "keep it to one line; a block scalar needs `>-`",
            )
        } else {
            continue;
        };
        report
            .add(&version.path().child("deprecationWarning"), format!("`deprecationWarning` {fault}"))
            .help(help)
            .help_in_rust(
                "keep `#[kube(deprecated = \"…\")]` to one line of 1 to 256 bytes, or write just `#[kube(deprecated)]`",
            );
    }
}
