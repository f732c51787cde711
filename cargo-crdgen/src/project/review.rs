//! From the changes between two releases to findings, and to a summary for the release notes.

use crdgen_engine::diff::{self, Change};
use crdgen_engine::finding::{Finding, Level};
use serde_json::Value;

use crate::project::findings::Findings;
use crate::project::settings::Settings;

/// Turns changes into findings, but for those that the settings waive, and into a summary of them all.
#[derive(Default)]
pub struct Review {
    /// Each change, and the reason for which it is waived.
    changes: Vec<(Change, Option<String>)>,
    /// The files that did not parse, and so may hide changes.
    unreadable: Vec<String>,
}

impl Review {
    /// Adds the findings on files that did not parse. They cannot be allowed, because nothing in them was compared.
    pub fn add_unreadable(&mut self, findings: &[Finding], all: &mut Findings) {
        self.unreadable.extend(findings.iter().filter_map(|finding| finding.file.clone()));
        all.add_unconditionally(findings.to_vec());
    }

    /// `place` says where the findings are.
    pub fn add(
        &mut self,
        changes: Vec<Change>,
        settings: &Settings,
        all: &mut Findings,
        place: impl FnOnce(&mut [Finding]),
    ) {
        let mut findings: Vec<Finding> = changes.iter().map(Change::finding).collect();
        for (change, finding) in changes.into_iter().zip(&mut findings) {
            let waiver = settings.allowance_for(finding);
            let reason = waiver.map(|waiver| waiver.reason.clone().unwrap_or_else(|| "with `--allow`".to_owned()));
            if change.level != Level::Note {
                let helps: Vec<String> = finding.help.take().into_iter().chain([how_to_waive(&change)]).collect();
                finding.help = Some(helps.join("; "));
            }
            self.changes.push((change, reason));
        }
        place(&mut findings);
        all.add(findings, settings);
    }

    /// Reports the waivers that matched nothing, which would hide a later break, and gives the summary as Markdown.
    /// `was_compared` says whether this run can speak for a CRD, or for all of them.
    pub fn finish(
        mut self,
        settings: &Settings,
        all: &mut Findings,
        was_compared: impl Fn(Option<&str>) -> bool,
    ) -> String {
        all.add_unused_allowances(settings, |rule| diff::RULES.contains(&rule), was_compared);
        self.changes.sort_by(|(a, _), (b, _)| a.crd.cmp(&b.crd));
        let changes: Vec<(&Change, Option<&str>)> =
            self.changes.iter().map(|(change, reason)| (change, reason.as_deref())).collect();
        diff::incomplete_summary(&changes, &Vec::from_iter(self.unreadable.iter().map(String::as_str)))
    }
}

fn how_to_waive(change: &Change) -> String {
    let quoted = |text: &str| Value::from(text).to_string();
    let path = change.waiver_path().map(|path| format!(", path = {}", quoted(&path))).unwrap_or_default();
    let entry =
        format!("{{ rule = {}, crd = {}{path}, reason = \"…\" }}", quoted(change.rule.name), quoted(&change.crd));
    format!("to accept it, add {entry} to `allow` in the settings")
}
