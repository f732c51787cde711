//! `cargo crdgen fix`.

mod out_dir;
mod work;

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use crdgen_engine::parallel;
use crdgen_engine::render::counted;

use super::Common;
use crate::project::files::{Changes, Kustomizations, Purpose, identity};
use crate::project::findings::Verdict;
use crate::project::input::{self, Input};
use crate::project::settings::Settings;
use crate::report::Report;
use crate::terminal::{Stream, Terminal};
use work::Fixer;

/// Apply the repairs that keep a CRD's meaning, and report what remains
#[derive(Debug, clap::Args)]
#[command(group = clap::ArgGroup::new("destination").required(true))]
pub struct Args {
    /// YAML or JSON files, folders of them, or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Write each object, of any kind, to a file of its own in this folder
    #[arg(long, value_name = "DIR", group = "destination")]
    out_dir: Option<PathBuf>,
    /// Change the files themselves, keeping their comments and layout
    #[arg(long, group = "destination")]
    in_place: bool,
}

pub fn run(args: &Args, common: &Common, terminal: &Terminal) -> Result<Verdict> {
    let settings = Settings::nearest(&common.checks)?;
    let mut inputs = input::find(&args.paths, &settings.exclusions)?;
    let mut changes = Changes::default();
    match &args.out_dir {
        Some(folder) => out_dir::keep_apart(folder, &args.paths, &mut inputs, &mut changes, terminal)?,
        None => ensure!(!inputs.iter().any(Input::is_stdin), "standard input cannot be fixed in place; use --out-dir"),
    }
    // A link or another spelling can lead to one file twice.
    let mut seen = HashSet::new();
    inputs.retain(|input| seen.insert(identity(&input.path)));

    let listed = Kustomizations::around(inputs.iter().map(|input| input.path.as_path()));
    let fixer = Fixer { args, settings: &settings, listed };
    let progress = terminal.progress(inputs.len());
    let mut all = parallel::try_map(&inputs, |input| fixer.work_on(input).inspect(|_| progress.advance()))?;
    drop(progress);
    ensure!(all.iter().any(|work| work.has_subject), "there is nothing to fix: the input has no Kubernetes object");

    let mut remaining = Vec::new();
    for (input, work) in inputs.iter().zip(&mut all) {
        remaining.append(&mut work.remaining);
        if let Some(bytes) = work.new_bytes.take() {
            changes.write(input.path.clone(), bytes, Purpose::Repair)?;
        }
    }
    if let Some(folder) = &args.out_dir {
        remaining.extend(out_dir::plan(folder, all.iter().flat_map(|work| &work.objects), &mut changes)?);
    }
    changes.apply(terminal)?;
    inputs.iter().zip(&all).for_each(|(input, work)| work.announce(input, terminal));

    let repairs = counted(all.iter().map(|work| work.repaired.len()).sum(), "repair");
    let files = counted(changes.iter().count(), "file");
    let mut report = Report::new(format!("Made {repairs} and wrote {files}. Remaining"));
    report.findings.add(remaining, &settings);
    report.print(common.format, terminal, Stream::Stdout)
}
