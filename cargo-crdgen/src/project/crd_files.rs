//! The CRDs in some files, for the commands that take them as one set.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use crdgen_core::crd::Crd;
use crdgen_engine::document::Source;
use crdgen_engine::finding::Finding;
use crdgen_engine::lint;
use crdgen_engine::parallel;
use serde_json::Value;

use crate::project::input::Input;

/// A file that parses.
pub struct CrdFile {
    /// As findings give it.
    pub name: String,
    pub source: Source,
}

impl CrdFile {
    /// Its CRDs. Objects of other kinds are left out.
    pub fn crds(&self) -> impl Iterator<Item = &Value> {
        self.source.crds().map(|object| object.value)
    }

    /// Gives this file's name and a position in it to each finding that is on one of its CRDs and has no file yet.
    pub fn place(&self, findings: &mut [Finding]) {
        lint::place(findings, &self.name, &self.source);
    }
}

/// Files that have been read, and a finding for each that does not parse.
#[derive(Default)]
pub struct CrdFiles {
    pub files: Vec<CrdFile>,
    pub unreadable: Vec<Finding>,
}

impl CrdFiles {
    pub fn read(inputs: &[Input]) -> Result<Self> {
        Ok(Self::parse(inputs.iter().map(|input| Ok((input.name(), input.read()?))).collect::<Result<_>>()?))
    }

    /// From each file's name and bytes.
    pub fn parse(contents: Vec<(String, Vec<u8>)>) -> Self {
        let sources = parallel::map(&contents, |(_, bytes)| Source::read(bytes));
        let mut all = Self::default();
        for ((name, _), source) in contents.into_iter().zip(sources) {
            match source {
                Ok(source) => all.files.push(CrdFile { name, source }),
                Err(error) => all.unreadable.push(Finding { file: Some(name), ..lint::unreadable(error) }),
            }
        }
        all
    }

    /// Whether there is neither a CRD, nor a file that may have been meant to hold one.
    pub fn is_empty(&self) -> bool {
        self.unreadable.is_empty() && self.files.iter().all(|file| file.crds().next().is_none())
    }

    /// Each CRD by its name. Copies of one must agree.
    pub fn by_name(&self) -> Result<BTreeMap<&str, &Value>> {
        let mut found: BTreeMap<&str, (&str, &Value)> = BTreeMap::new();
        for (file, crd) in self.files.iter().flat_map(|file| file.crds().map(move |crd| (file.name.as_str(), crd))) {
            let name = Crd::new(crd).name();
            let (first_file, first) = *found.entry(name).or_insert((file, crd));
            ensure_copies_agree(
                (first_file, first),
                (file, crd),
                "name a file or folder that holds only the one that you mean",
            )?;
        }
        Ok(found.into_iter().map(|(name, (_, crd))| (name, crd)).collect())
    }
}

/// Two copies of a CRD, each with the name of its file, must agree, or there is no telling which is meant.
pub fn ensure_copies_agree((first_file, first): (&str, &Value), (file, crd): (&str, &Value), help: &str) -> Result<()> {
    let name = Crd::new(crd).name();
    ensure!(
        first["spec"] == crd["spec"],
        "{first_file} and {file} hold different CRDs that are both named {name}\nhelp: {help}"
    );
    Ok(())
}
