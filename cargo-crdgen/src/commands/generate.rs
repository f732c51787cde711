//! `cargo crdgen` and `cargo crdgen --check`.

use std::path::PathBuf;

use crate::finding::Rule;
use anyhow::Result;

use super::Common;
use crate::project::baseline::Baseline;
use crate::project::files::{self, Change};
use crate::project::findings::Verdict;
use crate::project::generated::{Generated, OnDisk, drift};
use crate::project::packages::{self, Plan};
use crate::project::workspace::{CargoArgs, Workspace, options};
use crate::report::Report;
use crate::terminal::{Stream, Terminal, counted};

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

pub fn run(args: &Args, common: &Common, terminal: &Terminal) -> Result<Verdict> {
    let find_baseline = |name| Baseline::find(name, common.checks.manifest_path.as_deref());
    let baseline = args.baseline.as_deref().map(find_baseline).transpose()?;
    let workspace = Workspace::load(&args.cargo, &common.checks, terminal)?;
    let on_disk = OnDisk::read(&workspace, args.out_dir.as_deref())?;
    let generated = Generated::new(&workspace, &on_disk, args.out_dir.as_deref(), terminal)?;
    let mut report = check(&workspace, &generated);
    let is_sound = report.findings.passed();

    if args.stdout {
        if is_sound {
            let documents: Vec<&str> = generated.crds.iter().map(|crd| crd.yaml.as_str()).collect();
            Stream::Stdout.write(&documents.join("---\n"))?;
        }
        return report.print(common.format, terminal, Stream::Stderr);
    }
    // Types that make no CRD would make its file look orphaned, and a bad name has no file.
    let has_files = generated.conflicts.is_empty() && generated.crds.iter().all(|crd| files::is_file_name(&crd.name));
    // With `--out-dir` the project's own files are left alone, and so are its packages.
    let listed_packages = |changes: &[Change], report: &mut Report| -> Result<Vec<Change>> {
        let plan = match args.out_dir {
            None if is_sound => packages::listed(&workspace, &generated, &on_disk, changes)?,
            _ => Plan::default(),
        };
        report.findings.add_unconditionally(plan.findings);
        Ok(plan.changes)
    };
    if args.check && has_files {
        let command = repair_command(args, common);
        let changes = on_disk.changes(&generated)?;
        let packaged = listed_packages(&changes, &mut report)?;
        let drift =
            changes.iter().chain(&packaged).map(|change| drift::finding(change, &command, terminal.is_verbose()));
        report.findings.add_unconditionally(drift);
        if let Some(baseline) = baseline {
            report.markdown = baseline.compare(
                &workspace,
                &generated,
                args.out_dir.as_deref(),
                &changes,
                &mut report.findings,
                terminal,
            )?;
        }
    } else if is_sound {
        let mut changes = on_disk.changes(&generated)?;
        let packaged = listed_packages(&changes, &mut report)?;
        if report.findings.passed() {
            on_disk.announce_takeovers(&changes, terminal)?;
            changes.extend(packaged);
            files::apply(&changes, terminal)?;
        }
    }
    if !args.check && !report.findings.passed() {
        report.scope.push_str(" and wrote nothing");
    }
    report.print(common.format, terminal, Stream::Stdout)
}

/// The findings on a workspace's CRDs, under each package's settings.
pub fn check(workspace: &Workspace, generated: &Generated<'_>) -> Report {
    let mut report = Report::new(format!("Checked {}", counted(generated.crds.len(), "CRD")));
    // These cannot be allowed: there would be no right CRD to write.
    report.findings.add_unconditionally([&workspace.findings[..], &generated.conflicts].concat());

    for crd in &generated.crds {
        report.findings.add(crd.findings.clone(), &crd.package.settings);
    }
    let is_complete = workspace.is_complete && generated.partial.is_empty() && generated.conflicts.is_empty();
    let was_checked = |name: Option<&str>| is_complete || generated.crds.iter().any(|crd| Some(&*crd.name) == name);
    for settings in generated.crds.iter().map(|crd| &crd.package.settings) {
        let ran = |rule: &Rule| settings.options.runs(rule) && crate::lint::rules().any(|known| known == rule);
        report.findings.add_unused_allowances(settings, ran, was_checked);
    }
    report
}

/// This command without `--check`, as far as its flags decide which files are written.
fn repair_command(args: &Args, common: &Common) -> String {
    let path =
        |flag: &str, path: &Option<PathBuf>| options(flag, &path.as_ref().map(|path| path.display().to_string()));
    let flags = [
        path("--manifest-path", &common.checks.manifest_path),
        args.cargo.selection_flags(),
        args.cargo.feature_flags(),
        path("--out-dir", &args.out_dir),
        options("--profile", &common.checks.profile.iter().map(ToString::to_string).collect::<Vec<String>>()),
        options("--kube-version", &common.checks.kube_version.map(|version| version.to_string())),
        options("--allow", &common.checks.allow.iter().map(|rule| rule.name.to_owned()).collect::<Vec<String>>()),
    ];
    let words = ["cargo", "crdgen"].into_iter().chain(flags.iter().flatten().map(String::as_str));
    shlex::try_join(words).unwrap_or_else(|_| "cargo crdgen".to_owned())
}
