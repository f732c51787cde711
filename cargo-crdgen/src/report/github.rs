//! Findings as GitHub Actions workflow commands, which annotate a pull request.

use crate::finding::Level;

use super::group::Group;
use super::{full_text, place_to_edit};
use crate::terminal::{counted, printable};

pub fn render(groups: &[Group<'_>]) -> String {
    groups.iter().map(command).collect()
}

fn command(group: &Group<'_>) -> String {
    let finding = group.first;
    let kind = match finding.level {
        Level::Error => "error",
        Level::Warning => "warning",
        Level::Note => "notice",
    };
    let (file, line, column) = place_to_edit(finding);
    let mut properties = Vec::new();
    if let Some(file) = file.filter(|file| *file != "-") {
        properties.push(format!("file={}", data(file).replace(':', "%3A").replace(',', "%2C")));
        properties.extend(line.map(|line| format!("line={line}")));
        properties.extend(column.map(|column| format!("col={column}")));
    }
    properties.push(format!("title={}", finding.rule.name));

    let mut lines = full_text(finding);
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
