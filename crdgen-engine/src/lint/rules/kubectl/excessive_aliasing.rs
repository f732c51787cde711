use crate::document::Style;
use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::written::Written;
use crate::lint::{Check, Report, WrittenCrd};

pub const RULE: Rule = Rule {
    name: "excessive-aliasing",
    profiles: &[Profile::Kubectl],
    level: Level::Error,
    summary: "Nearly all of the document comes from aliases",
    explanation: "\
kubectl's YAML reader guards against documents that blow up. It stops once more than 99% of the keys and values that it
has read came from aliases, and allows less beyond 400,000 of them:

```text
error converting YAML to JSON: yaml: document contains excessive aliasing
```

Write the repeated parts out, as `fix --out-dir` does.",
};

pub const CHECKS: &[Check] = &[Check::Written(check)];

fn check(crd: &WrittenCrd<'_>, report: &mut Report) {
    let marks = &crd.object.document.marks;
    if !Written::all(crd).any(|written| written.mark.style == Style::Alias) {
        return;
    }
    // How much had been read, with aliases written out, before each mark. An alias comes after the whole of its anchor.
    let mut read_before: Vec<usize> = Vec::new();
    let (mut read, mut aliased) = (0, 0);
    for written in Written::all(crd) {
        read_before.resize(written.id + 1, 0);
        read_before[written.id] = read;
        let copied = if written.mark.style == Style::Alias {
            let anchored = marks.resolve(written.id);
            read_before[marks.end(anchored)] - read_before[anchored]
        } else {
            0
        };
        (read, aliased) = (read + 1 + copied, aliased + copied);
        if read > 1000 && aliased as f64 / read as f64 > allowed_share(read) {
            written
                .report(report, "kubectl stops reading here, because nearly all of the document comes from aliases")
                .help("write the repeated parts out, as `cargo crdgen fix --out-dir DIR` does");
            return;
        }
    }
}

/// Falls evenly from 99% at 400,000 keys and values to 10% at 4,000,000.
fn allowed_share(read: usize) -> f64 {
    0.99 - 0.89 * ((read as f64 - 400_000.0) / 3_600_000.0).clamp(0.0, 1.0)
}
