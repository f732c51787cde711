//! `cargo crdgen lint`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use rayon::prelude::*;
use serde_json::Value;

use super::Common;
use crate::document::Source;
use crate::finding::{Finding, Level, Rule};
use crate::lint::{self, Options, Outcome};
use crate::project::files::{self, Patches};
use crate::project::findings::Verdict;
use crate::project::input::{self, Input};
use crate::project::settings::Settings;
use crate::report::{self, Report};
use crate::terminal::{Stream, Terminal, counted};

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
    let (all, unlisted_notes) = check_all(&inputs, args, &settings, common, terminal)?;

    let mut report = Report::new(scope(&all, inputs.len()));
    report.findings.unlisted_notes = unlisted_notes;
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

/// Checks the files on all cores. Only the findings outlive each file, and they keep the files' order. Also gives
/// the number of notes that were counted and not kept.
fn check_all(
    inputs: &[Input],
    args: &Args,
    settings: &Settings,
    common: &Common,
    terminal: &Terminal,
) -> Result<(Outcome, usize)> {
    let named: HashSet<&PathBuf> = args.paths.iter().collect();
    let patches = Patches::around(inputs.iter().filter(|it| !named.contains(&it.path)).map(|it| it.path.as_path()));
    let progress = terminal.progress(inputs.len());
    let check = |input: &Input| -> Result<(Outcome, usize)> {
        let mut outcome = if named.contains(&input.path) {
            lint::lint_bytes(&input.read()?, &settings.options)
        } else if patches.contains(&input.path) {
            Outcome { fragments: 1, ..Outcome::default() }
        } else {
            lint_found(&input.read()?, &settings.options)
        };
        // Most findings on real CRDs are notes. Keeping those that are only counted would make memory grow with the files.
        let is_only_counted = |finding: &mut Finding| {
            finding.level == Level::Note && !common.format.lists_notes(terminal) && !settings.allows(finding)
        };
        let notes = outcome.findings.extract_if(.., is_only_counted).count();
        outcome.findings.shrink_to_fit();
        progress.advance();
        Ok((Outcome { repairs: Vec::new(), ..outcome }, notes))
    };
    let outcomes: Vec<Result<(Outcome, usize)>> = inputs.par_iter().with_max_len(1).map(check).collect();

    let mut outcomes: Vec<(Outcome, usize)> = outcomes.into_iter().collect::<Result<_>>()?;
    add_clashes(inputs, &mut outcomes, &settings.options)?;

    let (mut all, mut unlisted_notes) = (Outcome::default(), 0);
    for (input, (mut outcome, notes)) in inputs.iter().zip(outcomes) {
        unlisted_notes += notes;
        outcome.findings.iter_mut().for_each(|finding| finding.file = Some(input.name()));
        all.findings.append(&mut outcome.findings);
        all.crds.append(&mut outcome.crds);
        all.openapi_documents += outcome.openapi_documents;
        all.skipped += outcome.skipped;
        all.fragments += outcome.fragments;
    }
    Ok((all, unlisted_notes))
}

/// Adds the names that clash between the files of each folder, which kubectl would apply together.
fn add_clashes(inputs: &[Input], outcomes: &mut [(Outcome, usize)], options: &Options) -> Result<()> {
    let mut folders: HashMap<Option<&Path>, Vec<usize>> = HashMap::new();
    for (index, input) in inputs.iter().enumerate().filter(|(_, input)| !input.is_stdin()) {
        folders.entry(input.path.parent()).or_default().push(index);
    }
    for members in folders.into_values() {
        let names: Vec<&[Value]> = members.iter().map(|index| &outcomes[*index].0.names[..]).collect();
        for (member, mut finding) in lint::clashes_between_files(&names, options) {
            let input = &inputs[members[member]];
            // Clashes are rare, so the file is read again for the position.
            if let Ok(source) = Source::read(&input.read()?) {
                lint::place(std::slice::from_mut(&mut finding), &input.name(), &source);
            }
            outcomes[members[member]].0.findings.push(finding);
        }
    }
    Ok(())
}

/// The templates of a chart that crdgen wrote hold CRDs that were checked before they were packaged.
fn lint_found(bytes: &[u8], options: &Options) -> Outcome {
    let outcome = lint::lint_found(bytes, options);
    if outcome.crds.is_empty() && files::is_packaged(bytes) && outcome.findings.iter().all(|it| it.level > Level::Error)
    {
        return Outcome { fragments: 1, ..Outcome::default() };
    }
    outcome
}

fn scope(all: &Outcome, files: usize) -> String {
    let checked = match (all.crds.len(), all.openapi_documents) {
        (crds, 0) => counted(crds, "CRD"),
        (0, documents) => counted(documents, "OpenAPI document"),
        (crds, documents) => format!("{} and {}", counted(crds, "CRD"), counted(documents, "OpenAPI document")),
    };
    format!("Checked {checked} in {}{}", counted(files, "file"), report::skipped(all.skipped, all.fragments))
}
