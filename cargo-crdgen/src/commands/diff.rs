//! `cargo crdgen diff`.

use std::path::{Path, PathBuf};
use std::slice;

use crate::diff::{self, Change};
use crate::finding::{Finding, Level};
use anyhow::{Result, ensure};
use serde_json::Value;

use crate::args::Common;
use crate::project::allowances::Ledger;
use crate::project::crd_files::CrdFiles;
use crate::project::input;
use crate::project::settings::Settings;
use crate::report::{Report, Verdict};
use crate::terminal::{Stream, counted};

/// Report the changes between two releases of some CRDs that break their users
#[derive(Debug, clap::Args)]
pub struct Args {
    /// The released CRDs: a file, a folder, or - for standard input
    old: PathBuf,
    /// The CRDs to release, which are matched with the old by name
    new: PathBuf,
}

pub fn run(args: &Args, common: &Common) -> Result<Verdict> {
    ensure!([&args.old, &args.new] != [Path::new("-"); 2], "only one of OLD and NEW can be standard input");
    let settings = Settings::nearest(common)?;
    let old = read_released(&args.old)?;
    // An empty folder is a release from which every CRD is gone.
    let new = if args.new.is_dir() { input::in_folder(&args.new)? } else { input::find(slice::from_ref(&args.new))? };
    let new = CrdFiles::read(&new)?;

    let (old_crds, new_crds) = (old.by_name()?, new.by_name()?);
    // What seems gone may be in the file that does not parse.
    let compared = old_crds.iter().filter(|(name, _)| new.unreadable.is_empty() || new_crds.contains_key(*name));
    let before: Vec<&Value> = compared.map(|(_, crd)| *crd).collect();
    let changes = diff::diff(&before, &Vec::from_iter(new_crds.values().copied()), settings.options.kube_version);

    let mut report = Report::new(format!("Compared {} with {}", counted(new_crds.len(), "CRD"), args.old.display()));
    report.add([&old.unreadable[..], &new.unreadable].concat(), false);
    let mut review = Review::default();
    review.add(changes, &settings, &mut report, |findings| {
        new.files.iter().chain(&old.files).for_each(|file| file.place(findings));
    });
    review.finish(&settings, &mut report, |name| name.is_some_and(|name| new_crds.contains_key(name)));
    report.print(common, Stream::Stdout)
}

/// The CRDs of a release. Finding none is an error, as a wrong path would otherwise pass every change.
pub fn read_released(path: &Path) -> Result<CrdFiles> {
    let files = CrdFiles::read(&input::find(&[path.to_owned()])?)?;
    ensure!(!files.is_empty(), "found no CRD to compare with in {}", path.display());
    Ok(files)
}

/// Turns changes into findings, but for those that the settings waive, and into a summary of them all.
#[derive(Default)]
pub struct Review {
    ledger: Ledger,
    /// Each change, and the reason for which it is waived.
    changes: Vec<(Change, Option<String>)>,
}

impl Review {
    /// `place` says where the findings are.
    pub fn add(
        &mut self,
        changes: Vec<Change>,
        settings: &Settings,
        report: &mut Report,
        place: impl FnOnce(&mut [Finding]),
    ) {
        let mut findings: Vec<Finding> = changes.iter().map(Change::finding).collect();
        for (change, finding) in changes.into_iter().zip(&mut findings) {
            let waiver = settings.allowances.iter().find(|allowance| allowance.covers(finding));
            let reason = waiver.map(|waiver| waiver.reason.clone().unwrap_or_else(|| "with `--allow`".to_owned()));
            if change.level != Level::Note {
                finding.help = Some(
                    finding.help.take().into_iter().chain([how_to_waive(&change)]).collect::<Vec<String>>().join("; "),
                );
            }
            self.changes.push((change, reason));
        }
        self.ledger.filter(&mut findings, settings, |rule| diff::RULES.contains(&rule));
        place(&mut findings);
        report.add(findings, settings.deny_warnings);
    }

    /// Reports the waivers that matched nothing, which would hide a later break. `was_compared` says whether this run
    /// can speak for a CRD, or for all of them.
    pub fn finish(mut self, settings: &Settings, report: &mut Report, was_compared: impl Fn(Option<&str>) -> bool) {
        report.add(self.ledger.unused(settings, was_compared), settings.deny_warnings);
        self.changes.sort_by(|(a, _), (b, _)| a.crd.cmp(&b.crd));
        let changes: Vec<_> = self.changes.iter().map(|(change, reason)| (change, reason.as_deref())).collect();
        report.markdown = diff::summary(&changes);
    }
}

fn how_to_waive(change: &Change) -> String {
    let quoted = |text: &str| Value::from(text).to_string();
    let path = change.field().map(|field| format!(", path = {}", quoted(&field))).unwrap_or_default();
    let entry =
        format!("{{ rule = {}, crd = {}{path}, reason = \"…\" }}", quoted(change.rule.name), quoted(&change.crd));
    format!("to accept it, add {entry} to `allow` in the settings")
}
