use crdgen_core::crd::Step;
use unicode_normalization::is_nfc;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "text-not-nfc",
    profiles: &[Profile::Terraform],
    level: Level::Warning,
    summary: "Text is not in Unicode normal form C",
    explanation: "\
Terraform normalises all text, with no error: `e` followed by U+0301 is stored as `é`, and the ohm sign as an omega
(Terraform 1.15.5, provider 3.1.0). An `enum`, `default`, `pattern`, rule or property name then no longer matches what
your operator writes. In a description it is only a note.

Write the composed characters.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for (path, leaf) in crd.odd_leaves.iter().filter(|(_, leaf)| leaf.text().is_some_and(|text| !is_nfc(text))) {
        let draft = report.add(path, "Terraform stores this text with other characters, in normal form C");
        draft.help("write the composed form of each character");
        if leaf.is_key() {
            draft.at_key();
        } else if matches!(path.last().and_then(Step::name), Some("description" | "title" | "message")) {
            draft.level(Level::Note);
        }
    }
}
