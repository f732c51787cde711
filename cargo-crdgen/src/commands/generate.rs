//! `cargo crdgen` and `cargo crdgen --check`.

use std::path::PathBuf;

use anyhow::Result;
use crdgen_engine::finding::Level;
use crdgen_engine::render::counted;

use super::Common;
use crate::project::baseline::Baseline;
use crate::project::files::Changes;
use crate::project::findings::{Findings, Verdict};
use crate::project::generated::{Generated, drift};
use crate::project::workspace::{CargoArgs, Package, Workspace, options};
use crate::project::{packages, samples};
use crate::report::Report;
use crate::terminal::{Stream, Terminal};

#[derive(Debug, Default, PartialEq, Eq, clap::Args)]
#[group(id = "generate")]
pub struct Args {
    /// Write nothing; fail on a finding, or on a missing, stale or orphaned file
    #[arg(long)]
    check: bool,
    /// With --check, also fail on a breaking change since this git revision, REV:PATH, folder or file
    #[arg(long, value_name = "REV_OR_PATH", requires = "check")]
    pub baseline: Option<String>,
    /// Write every CRD to this folder, in place of crds/ beside each manifest
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,
    /// Print the CRDs, in place of writing files. Findings go to standard error
    #[arg(long, conflicts_with_all = ["check", "out_dir"])]
    stdout: bool,
    #[command(flatten)]
    cargo: CargoArgs,
}

impl Args {
    /// A pass of `--check` means that every file was checked. A run that writes need not write them all.
    fn level_of_unchecked(&self) -> Level {
        if self.check { Level::Error } else { Level::Warning }
    }
}

pub fn run(args: &Args, common: &Common, terminal: &Terminal) -> Result<Verdict> {
    let find_baseline = |name| Baseline::find(name, common.checks.manifest_path.as_deref());
    let baseline = args.baseline.as_deref().map(find_baseline).transpose()?;
    let workspace = Workspace::load(&args.cargo, &common.checks, terminal)?;
    let generated = Generated::of(&workspace, args.out_dir.as_deref())?;
    let mut report = Report::new(format!("Checked {}", counted(generated.crds.len(), "CRD")));
    report.findings = generated.check()?;
    generated.add_partial(args.level_of_unchecked(), &mut report.findings);

    if args.stdout {
        print_crds(&generated, &report.findings)?;
        return report.print(common.format, terminal, Stream::Stderr);
    }
    let mut is_unwritten = false;
    if !args.check {
        is_unwritten = !write(args, &generated, &mut report.findings, terminal)?;
    } else if generated.has_files() || report.findings.passed() {
        let changes = check_files(args, common, &generated, &mut report.findings, terminal)?;
        if let Some(baseline) = baseline {
            report.markdown = baseline.compare(&generated, &changes, &mut report.findings, terminal)?;
        }
    } else {
        report.markdown = "Nothing was compared, because the types do not make their CRDs.\n".to_owned();
    }
    // Samples come last, so that one that has drifted does not keep the CRDs from being written.
    if generated.has_files() {
        let count = samples::check(&generated, &mut report.findings)?;
        if count > 0 {
            report.scope = format!("{} and {}", report.scope, counted(count, "sample"));
        }
    }
    if is_unwritten {
        report.scope.push_str(" and wrote nothing");
    }
    report.print(common.format, terminal, Stream::Stdout)
}

fn print_crds(generated: &Generated<'_>, findings: &Findings) -> Result<()> {
    let documents: Vec<&str> = generated.crds.iter().map(|crd| crd.yaml.as_str()).collect();
    if findings.passed() { Stream::Stdout.write(&documents.join("---\n")) } else { Ok(()) }
}

/// Writes every file, or none if a finding fails the run, and says which.
fn write(args: &Args, generated: &Generated<'_>, findings: &mut Findings, terminal: &Terminal) -> Result<bool> {
    if !findings.passed() {
        return Ok(false);
    }
    let changes = plan(args, generated, findings)?;
    if !findings.passed() {
        return Ok(false);
    }
    changes.apply(terminal)?;
    if args.out_dir.is_none() {
        generated.warn_of_copies_elsewhere(&changes, terminal);
    }
    // A copy that the user makes of a generated file is outdated until that file is written.
    generated.add_duplicates(&changes, Level::Warning, findings);
    Ok(true)
}

/// Reports each file that is not as it should be, and gives the changes that would mend them.
fn check_files(
    args: &Args,
    common: &Common,
    generated: &Generated<'_>,
    findings: &mut Findings,
    terminal: &Terminal,
) -> Result<Changes> {
    let changes = plan(args, generated, findings)?;
    let command = repair_command(args, common);
    findings.add_unconditionally(changes.iter().map(|change| drift::finding(change, &command, terminal.is_verbose())));
    generated.add_duplicates(&changes, Level::Error, findings);
    Ok(changes)
}

/// The changes to the CRDs' files, and to the packages that the settings list.
fn plan(args: &Args, generated: &Generated<'_>, findings: &mut Findings) -> Result<Changes> {
    let mut changes = generated.changes()?;
    // With `--out-dir` the project's own files are left alone, and so are its packages.
    if args.out_dir.is_none() && findings.passed() {
        let crds_of = |member: &Package| generated.crds_of(member);
        findings.add_unconditionally(packages::plan_listed(generated.workspace, &crds_of, &mut changes)?);
    }
    generated.add_unchecked_files(&changes, args.level_of_unchecked(), findings);
    Ok(changes)
}

/// This command without `--check`, as far as its flags decide which files are written.
fn repair_command(args: &Args, common: &Common) -> String {
    let path =
        |flag: &str, path: &Option<PathBuf>| options(flag, &path.as_ref().map(|path| path.display().to_string()));
    let flags = [
        path("--manifest-path", &common.checks.manifest_path),
        args.cargo.selection_flags(),
        args.cargo.target_flags(),
        args.cargo.feature_flags(),
        args.cargo.platform_flags(),
        path("--out-dir", &args.out_dir),
        options("--profile", &common.checks.profile.iter().map(ToString::to_string).collect::<Vec<String>>()),
        options("--kube-version", &common.checks.kube_version.map(|version| version.to_string())),
        options("--allow", &common.checks.allow.iter().map(|rule| rule.name.to_owned()).collect::<Vec<String>>()),
    ];
    let words = ["cargo", "crdgen"].into_iter().chain(flags.iter().flatten().map(String::as_str));
    shlex::try_join(words).unwrap_or_else(|_| "cargo crdgen".to_owned())
}
