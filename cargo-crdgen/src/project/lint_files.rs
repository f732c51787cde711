//! Checks the files that `lint` is given, and what only several of them together show.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;
use crdgen_engine::document::Source;
use crdgen_engine::finding::{Finding, Level};
use crdgen_engine::lint::{self, Options, Outcome};
use crdgen_engine::parallel;
use serde_json::Value;

use crate::project::files::{self, Kustomizations};
use crate::project::input::Input;
use crate::terminal::Terminal;

pub struct LintFiles<'a> {
    pub inputs: &'a [Input],
    /// The paths on the command line. An input that is not among them was found in a folder.
    pub named: &'a [PathBuf],
    pub options: &'a Options,
    /// Most findings on real CRDs are notes. Keeping those that are only counted would make memory grow with the files.
    pub is_only_counted: &'a (dyn Fn(&Finding) -> bool + Sync),
}

/// What is kept of one file, or of all.
#[derive(Default)]
pub struct Checked {
    pub outcome: Outcome,
    /// How many findings were counted and not kept.
    pub unlisted: usize,
}

impl LintFiles<'_> {
    /// Checks the files on all cores. Only the findings outlive each file, and they keep the files' order.
    pub fn check(&self, terminal: &Terminal) -> Result<Checked> {
        let named: HashSet<&PathBuf> = self.named.iter().collect();
        let found = self.inputs.iter().map(|input| &input.path).filter(|path| !named.contains(path));
        let listed = Kustomizations::around(found.map(PathBuf::as_path));
        let progress = terminal.progress(self.inputs.len());
        let mut files = parallel::try_map(self.inputs, |input| {
            let outcome = if named.contains(&input.path) {
                lint::lint_bytes(&input.read()?, self.options)
            } else if listed.has_patch(&input.path) {
                Outcome { fragments: 1, ..Outcome::default() }
            } else {
                lint_found(&input.read()?, self.options, &|_| listed.has_resource(&input.path))
            };
            progress.advance();
            Ok(self.keep(outcome))
        })?;
        for folder in self.folders() {
            self.check_patches_without_base(&folder, &mut files)?;
            self.add_clashes(&folder, &mut files)?;
        }

        let mut all = Checked::default();
        for (input, Checked { mut outcome, unlisted }) in self.inputs.iter().zip(files) {
            all.unlisted += unlisted;
            outcome.findings.iter_mut().for_each(|finding| finding.file = Some(input.name()));
            all.outcome.findings.append(&mut outcome.findings);
            all.outcome.crds.append(&mut outcome.crds);
            all.outcome.openapi_documents += outcome.openapi_documents;
            all.outcome.skipped += outcome.skipped;
            all.outcome.fragments += outcome.fragments;
        }
        Ok(all)
    }

    fn keep(&self, mut outcome: Outcome) -> Checked {
        let unlisted = outcome.findings.extract_if(.., |finding| (self.is_only_counted)(finding)).count();
        outcome.findings.shrink_to_fit();
        Checked { outcome: Outcome { repairs: Vec::new(), ..outcome }, unlisted }
    }

    /// The numbers of the inputs in each folder, which kubectl would apply together.
    fn folders(&self) -> impl Iterator<Item = Vec<usize>> {
        let mut folders: HashMap<Option<&Path>, Vec<usize>> = HashMap::new();
        for (index, input) in self.inputs.iter().enumerate().filter(|(_, input)| !input.is_stdin()) {
            folders.entry(input.path.parent()).or_default().push(index);
        }
        folders.into_values()
    }

    /// In a folder of CRDs, what looks like a patch of none of them is a CRD that was cut short.
    fn check_patches_without_base(&self, folder: &[usize], files: &mut [Checked]) -> Result<()> {
        let whole: HashSet<String> = folder.iter().flat_map(|index| files[*index].outcome.crds.clone()).collect();
        let lacks_base = |name: &str| !whole.is_empty() && !whole.contains(name);
        for index in folder {
            if files[*index].outcome.patched.iter().any(|name| lacks_base(name)) {
                files[*index] = self.keep(lint_found(&self.inputs[*index].read()?, self.options, &lacks_base));
            }
        }
        Ok(())
    }

    fn add_clashes(&self, folder: &[usize], files: &mut [Checked]) -> Result<()> {
        let names: Vec<&[Value]> = folder.iter().map(|index| &files[*index].outcome.names[..]).collect();
        for (member, mut finding) in lint::clashes_between_files(&names, self.options) {
            let input = &self.inputs[folder[member]];
            // Clashes are rare, so the file is read again for the position.
            if let Ok(source) = Source::read(&input.read()?) {
                lint::place(std::slice::from_mut(&mut finding), &input.name(), &source);
            }
            files[folder[member]].outcome.findings.push(finding);
        }
        Ok(())
    }
}

/// The templates of a chart that crdgen wrote hold CRDs that were checked before they were packaged.
fn lint_found(bytes: &[u8], options: &Options, must_be_whole: &dyn Fn(&str) -> bool) -> Outcome {
    let outcome = lint::lint_found(bytes, options, must_be_whole);
    let has_error = outcome.findings.iter().any(|finding| finding.level == Level::Error);
    if outcome.crds.is_empty() && files::is_packaged(bytes) && !has_error {
        return Outcome { fragments: 1, ..Outcome::default() };
    }
    outcome
}
