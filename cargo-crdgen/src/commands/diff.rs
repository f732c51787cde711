//! `cargo crdgen diff`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use crdgen_engine::diff;
use crdgen_engine::render::counted;
use serde_json::Value;

use super::Common;
use crate::project::baseline::Snapshot;
use crate::project::findings::Verdict;

use crate::project::review::Review;
use crate::project::settings::Settings;
use crate::report::Report;
use crate::terminal::{Stream, Terminal};

/// Report the changes between two releases of some CRDs that break their users
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The released CRDs: a file, a folder, or - for standard input
    old: PathBuf,
    /// The CRDs to release, which are matched with the old by name
    new: PathBuf,
}

pub fn run(args: &Args, common: &Common, terminal: &Terminal) -> Result<Verdict> {
    ensure!([&args.old, &args.new] != [Path::new("-"); 2], "only one of OLD and NEW can be standard input");
    let settings = Settings::nearest(&common.checks)?;
    let old = Snapshot::read_released(&args.old, &settings.exclusions)?;
    // An empty folder is a release from which every CRD is gone.
    let new = Snapshot::read(&args.new, &settings.exclusions)?;

    let (old_crds, new_crds) = (old.by_name()?, new.by_name()?);
    // What seems gone may be in the file that does not parse.
    let compared = old_crds.iter().filter(|(name, _)| new.unreadable.is_empty() || new_crds.contains_key(*name));
    let before: Vec<&Value> = compared.map(|(_, crd)| *crd).collect();
    let changes = diff::diff(&before, &Vec::from_iter(new_crds.values().copied()), settings.options.kube_version);

    let mut report = Report::new(format!("Compared {} with {}", counted(new_crds.len(), "CRD"), args.old.display()));
    let mut review = Review::default();
    review.add_unreadable(&old.unreadable, &mut report.findings);
    review.add_unreadable(&new.unreadable, &mut report.findings);
    review.add(changes, &settings, &mut report.findings, |findings| {
        new.place(findings);
        old.place(findings);
    });
    report.markdown =
        review.finish(&settings, &mut report.findings, |name| name.is_some_and(|name| new_crds.contains_key(name)));
    report.print(common.format, terminal, Stream::Stdout)
}
