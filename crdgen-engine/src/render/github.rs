//! Findings as GitHub Actions workflow commands, which annotate a pull request.

use super::annotated::{Annotation, Annotator};
use super::group::Group;
use super::text::{counted, printable};
use crate::finding::Level;

pub fn render(groups: &[Group<'_>], annotator: &Annotator<'_>) -> String {
    groups.iter().map(|group| command(group, annotator)).collect()
}

fn command(group: &Group<'_>, annotator: &Annotator<'_>) -> String {
    let finding = group.first;
    let kind = match finding.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "notice",
    };
    let Annotation { file, line, column, mut lines } = annotator.annotate(finding);
    let mut properties = Vec::new();
    if let Some(file) = file {
        properties.push(format!("file={}", data(&file).replace(':', "%3A").replace(',', "%2C")));
        properties.extend(line.map(|line| format!("line={line}")));
        properties.extend(column.map(|column| format!("col={column}")));
    }
    properties.push(format!("title={}", finding.rule.name));

    if !group.repeats.is_empty() {
        lines.push(format!("and {} in this CRD", counted(group.repeats.len(), "more place")));
    }
    let message: Vec<String> = lines.iter().map(|line| data(line)).collect();
    format!("::{kind} {}::{}\n", properties.join(","), message.join("%0A"))
}

/// With no line break left in it, text cannot start a command of its own.
fn data(text: &str) -> String {
    printable(text).replace('%', "%25")
}
