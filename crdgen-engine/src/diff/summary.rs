//! Changes as Markdown, for release notes and for review.

use std::collections::HashMap;

use super::Change;
use crate::finding::Level;
use crate::markdown::{code, inline, joined, sentence};

/// The most fields that an entry lists without folding them away.
const UNFOLDED: usize = 8;

/// Markdown that lists the changes by CRD: breaking ones first, then those to check, then the compatible.
///
/// Each change comes with the reason for which it was waived, if it was. Fields that changed in the same way share an
/// entry, so that a change made everywhere is read once.
pub fn summary(changes: &[(&Change, Option<&str>)]) -> String {
    incomplete_summary(changes, &[])
}

/// The [`summary`] of a comparison that had to leave out the files `unread`, which it names.
pub fn incomplete_summary(changes: &[(&Change, Option<&str>)], unread: &[&str]) -> String {
    let mut text = String::from("## CRD changes\n");
    if !unread.is_empty() {
        let files = joined(unread.iter().map(|file| code(file)), "and");
        text += &format!("\n**Incomplete:** {files} could not be read, so there may be other changes.\n");
    } else if changes.is_empty() {
        text += "\nNone.\n";
    }
    for of_crd in changes.chunk_by(|(a, _), (b, _)| a.crd == b.crd) {
        text += &format!("\n### {}\n", code(&of_crd[0].0.crd));
        for (level, heading) in [(Level::Error, "Breaking"), (Level::Warning, "To check"), (Level::Note, "Compatible")]
        {
            let entries = entries(of_crd.iter().filter(|(change, _)| change.level == level));
            if !entries.is_empty() {
                text += &format!("\n#### {heading}\n\n{entries}");
            }
        }
    }
    text
}

fn entries<'a>(changes: impl Iterator<Item = &'a (&'a Change, Option<&'a str>)>) -> String {
    let mut groups: Vec<(&Change, Option<&str>, Vec<String>)> = Vec::new();
    let mut known = HashMap::new();
    for &(change, waiver) in changes {
        let index = *known.entry((&change.effect, change.field().is_some(), waiver)).or_insert(groups.len());
        if index == groups.len() {
            groups.push((change, waiver, Vec::new()));
        }
        groups[index].2.push(change.subject());
    }

    let mut text = String::new();
    for (change, waiver, mut subjects) in groups {
        subjects.dedup();
        let rule = if change.level == Level::Note { String::new() } else { format!(" (`{}`)", change.rule.name) };
        let waiver = waiver.map(|reason| format!(" **Accepted:** {}", inline(reason))).unwrap_or_default();
        let (subject, listed) = match &subjects[..] {
            [only] => (only.clone(), &[][..]),
            several => ("each of these".to_owned(), several),
        };
        let sentence = sentence(format!("{subject} {}", change.effect));
        text += &format!("- {}{rule}.{waiver}\n", inline(&sentence));
        let list: String = listed.iter().map(|subject| format!("  - {}\n", inline(subject))).collect();
        text += &match listed.len() {
            ..=UNFOLDED => list,
            count => format!("  <details><summary>{count} places</summary>\n\n{list}\n  </details>\n\n"),
        };
    }
    text
}
