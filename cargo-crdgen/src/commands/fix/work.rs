//! What `fix` makes of one input.

use std::path::Path;

use anyhow::{Context, Result};
use crdgen_engine::document::{self, Source};
use crdgen_engine::finding::Finding;
use crdgen_engine::fix::{self, ObjectFile};
use crdgen_engine::lint;
use crdgen_engine::render::counted;

use super::Args;
use crate::project::files::Kustomizations;
use crate::project::input::Input;
use crate::project::settings::Settings;
use crate::terminal::Terminal;

/// What all inputs share.
pub struct Fixer<'a> {
    pub args: &'a Args,
    pub settings: &'a Settings,
    pub listed: Kustomizations,
}

/// What becomes of one input.
#[derive(Default)]
pub struct Work {
    /// Whether it holds a Kubernetes object, or may have been meant to.
    pub has_subject: bool,
    /// Why it is not repaired, if it is passed over.
    skipped: Option<&'static str>,
    pub repaired: Vec<Finding>,
    /// What is left in the input itself.
    pub remaining: Vec<Finding>,
    /// With `--in-place`, what it should hold, if that differs.
    pub new_bytes: Option<Vec<u8>>,
    /// With `--out-dir`, its objects, each with what is left in it.
    pub objects: Vec<(ObjectFile, Vec<Finding>)>,
}

impl Fixer<'_> {
    pub fn work_on(&self, input: &Input) -> Result<Work> {
        let bytes = input.read()?;
        let was_found = !self.args.paths.contains(&input.path);
        let source = match Source::read(&bytes) {
            Ok(source) => source,
            Err(error) => {
                // In place, a folder's templates and snippets lose nothing by being passed over, as `lint` does.
                let may_pass = was_found && self.args.in_place;
                let finding =
                    if may_pass { lint::unreadable_found(&bytes, error) } else { Some(lint::unreadable(error)) };
                let remaining = in_file(Vec::from_iter(finding), &input.path);
                let skipped = remaining.is_empty().then_some("it does not parse, and shows no sign of a CRD");
                return Ok(Work { has_subject: !remaining.is_empty(), skipped, remaining, ..Work::default() });
            }
        };
        let mut crds = source.crds().peekable();
        let looks_like_patch = crds.peek().is_some() && crds.all(|crd| document::is_patch(crd.value));
        drop(crds);
        if self.listed.has_patch(&input.path) || (was_found && looks_like_patch) {
            return Ok(self.leave_patch(&source));
        }
        self.repair(input, source)
    }

    fn leave_patch(&self, source: &Source) -> Work {
        let files = if self.args.in_place { Vec::new() } else { fix::split(source) };
        let objects = files.into_iter().map(|file| (file.into_patch(), Vec::new())).collect();
        Work { has_subject: true, skipped: Some("a kustomize patch is not repaired"), objects, ..Work::default() }
    }

    fn repair(&self, input: &Input, source: Source) -> Result<Work> {
        let (options, is_wanted) = (&self.settings.options, |finding: &Finding| !self.settings.allows(finding));
        let fixed = fix::repair(source, options, &is_wanted);
        let outcome = &fixed.remaining;
        let has_subject = outcome.crds.len() + outcome.openapi_documents + outcome.skipped + outcome.findings.len() > 0;
        if self.args.in_place {
            let new_bytes = fixed.bytes();
            let remaining = in_file(fixed.remaining.findings, &input.path);
            return Ok(Work { has_subject, new_bytes, remaining, repaired: fixed.repaired, ..Work::default() });
        }
        let files = fix::repair_apart(&fixed.source, options, &is_wanted).with_context(|| {
            format!("{} has a value that would change if it were written anew; use --in-place", input.name())
        })?;
        let mut work = Work { has_subject, repaired: fixed.repaired, ..Work::default() };
        for (file, mut fixed) in files {
            work.repaired.append(&mut fixed.repaired);
            work.objects.push((file, fixed.remaining.findings));
        }
        Ok(work)
    }
}

impl Work {
    /// Says what was done to `input`.
    pub fn announce(&self, input: &Input, terminal: &Terminal) {
        let say = |verb: &str, what: &str| terminal.status(verb, &format!("{}: {what}", input.name()));
        if let Some(reason) = self.skipped {
            say("Skipped", reason);
        }
        if self.objects.len() > 1 {
            say("Fixed", &format!("split into {}", counted(self.objects.len(), "file")));
        }
        fix::describe(&self.repaired, terminal.is_verbose()).iter().for_each(|line| say("Fixed", line));
    }
}

/// `findings`, as being in the file at `path`.
pub fn in_file(mut findings: Vec<Finding>, path: &Path) -> Vec<Finding> {
    findings.iter_mut().for_each(|finding| finding.file = Some(path.display().to_string()));
    findings
}
