//! `cargo crdgen validate`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use crdgen_core::crd::Crd;
use crdgen_engine::document::to_yaml;
use crdgen_engine::finding::{Finding, Level, Rule};
use crdgen_engine::lint::{self, Options};
use crdgen_engine::render::counted;
use crdgen_engine::render::json::json_line;
use crdgen_engine::validate::{self, Catalog, Outcome, Question, Types, Validation};
use serde_json::Value;

use super::Common;
use crate::project::findings::{Findings, Verdict};
use crate::project::generated::Generated;
use crate::project::manifests::nearest_manifest;
use crate::project::resource_files::{CrdsInFiles, ResourceFiles};
use crate::project::samples::WorkspaceTypes;
use crate::project::settings::Settings;
use crate::project::workspace::{CargoArgs, Workspace};
use crate::report::{self, Report};
use crate::terminal::{Stream, Terminal};

/// Check resources against their CRDs, as the server would. Needs no cluster
#[derive(Debug, clap::Args)]
pub struct Args {
    /// YAML, JSON or Markdown files, folders of them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// A file or folder of CRDs. Those among the inputs count too [default: the workspace's types]
    #[arg(long, value_name = "PATH")]
    crds: Vec<PathBuf>,
    /// Judge each resource that is also here as an update of it
    #[arg(long, value_name = "PATH")]
    old: Option<PathBuf>,
    /// Send the updates to this subresource
    #[arg(long, value_name = "NAME", requires = "old")]
    subresource: Option<Subresource>,
    /// The inputs are a cluster's objects: report what these CRDs would do to them
    #[arg(long, conflicts_with = "old")]
    stored: bool,
    /// Print each accepted resource as the server would store it. Findings go to standard error
    #[arg(long, value_name = "FORMAT")]
    print: Option<Printed>,
    #[command(flatten)]
    cargo: CargoArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Subresource {
    Status,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Printed {
    Yaml,
    /// One object a line
    Json,
}

impl Printed {
    fn printer(self) -> fn(&Value) -> String {
        match self {
            Printed::Yaml => |resource| format!("---\n{}", to_yaml(resource)),
            Printed::Json => json_line,
        }
    }
}

pub fn run(args: &Args, common: &Common, terminal: &Terminal) -> Result<Verdict> {
    let from_stdin = args.paths.iter().chain(&args.crds).chain(&args.old).filter(|path| *path == Path::new("-"));
    ensure!(from_stdin.count() <= 1, "only one path can be standard input");
    let settings = Settings::nearest(&common.checks)?;
    let files = ResourceFiles::read(&args.paths, &settings.exclusions)?;

    let mut report = Report::default();
    let crds = crds_in_files(args, &files, &settings, &mut report.findings)?;
    let outcome = if !crds.is_empty() {
        ensure!(args.cargo == CargoArgs::default(), "Cargo's flags choose types, so they do not go with CRD files");
        let values = crds.values().map(|(crd, _)| Crd::new(crd));
        let outcome = judge(args, &files, values, None, &settings, &mut report.findings)?;
        let used = outcome.crds.iter().filter_map(|name| crds.get(name));
        report.findings.add(used.flat_map(|(crd, file)| refusals(crd, Some(file), &settings)), &settings);
        outcome
    } else if report.findings.passed() {
        against_types(args, &files, &settings, &mut report.findings, common, terminal)?
    } else {
        Outcome::default()
    };
    // An empty list is a true answer from a cluster. Anything else that had nothing to check is a mistake.
    let is_empty_cluster = args.stored && outcome.foreign + outcome.fragments == 0 && outcome.lists > 0;
    ensure!(
        outcome.resources > 0 || is_empty_cluster || !outcome.findings.is_empty() || !report.findings.passed(),
        "there is nothing to validate: the input has no resource of these CRDs{}",
        skipped(&outcome)
    );

    let (resources, files) = (counted(outcome.resources, "resource"), counted(files.count(), "file"));
    report.scope = format!("Checked {resources} in {files}{}", skipped(&outcome));
    report.findings.add(outcome.findings, &settings);
    // Another run may be given the resources that an allowance is for.
    report.findings.add_unused_allowances(&settings, |rule: &Rule| validate::RULES.contains(&rule), |_| false);
    Stream::Stdout.write(&outcome.printed)?;
    report.print(common.format, terminal, if args.print.is_some() { Stream::Stderr } else { Stream::Stdout })
}

/// The CRDs among the inputs, and those of `--crds`, which win.
fn crds_in_files(args: &Args, files: &ResourceFiles, settings: &Settings, all: &mut Findings) -> Result<CrdsInFiles> {
    let mut crds = CrdsInFiles::new();
    if !args.crds.is_empty() {
        let unreadable;
        (crds, unreadable) = ResourceFiles::read(&args.crds, &settings.exclusions)?.crds(CrdsInFiles::new())?;
        all.add_unconditionally(unreadable);
        ensure!(!crds.is_empty() || !all.passed(), "found no CRD in what `--crds` names");
        if crds.is_empty() {
            return Ok(crds);
        }
    }
    let (crds, unreadable) = files.crds(crds)?;
    all.add_unconditionally(unreadable);
    Ok(crds)
}

fn against_types(
    args: &Args,
    files: &ResourceFiles,
    settings: &Settings,
    all: &mut Findings,
    common: &Common,
    terminal: &Terminal,
) -> Result<Outcome> {
    ensure!(
        nearest_manifest(common.checks.manifest_path.as_deref())?.is_some(),
        "there are no CRDs to validate against\nhelp: name them with `--crds`, or run this in the operator's Cargo project"
    );
    let workspace = Workspace::load(&args.cargo, &common.checks, terminal)?;
    let generated = Generated::of(&workspace, None)?;
    generated.refuse_partial()?;
    ensure!(generated.has_files(), "the types do not make their CRDs\nhelp: `cargo crdgen --check` says why");
    let types = WorkspaceTypes::new(&workspace);
    let outcome =
        judge(args, files, generated.crds.iter().map(|crd| Crd::new(&crd.value)), Some(&types), settings, all)?;
    for crd in generated.crds.iter().filter(|crd| outcome.crds.contains(&crd.name)) {
        let mut findings: Vec<Finding> = refusals(&crd.value, None, settings).collect();
        crd.place(&mut findings);
        all.add(findings, settings);
    }
    Ok(outcome)
}

fn judge<'a>(
    args: &Args,
    files: &ResourceFiles,
    crds: impl Iterator<Item = Crd<'a>>,
    types: Option<&dyn Types>,
    settings: &Settings,
    all: &mut Findings,
) -> Result<Outcome> {
    let catalog = Catalog::new(crds, settings.options.kube_version);
    let question = match &args.old {
        Some(path) => {
            let (old, unreadable) =
                ResourceFiles::read(std::slice::from_ref(path), &settings.exclusions)?.by_identity(&catalog);
            all.add_unconditionally(unreadable);
            ensure!(!old.is_empty() || !all.passed(), "found no resource of these CRDs in {}", path.display());
            Question::Write { old, to_status: args.subresource == Some(Subresource::Status) }
        }
        None if args.stored => Question::Stored,
        None => Question::create(),
    };
    files.validate(&Validation { catalog: &catalog, question, types, print: args.print.map(Printed::printer) })
}

/// Why the server would refuse `crd` itself, and with it every resource.
fn refusals(crd: &Value, file: Option<&String>, settings: &Settings) -> impl Iterator<Item = Finding> {
    let findings = lint::lint_crd(crd, &Options::for_server(settings.options.kube_version)).into_iter();
    findings
        .filter(|finding| finding.level == Level::Error)
        .map(move |finding| Finding { file: file.cloned(), ..finding })
}

fn skipped(outcome: &Outcome) -> String {
    report::skipped(outcome.foreign, outcome.fragments)
}
