//! The CRDs of one release, from among whatever else its files hold.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

use anyhow::{Result, ensure};
use crdgen_core::crd::Crd;
use crdgen_engine::document::{self, ReadErrorKind, Source};
use crdgen_engine::finding::{Finding, Level};
use crdgen_engine::lint;
use crdgen_engine::parallel;
use serde_json::Value;

use crate::project::crd_files::CrdFile;
use crate::project::generated::Header;
use crate::project::input::{self, Input};
use crate::project::settings::Exclusions;

/// The name that findings give a file, and its bytes.
pub type NamedBytes = (String, Vec<u8>);

/// One side of a comparison.
#[derive(Default)]
pub struct Snapshot {
    files: Vec<CrdFile>,
    /// A finding for each file that does not parse, and may have been meant to hold a CRD.
    pub unreadable: Vec<Finding>,
    /// For each file that was found by a search, the names of the CRDs that are taken from it.
    taken: BTreeMap<String, BTreeSet<String>>,
}

impl Snapshot {
    /// Reads a file, a folder, or `-` for standard input.
    pub fn read(path: &Path, excluded: &Exclusions) -> Result<Self> {
        if path.is_dir() {
            return Self::of_inputs(&input::in_folder(path, excluded)?);
        }
        let input = Input { path: path.to_owned() };
        Ok(Self::of_file((input.name(), input.read()?)))
    }

    /// As [`Self::read`], for the earlier side. Finding no CRD is an error, as a wrong path would pass every change.
    pub fn read_released(path: &Path, excluded: &Exclusions) -> Result<Self> {
        let released = Self::read(path, excluded)?;
        ensure!(!released.is_empty(), "found no CRD to compare with in {}", path.display());
        Ok(released)
    }

    /// From a file that the user named.
    pub fn of_file((name, bytes): NamedBytes) -> Self {
        match Source::read(&bytes) {
            Ok(source) => Self { files: vec![CrdFile { name, source }], ..Self::default() },
            Err(error) => {
                Self { unreadable: vec![Finding { file: Some(name), ..lint::unreadable(error) }], ..Self::default() }
            }
        }
    }

    /// From the files of a folder, where templates of other objects are passed over.
    pub fn of_folder(contents: Vec<NamedBytes>) -> Self {
        let mut snapshot = Self::default();
        let sources = parallel::map(&contents, |(_, bytes)| Source::read(bytes));
        for (source, (name, bytes)) in sources.into_iter().zip(contents) {
            match source {
                Ok(source) => snapshot.files.push(CrdFile { name, source }),
                Err(error) => {
                    let finding = match error.kind {
                        ReadErrorKind::Template => lint::unreadable_found(&bytes, error),
                        // Nothing shows what such a file was meant to hold.
                        _ => Some(lint::unreadable(error)),
                    };
                    snapshot.unreadable.extend(finding.map(|it| Finding {
                        file: Some(name),
                        level: Level::Error,
                        ..it
                    }));
                }
            }
        }
        snapshot
    }

    /// As [`Self::of_folder`], for files that are still to be read.
    pub fn of_inputs(inputs: &[Input]) -> Result<Self> {
        Ok(Self::of_folder(inputs.iter().map(|input| Ok((input.name(), input.read()?))).collect::<Result<_>>()?))
    }

    /// Whether there is neither a CRD, nor a file that may have been meant to hold one.
    pub fn is_empty(&self) -> bool {
        self.unreadable.is_empty() && self.crds().next().is_none()
    }

    pub fn has(&self, name: &str) -> bool {
        self.crds().any(|(_, crd)| crd.name() == name)
    }

    /// Each CRD by its name. The file that crdgen wrote it to counts for more than a copy; other copies must agree.
    pub fn by_name(&self) -> Result<BTreeMap<&str, &Value>> {
        let own = self.crds().filter(|(file, crd)| is_written_for(file, *crd));
        let generated: BTreeSet<&str> = own.map(|(_, crd)| crd.name()).collect();
        let mut found: BTreeMap<&str, (&str, &Value)> = BTreeMap::new();
        for (file, crd) in self.crds() {
            if generated.contains(crd.name()) && !is_written_for(file, crd) {
                continue;
            }
            let (first_file, first) = *found.entry(crd.name()).or_insert((&file.name, crd.value));
            ensure!(
                first["spec"] == crd.value["spec"],
                "{first_file} and {} hold different CRDs that are both named {}\n\
                 help: name a file or folder that holds only the one that you mean; a baseline can be `REV:PATH`",
                file.name,
                crd.name()
            );
        }
        Ok(found.into_iter().map(|(name, (_, crd))| (name, crd)).collect())
    }

    /// Gives a file and a position to each finding that is on one of its CRDs and has no file yet.
    pub fn place(&self, findings: &mut [Finding]) {
        // A patch has the name of its CRD too.
        for file in self.files.iter().filter(|file| whole_crds(file).next().is_some()) {
            file.place(findings);
        }
    }

    /// Takes from `other` the CRDs that are `wanted`, and gives the names of their files.
    pub(super) fn take(&mut self, other: Self, wanted: impl Fn(&CrdFile, Crd<'_>) -> bool) -> Vec<String> {
        let mut taken_from = Vec::new();
        for file in other.files {
            let names: Vec<String> =
                whole_crds(&file).filter(|crd| wanted(&file, *crd)).map(|it| it.name().into()).collect();
            if names.is_empty() {
                continue;
            }
            taken_from.push(file.name.clone());
            let known = self.taken.entry(file.name.clone()).or_default();
            if known.is_empty() {
                self.files.push(file);
            }
            known.extend(names);
        }
        taken_from
    }

    pub(super) fn crds(&self) -> impl Iterator<Item = (&CrdFile, Crd<'_>)> {
        let all = self.files.iter().flat_map(|file| whole_crds(file).map(move |crd| (file, crd)));
        all.filter(|(file, crd)| self.taken.get(&file.name).is_none_or(|names| names.contains(crd.name())))
    }
}

fn whole_crds(file: &CrdFile) -> impl Iterator<Item = Crd<'_>> {
    file.crds().filter(|crd| !document::is_patch(crd)).map(Crd::new)
}

/// Whether `file` is the one that crdgen wrote `crd` to.
pub fn is_written_for(file: &CrdFile, crd: Crd<'_>) -> bool {
    let file_name = file.name.rsplit(['/', '\\', ':']).next().unwrap_or_default();
    Header::read(&file.source.text).is_some_and(|header| header.crd_in(file_name) == Some(crd.name()))
}
