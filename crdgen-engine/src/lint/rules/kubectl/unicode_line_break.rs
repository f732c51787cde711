use crdgen_core::crd::SchemaPath;

use crate::document::Style;
use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::written::holds_crd;
use crate::lint::{Check, Report, Text};

pub const RULE: Rule = Rule {
    name: "unicode-line-break",
    profiles: &[Profile::Kubectl, Profile::Terraform],
    level: Level::Error,
    summary: "Unquoted text holds a Unicode line separator",
    explanation: "\
YAML 1.1 ends a line at U+2028, U+2029 and U+0085, which editors do not show. To kubectl and Terraform (1.15.5, provider
3.1.0), what follows one in unquoted text or in a comment starts a new line at the margin:

```text
could not find expected ':'
```

Remove the character, or write `\\u2028` in double quotes, as `fix --out-dir` does.",
};

pub const CHECKS: &[Check] = &[Check::Text(check)];

const BREAKS: [&str; 3] = ["\u{2028}", "\u{2029}", "\u{85}"];

fn check(text: &Text<'_>, report: &mut Report) {
    let source = text.source;
    let has = |found: &&str| memchr::memmem::find(source.text.as_bytes(), found.as_bytes()).is_some();
    if text.index > 0 || source.is_json || !BREAKS.iter().any(has) || !holds_crd(source) {
        return;
    }
    let marks = source.documents.iter().flat_map(|document| document.marks.all());
    let quoted: Vec<_> = marks.filter(|mark| matches!(mark.style, Style::SingleQuoted | Style::DoubleQuoted)).collect();
    for (at, found) in BREAKS.iter().flat_map(|found| source.text.match_indices(found)) {
        let is_quoted =
            quoted[..quoted.partition_point(|mark| mark.span.start < at)].last().is_some_and(|mark| at < mark.span.end);
        // Go's writers indent what follows the break, and that reads back.
        let is_at_margin = source.text[at + found.len()..].starts_with(|next: char| !next.is_whitespace());
        if is_at_margin && !is_quoted {
            report
                .add(
                    &SchemaPath::root(),
                    format!("clients end the line at this `{}`, and cannot read what follows", found.escape_default()),
                )
                .at_span(at..at + found.len())
                .help("remove the character");
        }
    }
}
