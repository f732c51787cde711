//! Groups the repeats of a rule in one CRD, so that a large CRD reads on one screen.

use std::collections::HashMap;

use crate::finding::{Finding, Level};

/// A finding that is shown in full, and its repeats.
pub struct Group<'a> {
    pub first: &'a Finding,
    pub repeats: Vec<&'a Finding>,
}

/// The groups to show, errors first. `verbose` shows notes, and each finding on its own.
pub fn groups<'a>(findings: impl IntoIterator<Item = &'a Finding>, verbose: bool) -> Vec<Group<'a>> {
    let mut files: HashMap<Option<&str>, usize> = HashMap::new();
    let mut shown: Vec<&Finding> =
        findings.into_iter().filter(|finding| verbose || finding.level < Level::Note).collect();
    shown.sort_by_cached_key(|finding| {
        let next = files.len();
        let place = finding.position.as_ref().map(|position| (position.line, position.column));
        (finding.level, *files.entry(finding.file.as_deref()).or_insert(next), place)
    });

    let mut groups: Vec<Group<'_>> = Vec::new();
    let mut known = HashMap::new();
    for finding in shown {
        let key = (finding.level, finding.rule.name, &finding.file, &finding.crd);
        // These each have help of their own: a fault in a resource, and an example for a Rust field.
        let stands_alone = finding.resource.is_some() || (finding.example.is_some() && finding.origin.is_some());
        let index = if verbose || stands_alone { groups.len() } else { *known.entry(key).or_insert(groups.len()) };
        match groups.get_mut(index) {
            Some(group) => group.repeats.push(finding),
            None => groups.push(Group { first: finding, repeats: Vec::new() }),
        }
    }
    groups
}
