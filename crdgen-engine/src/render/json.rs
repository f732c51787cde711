//! Findings as one JSON document.

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use super::text::is_unprintable;
use crate::finding::{Finding, Level, Origin, Profile};

#[derive(Serialize)]
struct Output<'a> {
    findings: Vec<JsonFinding<'a>>,
}

#[derive(Serialize)]
struct JsonFinding<'a> {
    rule: &'a str,
    profile: Option<Profile>,
    level: Level,
    file: Option<&'a str>,
    line: Option<usize>,
    column: Option<usize>,
    crd: Option<&'a str>,
    path: Option<String>,
    message: &'a str,
    help: Option<&'a str>,
    origin: Option<&'a Origin>,
    diff: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    resource: Option<&'a str>,
    #[serde(skip_serializing_if = "<[String]>::is_empty")]
    details: &'a [String],
    #[serde(skip_serializing_if = "Option::is_none")]
    example: Option<&'a Value>,
    #[serde(skip_serializing_if = "<[Value]>::is_empty")]
    earlier: &'a [Value],
}

pub fn render(findings: &[Finding]) -> Result<String> {
    let entries = findings.iter().map(|finding| JsonFinding {
        rule: finding.rule.name,
        profile: finding.profile,
        level: finding.level,
        file: finding.file.as_deref(),
        line: finding.position.as_ref().map(|position| position.line),
        column: finding.position.as_ref().map(|position| position.column),
        crd: finding.crd.as_deref(),
        path: finding.spelled_path(),
        message: &finding.message,
        help: finding.help.as_deref(),
        origin: finding.origin.as_ref(),
        diff: finding.diff.as_deref(),
        resource: finding.resource.as_ref().map(|resource| resource.name.as_str()),
        details: &finding.details,
        example: finding.example.as_ref().map(|example| &example.resource),
        earlier: finding.example.as_ref().map_or(&[], |example| &example.earlier),
    });
    to_text(&Output { findings: entries.collect() })
}

/// Indented JSON.
pub fn to_text(value: &impl Serialize) -> Result<String> {
    Ok(printable_json(serde_json::to_string_pretty(value)?))
}

/// JSON on a line of its own.
pub fn json_line(value: &Value) -> String {
    printable_json(value.to_string())
}

/// serde_json escapes only the C0 controls, so the other unprintable characters are escaped here.
fn printable_json(json: String) -> String {
    let mut text = String::with_capacity(json.len() + 1);
    let mut copied = 0;
    for (at, found) in json.match_indices(|character| character >= '\u{7f}' && is_unprintable(character)) {
        text.push_str(&json[copied..at]);
        text.extend(found.chars().map(|character| format!("\\u{:04x}", character as u32)));
        copied = at + found.len();
    }
    text + &json[copied..] + "\n"
}
