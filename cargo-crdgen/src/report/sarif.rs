//! Findings as SARIF 2.1.0.

use std::collections::BTreeMap;
use std::path::Path;

use crate::finding::{Finding, Rule};
use anyhow::Result;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};

use super::{full_text, place_to_edit};

const ESCAPED_IN_PATHS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');

pub fn render(findings: &[Finding]) -> Result<String> {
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
            "results": findings.iter().map(result).collect::<Value>(),
        }],
    }))
}

fn rule(rule: &Rule) -> Value {
    json!({
        "id": rule.name,
        "shortDescription": {"text": rule.summary},
        "help": {"text": rule.explanation, "markdown": rule.explanation},
        "defaultConfiguration": {"level": rule.level},
    })
}

fn result(finding: &Finding) -> Value {
    let mut location = json!({});
    if let (Some(file), line, column) = place_to_edit(finding) {
        location["physicalLocation"]["artifactLocation"]["uri"] = uri(file).into();
        for (name, number) in [("startLine", line), ("startColumn", column)] {
            if let Some(number) = number {
                location["physicalLocation"]["region"][name] = number.into();
            }
        }
    }
    if let Some(path) = &finding.path {
        location["logicalLocations"] = json!([{"fullyQualifiedName": path.to_string()}]);
    }
    json!({
        "ruleId": finding.rule.name,
        "level": finding.level,
        "message": {"text": full_text(finding).join("\n")},
        "locations": [location],
    })
}

fn uri(file: &str) -> String {
    let path = utf8_percent_encode(&file.replace(std::path::MAIN_SEPARATOR, "/"), ESCAPED_IN_PATHS).to_string();
    if Path::new(file).is_absolute() { format!("file:///{}", path.trim_start_matches('/')) } else { path }
}
