//! `cargo crdgen lint`.

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use crdgen_engine::finding::{Finding, Level, Rule};
use crdgen_engine::lint::{self, Options, Outcome};
use crdgen_engine::render::counted;

use super::Common;
use crate::project::findings::Verdict;
use crate::project::input;
use crate::project::lint_files::{Checked, LintFiles};
use crate::project::settings::Settings;
use crate::report::{self, Report};
use crate::terminal::{Stream, Terminal};

/// Check CRD files or an OpenAPI v2 document. Needs no Cargo project
#[derive(Debug, clap::Args)]
pub struct Args {
    /// YAML or JSON files, folders of them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
}

pub fn run(args: &Args, common: &Common, terminal: &Terminal) -> Result<Verdict> {
    let settings = Settings::nearest(&common.checks)?;
    let inputs = input::find(&args.paths, &settings.exclusions)?;
    let options = &Options { places_notes: common.format.lists_notes(terminal), ..settings.options.clone() };
    let is_only_counted =
        &|finding: &Finding| finding.level == Level::Note && !options.places_notes && !settings.allows(finding);
    let files = LintFiles { inputs: &inputs, named: &args.paths, options, is_only_counted };
    let Checked { outcome: all, unlisted } = files.check(terminal)?;

    let mut report = Report::new(scope(&all, inputs.len()));
    report.findings.unlisted_notes = unlisted;
    report.findings.add(all.findings, &settings);
    let has_checked_nothing = all.crds.is_empty() && all.openapi_documents == 0;
    if has_checked_nothing && report.findings.passed() && !report.findings.all().is_empty() {
        report.print(common.format, terminal, Stream::Stdout)?;
    }
    ensure!(
        !has_checked_nothing || !report.findings.passed(),
        "there is nothing to check: the input has no whole CRD{}\nhelp: `helm template` needs `--include-crds`",
        report::skipped(all.skipped, all.fragments)
    );

    let checked: HashSet<&str> = all.crds.iter().map(String::as_str).collect();
    let ran = |rule: &Rule| settings.options.runs(rule) && lint::checks_files_for(rule);
    report.findings.add_unused_allowances(&settings, ran, |crd| crd.is_none_or(|crd| checked.contains(crd)));
    report.print(common.format, terminal, Stream::Stdout)
}

fn scope(all: &Outcome, files: usize) -> String {
    let checked = match (all.crds.len(), all.openapi_documents) {
        (crds, 0) => counted(crds, "CRD"),
        (0, documents) => counted(documents, "OpenAPI document"),
        (crds, documents) => format!("{} and {}", counted(crds, "CRD"), counted(documents, "OpenAPI document")),
    };
    format!("Checked {checked} in {}{}", counted(files, "file"), report::skipped(all.skipped, all.fragments))
}
