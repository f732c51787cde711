//! Files of resources: the CRDs and old states that they hold, and their validation.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use anyhow::Result;
use crdgen_core::crd::Crd;
use crdgen_engine::document::{self, ReadError, limits};
use crdgen_engine::finding::{Finding, Level};
use crdgen_engine::lint;
use crdgen_engine::parallel;
use crdgen_engine::validate::{Catalog, Identity, Outcome, Syntax, Text, Validation};
use serde_json::Value;

use crate::project::crd_files::ensure_copies_agree;
use crate::project::files::Kustomizations;
use crate::project::input::{self, Input};
use crate::project::settings::Exclusions;

/// Files that have been read, and not parsed. Parsing goes an object at a time, because there can be very many.
pub struct ResourceFiles {
    files: Vec<ResourceFile>,
    /// How many files of the folders were left out because a kustomization lists them as patches.
    patches: usize,
}

struct ResourceFile {
    name: String,
    bytes: Vec<u8>,
    syntax: Syntax,
    is_named: bool,
}

/// CRDs by their names, each with the name of its file.
pub type CrdsInFiles = BTreeMap<String, (Value, String)>;

impl ResourceFiles {
    /// Reads the YAML, JSON and Markdown files that `paths` name.
    pub fn read(paths: &[PathBuf], excluded: &Exclusions) -> Result<Self> {
        let named: HashSet<&PathBuf> = paths.iter().collect();
        let read = |input: &Input| {
            let syntax = if input::is_markdown(&input.path) { Syntax::Markdown } else { Syntax::Data };
            Ok(ResourceFile {
                name: input.name(),
                bytes: input.read_up_to(limits::STREAM_BYTES)?,
                syntax,
                is_named: named.contains(&input.path),
            })
        };
        let mut inputs = input::find_with_markdown(paths, excluded)?;
        let listed = Kustomizations::around(inputs.iter().map(|input| input.path.as_path()));
        let patches =
            inputs.extract_if(.., |input| !named.contains(&input.path) && listed.has_patch(&input.path)).count();
        Ok(Self { files: parallel::try_map(&inputs, read)?, patches })
    }

    pub fn count(&self) -> usize {
        self.files.len() + self.patches
    }

    /// `chosen`, and the other whole CRDs in the YAML and JSON files. Copies of one must agree. Also gives a
    /// finding for each file that seems to hold a CRD and does not parse.
    pub fn crds(&self, chosen: CrdsInFiles) -> Result<(CrdsInFiles, Vec<Finding>)> {
        let may_hold_crd = |file: &&ResourceFile| {
            document::decode(&file.bytes).map_or(true, |(text, _)| text.contains("apiextensions.k8s.io/"))
        };
        let is_whole_crd = |object: &Value| {
            document::is_crd(object) && !document::is_patch(object) && !chosen.contains_key(Crd::new(object).name())
        };
        let (mut crds, mut unreadable) = (CrdsInFiles::new(), Vec::new());
        for file in self.data_files().filter(may_hold_crd) {
            let found = file.objects(is_whole_crd).unwrap_or_else(|error| {
                // A template of a CRD is only a warning to `lint`, and is of no use here.
                let finding =
                    lint::unreadable_found(&file.bytes, error).filter(|finding| finding.level == Level::Error);
                unreadable.extend(finding.map(|finding| file.on(finding)));
                Vec::new()
            });
            for crd in found {
                let name = Crd::new(&crd).name().to_owned();
                if let Some((known, known_file)) = crds.get(&name) {
                    ensure_copies_agree(
                        (known_file, known),
                        (&file.name, &crd),
                        "name the one that you mean with `--crds`",
                    )?;
                }
                crds.entry(name).or_insert((crd, file.name.clone()));
            }
        }
        crds.extend(chosen);
        Ok((crds, unreadable))
    }

    /// The resources of the kinds in `catalog`, and a finding for each file that does not parse.
    pub fn by_identity(&self, catalog: &Catalog<'_>) -> (HashMap<Identity, Value>, Vec<Finding>) {
        let (mut resources, mut unreadable) = (HashMap::new(), Vec::new());
        for file in self.data_files() {
            match file.objects(|object| catalog.identity_of(object).is_some()) {
                Ok(found) => resources.extend(found.into_iter().filter_map(|it| Some((catalog.identity_of(&it)?, it)))),
                Err(error) => unreadable.push(file.on(lint::unreadable(error))),
            }
        }
        (resources, unreadable)
    }

    /// Judges every resource, on all cores. The findings keep the order of the files.
    pub fn validate(&self, validation: &Validation<'_, '_>) -> Result<Outcome> {
        let check = |file: &ResourceFile| -> Result<Outcome> {
            let outcome =
                validation.check(Text { bytes: &file.bytes, syntax: file.syntax, is_named: file.is_named })?;
            Ok(Outcome { findings: outcome.findings.into_iter().map(|finding| file.on(finding)).collect(), ..outcome })
        };
        let mut all = Outcome { fragments: self.patches, ..Outcome::default() };
        parallel::try_map(&self.files, check)?.into_iter().for_each(|it| all.append(it));
        Ok(all)
    }

    fn data_files(&self) -> impl Iterator<Item = &ResourceFile> {
        self.files.iter().filter(|file| file.syntax == Syntax::Data)
    }
}

impl ResourceFile {
    /// The objects that `is_wanted` picks.
    fn objects(&self, is_wanted: impl Fn(&Value) -> bool) -> Result<Vec<Value>, ReadError> {
        let mut wanted = Vec::new();
        document::stream(&document::decode(&self.bytes)?.0, &mut |document| {
            let objects = document.objects().into_iter().map(|object| object.value);
            wanted.extend(objects.filter(|object| is_wanted(object)).cloned());
        })?;
        Ok(wanted)
    }

    fn on(&self, finding: Finding) -> Finding {
        Finding { file: Some(self.name.clone()), ..finding }
    }
}
