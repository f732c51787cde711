//! The parts of a finding in words, which every format shares.

use crate::finding::{Example, Finding};

/// What a finding is about, in the words of the CRD's users: ``field `spec.a` of backups.example.com``.
pub fn subject(finding: &Finding) -> Option<String> {
    let origin = finding.origin.as_ref();
    let whole = match (&finding.resource, origin) {
        (Some(resource), _) => Some(resource.name.clone()),
        (None, Some(origin)) => Some(format!("`{}`", origin.type_name)),
        (None, None) => finding.crd.clone(),
    };
    let subject = match (finding.place(), whole) {
        (Some(part), Some(whole)) => format!("{part} of {whole}"),
        (part, whole) => part.or(whole)?,
    };
    match origin.and_then(|origin| origin.declared_in.as_ref().filter(|inner| **inner != origin.type_name)) {
        Some(inner) => Some(format!("{subject}, in `{inner}`")),
        None => Some(subject),
    }
}

/// The part of a finding's example that matters, unless the message quotes it already.
pub fn example(finding: &Finding) -> Option<String> {
    let Example { resource, field, .. } = finding.example.as_ref()?;
    let Some(value) = field.find(resource) else { return Some(format!("a resource with no `{field}`")) };
    if field.is_root() {
        return Some(format!("`{value}`"));
    }
    let part = format!("`{field}: {value}`");
    (!finding.message.contains(&part)).then_some(part)
}

/// The message and all that goes with it, a line each, for formats that show a finding as plain text.
pub fn plain_lines(finding: &Finding) -> Vec<String> {
    let mut lines = vec![finding.message.clone()];
    lines.extend(subject(finding).map(|subject| format!("at {subject}")));
    lines.extend(example(finding).map(|example| format!("example: {example}")));
    lines.extend(finding.details.iter().cloned());
    lines.extend(finding.help.as_ref().map(|help| format!("help: {help}")));
    lines.extend(finding.diff.iter().flat_map(|diff| diff.lines()).map(str::to_owned));
    lines
}
