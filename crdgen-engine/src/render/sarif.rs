//! Findings as SARIF 2.1.0.

use std::collections::BTreeMap;

use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::annotated::{Annotation, Annotator};
use crate::finding::{Finding, Rule};

const LONGEST_DESCRIPTION: usize = 1024;

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn render(findings: &[Finding], annotator: &Annotator<'_>) -> Result<String> {
    let rules: BTreeMap<&str, &Rule> = findings.iter().map(|finding| (finding.rule.name, finding.rule)).collect();
    super::json::to_text(&json!({
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "crdgen",
                "version": env!("CARGO_PKG_VERSION"),
                "rules": rules.into_values().map(rule).collect::<Value>(),
            }},
            "columnKind": "unicodeCodePoints",
            "results": findings.iter().map(|finding| result(finding, annotator)).collect::<Value>(),
        }],
    }))
}

fn rule(rule: &Rule) -> Value {
    json!({
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "fullDescription": {"text": first_paragraph(rule.explanation)},
        "help": {"text": rule.explanation, "markdown": rule.explanation},
        "defaultConfiguration": {"level": rule.level},
    })
}

/// GitHub takes at most [`LONGEST_DESCRIPTION`] characters.
fn first_paragraph(explanation: &str) -> String {
    let paragraph = explanation.split("\n\n").next().unwrap_or_default();
    paragraph.replace('\n', " ").chars().take(LONGEST_DESCRIPTION).collect()
}

fn result(finding: &Finding, annotator: &Annotator<'_>) -> Value {
    let Annotation { file, line, column, lines } = annotator.annotate(finding);
    let mut location = json!({});
    if let Some(file) = file {
        let uri = utf8_percent_encode(&file, ESCAPED_IN_PATHS).to_string();
        location["physicalLocation"] =
            json!({"artifactLocation": {"uri": uri}, "region": {"startLine": line.unwrap_or(1)}});
        if let Some(column) = column {
            location["physicalLocation"]["region"]["startColumn"] = column.into();
        }
    }
    if let Some(path) = finding.spelled_path() {
        location["logicalLocations"] = json!([{"fullyQualifiedName": path}]);
    }
    json!({
        "ruleId": finding.rule.name,
        "level": finding.level,
        "message": {"text": lines.join("\n")},
        "locations": [location],
    })
}
