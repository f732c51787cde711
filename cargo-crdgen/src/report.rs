//! Prints findings in the chosen format.

use std::path::Path;

use anyhow::Result;
use crdgen_core::crd::KubeVersion;
use crdgen_engine::diff;
use crdgen_engine::finding::Level;
use crdgen_engine::render::{Annotator, counted, github, group, human, json, sarif};

use crate::project::findings::{Findings, Verdict};
use crate::project::manifests::nearest_manifest;
use crate::project::repository::Repository;
use crate::terminal::{Stream, Terminal};

/// How findings are printed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// Like rustc, with repeats grouped
    #[default]
    Human,
    /// One JSON document with every finding
    Json,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Annotations for GitHub Actions
    Github,
    /// The changes that diff or --baseline found, for release notes
    Markdown,
}

impl Format {
    /// Whether a report lists each note, instead of counting them.
    pub fn lists_notes(self, terminal: &Terminal) -> bool {
        terminal.is_verbose() || !matches!(self, Format::Human | Format::Github)
    }
}

/// What a command has to say.
#[derive(Debug, Default)]
pub struct Report {
    pub findings: Findings,
    /// What was looked at, for the last line: `Checked 3 CRDs in 2 files`.
    pub scope: String,
    /// The summary of a comparison, for `--format markdown`.
    pub markdown: String,
}

impl Report {
    pub fn new(scope: String) -> Self {
        Self { scope, ..Self::default() }
    }

    /// Prints the findings, and for people a last line that counts them.
    pub fn print(&self, format: Format, terminal: &Terminal, stream: Stream) -> Result<Verdict> {
        let (findings, verbose) = (self.findings.all(), terminal.is_verbose());
        if let Some(version) = self.findings.kube_version.filter(|version| *version > KubeVersion::NEWEST) {
            let newest = KubeVersion::NEWEST;
            terminal.warn(&format!("crdgen knows Kubernetes up to {newest}, so {version} was checked as {newest}"));
        }
        let summary = if terminal.flags.quiet { String::new() } else { self.summary(verbose) };
        stream.write(&match format {
            Format::Human => human::render(&group::groups(findings, verbose)) + &summary,
            Format::Github => {
                annotated(|annotator| github::render(&group::groups(findings, verbose), annotator))? + &summary
            }
            Format::Markdown => {
                let unsummarised = findings.iter().filter(|finding| !diff::RULES.contains(&finding.rule));
                Stream::Stderr.write(&human::render(&group::groups(unsummarised, verbose)))?;
                self.markdown.clone()
            }
            Format::Json => json::render(findings)?,
            Format::Sarif => annotated(|annotator| sarif::render(findings, annotator))??,
        })?;
        Ok(self.findings.verdict())
    }

    fn summary(&self, verbose: bool) -> String {
        let findings = self.findings.all();
        let count = |level: Level| {
            let unlisted = if level == Level::Note { self.findings.unlisted_notes } else { 0 };
            unlisted + findings.iter().filter(|finding| finding.level == level).count()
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
        let worst = findings.iter().filter(|finding| finding.level < Level::Note).min_by_key(|it| it.level);
        let explain =
            worst.map(|finding| format!("To learn more, run `cargo crdgen explain {}`.\n", finding.rule.name));
        format!("{}: {}{notes}\n{}", self.scope, counts.join(", "), explain.unwrap_or_default())
    }
}

/// What `render` gives with an annotator for the repository that the command is run in.
fn annotated<T>(render: impl FnOnce(&Annotator<'_>) -> T) -> Result<T> {
    let repository = Repository::current();
    let manifest = nearest_manifest(None)?.and_then(|manifest| repository.path_of(&manifest));
    Ok(render(&Annotator::new(&|file| repository.path_of(Path::new(file)), manifest)))
}

/// What a command passed over, to follow its scope: `, skipped 2 other objects and 1 template, patch or snippet`.
pub fn skipped(objects: usize, fragments: usize) -> String {
    let objects = (objects > 0).then(|| counted(objects, "other object"));
    let fragments = match fragments {
        0 => None,
        1 => Some("1 template, patch or snippet".to_owned()),
        count => Some(format!("{count} templates, patches or snippets")),
    };
    let parts: Vec<String> = objects.into_iter().chain(fragments).collect();
    if parts.is_empty() { String::new() } else { format!(", skipped {}", parts.join(" and ")) }
}
