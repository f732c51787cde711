use std::sync::LazyLock;

use regex::Regex;

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::written::Written;
use crate::lint::{Check, Report, WrittenCrd};

pub const RULE: Rule = Rule {
    name: "plain-date",
    profiles: &[Profile::Terraform],
    level: Level::Warning,
    summary: "A date has no quotes",
    explanation: "\
`yamldecode` turns an unquoted date or time into RFC 3339 form, with no error: `2024-01-02` is stored as
`2024-01-02T00:00:00Z` (Terraform 1.15.5, provider 3.1.0). So does kustomize. In an `enum`, a `default` or a property's
name, that changes what the CRD means.

Put it in quotes. `fix` does.",
};

pub const CHECKS: &[Check] = &[Check::Written(check)];

/// The dates and times that `yamldecode` recognises.
static TIMESTAMP: LazyLock<Regex> = LazyLock::new(|| {
    let (date, time) =
        (r"[0-9]{4}-(0?[1-9]|1[0-2])-(0?[1-9]|[12][0-9]|3[01])", r"[0-9]{1,2}(:[0-9]{1,2}){2}(\.[0-9]+)?");
    Regex::new(&format!("^{date}([Tt]{time}(Z|[+-][0-9]{{2}}:[0-9]{{2}})| {time})?$")).expect("the pattern is valid")
});

fn check(crd: &WrittenCrd<'_>, report: &mut Report) {
    for written in Written::plain(crd) {
        let text = written.text();
        let starts_like_one = matches!(text.as_bytes(), [b'0'..=b'9', _, _, _, b'-', ..]);
        if starts_like_one && TIMESTAMP.is_match(text) && !is_canonical(text) {
            written
                .report(report, format!("Terraform rewrites `{text}` as an RFC 3339 time"))
                .help("put it in quotes")
                .edit(written.quote());
        }
    }
}

/// Whether the timestamp `text` is already as `yamldecode` would write it.
fn is_canonical(text: &str) -> bool {
    let is_full = text.get(10..11) == Some("T") && !text.contains('.');
    is_full && text.get(19..).is_some_and(|zone| zone == "Z" || (zone.len() == 6 && zone[1..] != *"00:00"))
}
