use std::cell::LazyCell;
use std::collections::HashSet;

use crdgen_core::crd::SchemaPath;

use crate::document::scalar;
use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::mistyped;
use crate::lint::clients::written::Written;
use crate::lint::{Check, Report, WrittenCrd};

pub const RULE: Rule = Rule {
    name: "number-spelling",
    profiles: &[Profile::Terraform],
    level: Level::Error,
    summary: "Terraform and kubectl read this number differently",
    explanation: "\
kubectl reads `1_000`, `0b11` and `0X1F` as numbers. `yamldecode` reads them as strings, and the CRD is refused
(Terraform 1.15.5, provider 3.1.0):

```text
failed to create typed patch object: .maxLength: expected numeric (int or float), got string
```

A leading zero is a warning, because nothing fails: `0644` is 420 to kubectl and 644 to Terraform.

Write the number in decimal. `fix` writes the one that kubectl reads.",
};

pub const CHECKS: &[Check] = &[Check::Written(check)];

fn check(crd: &WrittenCrd<'_>, report: &mut Report) {
    let strings =
        LazyCell::new(|| mistyped::find(crd).into_iter().map(|node| node.path).collect::<HashSet<SchemaPath>>());
    for written in Written::plain(crd).filter(|written| !written.mark.is_key) {
        let text = written.text();
        let unsigned = text.trim_start_matches(['+', '-']);
        let (level, reading) = match unsigned.as_bytes() {
            [b'0', b'b' | b'B' | b'X' | b'O', ..] => (Level::Error, "as a string"),
            [b'0', b'x' | b'o', ..] if unsigned != text => (Level::Error, "as a string"),
            [b'0'..=b'9', ..] if text.contains('_') => (Level::Error, "as a string"),
            [b'0', b'0'..=b'9', ..] => (Level::Warning, "in decimal"),
            _ => continue,
        };
        let Some(number) = scalar::resolve(text) else { continue };
        if number.as_f64() != text.parse().ok() && !strings.contains(&written.path()) {
            written
                .report(report, format!("kubectl reads `{text}` as {number}, and Terraform reads it {reading}"))
                .level(level)
                .help("write the number in decimal, with no leading zero")
                .edit(written.rewrite(number.to_string()));
        }
    }
}
