//! `cargo crdgen fix`.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use crate::document::Source;
use crate::finding::Finding;
use crate::fix::{self, Fixed, Piece};
use crate::lint;
use anyhow::{Result, ensure};
use rayon::prelude::*;

use super::Common;
use crate::project::files::{self, Change, shown};
use crate::project::findings::Verdict;
use crate::project::input::{self, Input};
use crate::project::settings::Settings;
use crate::report::Report;
use crate::terminal::{Stream, Terminal, counted};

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

/// What becomes of one input.
#[derive(Default)]
struct Work {
    /// What was done to it, a line each.
    done: Vec<String>,
    repairs: usize,
    /// What is left in the input itself.
    remaining: Vec<Finding>,
    change: Option<Change>,
    /// Its objects, each with what is left in it.
    pieces: Vec<(Piece, Vec<Finding>)>,
    is_empty: bool,
}

pub fn run(args: &Args, common: &Common, terminal: &Terminal) -> Result<Verdict> {
    let settings = Settings::nearest(&common.checks)?;
    let mut inputs = input::find(&args.paths, &settings.exclusions)?;
    match &args.out_dir {
        Some(folder) => leave_out_earlier_output(&mut inputs, &args.paths, folder),
        None => ensure!(!inputs.iter().any(Input::is_stdin), "standard input cannot be fixed in place; use --out-dir"),
    }
    let progress = terminal.progress(inputs.len());
    let work = inputs.par_iter().with_max_len(1).map(|input| plan(input, args, &settings, terminal.is_verbose()));
    let mut work = work.inspect(|_| progress.advance()).collect::<Result<Vec<Work>>>()?;
    drop(progress);
    ensure!(!work.iter().all(|work| work.is_empty), "there is nothing to fix: the input is empty");

    let mut changes: Vec<Change> = work.iter_mut().filter_map(|work| work.change.take()).collect();
    let mut remaining: Vec<Finding> = work.iter_mut().flat_map(|work| work.remaining.drain(..)).collect();
    if let Some(folder) = &args.out_dir {
        let pieces: Vec<(Piece, Vec<Finding>)> = work.iter_mut().flat_map(|work| work.pieces.drain(..)).collect();
        let names = fix::file_names(&pieces.iter().map(|(piece, _)| piece).collect::<Vec<&Piece>>());
        for ((piece, findings), name) in pieces.into_iter().zip(names) {
            let path = files::child(folder, &name)?;
            remaining.extend(in_file(findings, &path));
            changes.extend(write_piece(piece, path)?);
        }
    }
    files::apply(&changes, terminal)?;
    work.iter().flat_map(|work| &work.done).for_each(|line| terminal.status("Fixed", line));

    let repairs = counted(work.iter().map(|work| work.repairs).sum(), "repair");
    let mut report = Report::new(format!("Made {repairs} and wrote {}. Remaining", counted(changes.len(), "file")));
    report.findings.add(remaining, &settings);
    report.print(common.format, terminal, Stream::Stdout)
}

/// An output folder inside an input folder would otherwise be read again on the next run.
fn leave_out_earlier_output(inputs: &mut Vec<Input>, given: &[PathBuf], folder: &Path) {
    let Ok(folder) = fs::canonicalize(folder) else { return };
    let is_inside = |path: &Path| fs::canonicalize(path).is_ok_and(|path| path.starts_with(&folder));
    let asked_for: Vec<&PathBuf> = given.iter().filter(|path| is_inside(path)).collect();
    inputs.retain(|input| !is_inside(&input.path) || asked_for.iter().any(|path| input.path.starts_with(path)));
}

fn plan(input: &Input, args: &Args, settings: &Settings, verbose: bool) -> Result<Work> {
    let bytes = input.read()?;
    let repair = |source: Source| fix::repair(source, &settings.options, &|finding| !settings.allows(finding));
    let fixed = match Source::read(&bytes) {
        Ok(source) => repair(source),
        Err(error) => {
            return Ok(Work { remaining: in_file(vec![lint::unreadable(error)], &input.path), ..Work::default() });
        }
    };
    let is_empty = fixed.repaired.is_empty() && fixed.source.documents.iter().all(|document| document.value.is_null());
    let mut work = Work { is_empty, ..Work::default() };
    let new = fixed.bytes();
    let Fixed { source, mut repaired, remaining } = fixed;
    if args.in_place {
        work.change = new.map(|new| Change { path: input.path.clone(), old: Some(bytes), new: Some(new) });
        work.remaining = in_file(remaining.findings, &input.path);
    } else {
        for piece in fix::split(&source) {
            // Canonical text has no anchors or odd layout, so it takes any repair that the input's text did not.
            let mut again = repair(Source::read(piece.yaml.as_bytes())?);
            repaired.append(&mut again.repaired);
            work.pieces.push((Piece { yaml: again.source.text, ..piece }, again.remaining.findings));
        }
        if work.pieces.len() > 1 {
            work.done.push(format!("{}: split into {}", input.name(), counted(work.pieces.len(), "file")));
        }
    }
    work.repairs = repaired.len();
    work.done.extend(describe(&repaired, verbose).into_iter().map(|line| format!("{}: {line}", input.name())));
    Ok(work)
}

/// A line for each repair, or for each rule in each CRD.
fn describe(repaired: &[Finding], verbose: bool) -> Vec<String> {
    let mut groups: BTreeMap<_, Vec<&Finding>> = BTreeMap::new();
    for (index, finding) in repaired.iter().enumerate() {
        groups.entry((&finding.crd, finding.rule.name, verbose.then_some(index))).or_default().push(finding);
    }
    let line = |group: &Vec<&Finding>| {
        let first = group[0];
        let place = if verbose { first.path.as_ref().map(|path| format!("`{path}`")) } else { first.place() };
        let place = place.map(|place| format!(" at {place}"));
        let more = (group.len() > 1).then(|| format!(", and {} more", group.len() - 1));
        format!("{}{}{}", first.rule.name, place.unwrap_or_default(), more.unwrap_or_default())
    };
    groups.values().map(line).collect()
}

fn in_file(mut findings: Vec<Finding>, path: &Path) -> Vec<Finding> {
    findings.iter_mut().for_each(|finding| finding.file = Some(path.display().to_string()));
    findings
}

/// A file that is there already is replaced only by a new state of the one object that it holds.
fn write_piece(piece: Piece, path: PathBuf) -> Result<Option<Change>> {
    let change = Change::write(path, piece.yaml.into_bytes())?;
    if let Some(Change { path, old: Some(old), .. }) = &change {
        let held = Source::read(old).ok().map(|source| fix::split(&source));
        ensure!(
            held.is_some_and(|held| held.len() <= 1 && held.iter().all(|held| held.stem == piece.stem)),
            "{} holds something else, which would be lost; move it, or choose another --out-dir",
            shown(path)
        );
    }
    Ok(change)
}
