//! Prints findings in the chosen format.

mod github;
mod group;
mod human;
mod json;
mod sarif;

use crate::diff;
use crate::finding::{Finding, Level};
use anyhow::Result;

use crate::args::{Common, Format};
use crate::terminal::{Stream, counted};

/// How a command that ran came out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Passed,
    Failed,
}

/// What a command found.
#[derive(Debug, Default)]
pub struct Report {
    findings: Vec<Finding>,
    failed: bool,
    /// How many notes there are beyond those in `findings`.
    pub unlisted_notes: usize,
    /// What was looked at, for the last line: `checked 3 CRDs in 2 files`.
    pub scope: String,
    /// The summary of a comparison, for `--format markdown`.
    pub markdown: String,
}

impl Report {
    pub fn new(scope: String) -> Self {
        Self { scope, ..Self::default() }
    }

    /// Adds findings that allowances have been applied to.
    pub fn add(&mut self, findings: Vec<Finding>, deny_warnings: bool) {
        let mildest_failure = if deny_warnings { Level::Warning } else { Level::Error };
        self.failed |= findings.iter().any(|finding| finding.level <= mildest_failure);
        self.findings.extend(findings);
    }

    pub fn verdict(&self) -> Verdict {
        if self.failed { Verdict::Failed } else { Verdict::Passed }
    }

    /// Prints the findings, and for people a last line that counts them.
    pub fn print(&self, common: &Common, stream: Stream) -> Result<Verdict> {
        let verbose = common.verbose > 0;
        let summary = if common.quiet { String::new() } else { self.summary(verbose) };
        stream.write(&match common.format {
            Format::Human => human::render(&group::groups(&self.findings, verbose)) + &summary,
            Format::Github => github::render(&group::groups(&self.findings, verbose)) + &summary,
            Format::Markdown => {
                let unsummarised = self.findings.iter().filter(|finding| !diff::RULES.contains(&finding.rule));
                Stream::Stderr
                    .write(&human::render(&group::groups(&Vec::from_iter(unsummarised.cloned()), verbose)))?;
                self.markdown.clone()
            }
            Format::Json => json::render(&self.findings)?,
            Format::Sarif => sarif::render(&self.findings)?,
        })?;
        Ok(self.verdict())
    }

    fn summary(&self, verbose: bool) -> String {
        let count = |level: Level| {
            let unlisted = if level == Level::Note { self.unlisted_notes } else { 0 };
            unlisted + self.findings.iter().filter(|finding| finding.level == level).count()
        };
        let mut counts: Vec<String> = [Level::Error, Level::Warning, Level::Note]
            .into_iter()
            .filter(|level| count(*level) > 0)
            .map(|level| counted(count(level), &level.to_string()))
            .collect();
        if counts.is_empty() {
            counts.push("no findings".to_owned());
        }
        let notes = if count(Level::Note) > 0 && !verbose { " (-v shows notes)" } else { "" };
        let worst = self.findings.iter().filter(|finding| finding.level < Level::Note).min_by_key(|it| it.level);
        let explain =
            worst.map(|finding| format!("To learn more, run `cargo crdgen explain {}`.\n", finding.rule.name));
        format!("{}: {}{notes}\n{}", self.scope, counts.join(", "), explain.unwrap_or_default())
    }
}

/// The file, line and column that a person should open: for a generated CRD, the Rust type.
fn place_to_edit(finding: &Finding) -> (Option<&str>, Option<usize>, Option<usize>) {
    match (&finding.origin, &finding.position) {
        (Some(origin), _) => (Some(&origin.file), Some(origin.line as usize), None),
        (None, position) => {
            (finding.file.as_deref(), position.as_ref().map(|at| at.line), position.as_ref().map(|at| at.column))
        }
    }
}

/// Where in its CRD a finding is, in the words of the CRD's users: ``field `spec.a` of backups.example.com``.
fn subject(finding: &Finding) -> Option<String> {
    let field = finding.crd.as_ref().and(finding.path.as_ref()).map(|path| path.field().to_string());
    let part = match (field.filter(|field| !field.is_empty()), &finding.path) {
        (Some(field), _) => Some(format!("field `{field}`")),
        (None, path) => path.as_ref().map(|path| format!("`{path}`")),
    };
    let whole = finding.origin.as_ref().map(|origin| format!("`{}`", origin.type_name)).or(finding.crd.clone());
    let inner =
        finding.origin.as_ref().and_then(|origin| origin.declared_in.as_ref().filter(|it| **it != origin.type_name));
    let subject = [part, whole].into_iter().flatten().reduce(|part, whole| format!("{part} of {whole}"))?;
    Some(subject + &inner.map(|name| format!(", in `{name}`")).unwrap_or_default())
}

/// The message, its subject and its help, a line each, for formats that show a finding as plain text.
fn full_text(finding: &Finding) -> Vec<String> {
    let subject = subject(finding).map(|subject| format!("at {subject}"));
    let help = finding.help.as_ref().map(|help| format!("help: {help}"));
    let diff = finding.diff.iter().flat_map(|diff| diff.lines()).map(str::to_owned);
    [Some(finding.message.clone()), subject, help].into_iter().flatten().chain(diff).collect()
}
