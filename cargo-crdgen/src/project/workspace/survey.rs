//! Holds the exports of each library and binary against its source, to find the types of the released operator.

use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use crdgen_core::assemble::Export;
use crdgen_engine::finding::Finding;

use super::build::SearchedTarget;
use super::release::Release;
use super::source::{DeriveSite, Sources};
use super::test_only::{self, Differences};
use super::{Configuration, CrdType, Gate, unreachable};
use crate::project::files::shown;

pub struct Survey<'a> {
    /// That of the workspace, where the compiler's paths start.
    pub root: &'a Path,
    pub sources: Arc<Sources>,
    pub release: Release<'a>,
    pub targets: &'a [SearchedTarget],
    /// Those of each target.
    pub exports: Vec<Vec<Export>>,
}

/// What one library or binary has.
pub struct Surveyed {
    /// Its exported types, but for those that only tests have.
    pub types: Vec<CrdType>,
    /// The types that it has with these features or others, and that gave no export.
    pub missed_types: Vec<DeriveSite>,
    pub findings: Vec<Finding>,
    /// That of its release.
    pub configuration: Configuration,
}

impl Survey<'_> {
    pub fn of_each_target(self) -> Result<Vec<Surveyed>> {
        self.targets.iter().zip(&self.exports).map(|(target, exports)| self.of_target(target, exports)).collect()
    }

    fn of_target(&self, target: &SearchedTarget, exports: &[Export]) -> Result<Surveyed> {
        let (mut types, mut findings) = (Vec::new(), Vec::new());
        for export in exports {
            types.extend(self.released_type(target, export, &mut findings)?);
        }
        let siblings = self.targets.iter().zip(&self.exports).filter(|(other, _)| other.package == target.package);
        let of_package: Vec<&Export> = siblings.flat_map(|(_, exports)| exports).collect();
        let missed = unreachable::in_target(target, &of_package, &self.sources, &self.release)?;
        findings.extend(missed.findings);
        let configuration = self.release.configuration(&target.in_crate, &Gate::default())?;
        Ok(Surveyed { types, missed_types: missed.types, findings, configuration })
    }

    /// The type behind `export`, unless only tests have it. Adds to `findings` where its release differs.
    fn released_type(
        &self,
        target: &SearchedTarget,
        export: &Export,
        findings: &mut Vec<Finding>,
    ) -> Result<Option<CrdType>> {
        let Some(binary) = &target.binary else { return Ok(None) };
        let file = self.root.join(&export.file);
        let declaration = self.sources.declaration(target.in_crate.index, export, &file);
        if !self.release.may_have(&target.in_crate, &declaration.gate)? {
            return Ok(None);
        }
        let differences = match &declaration.item {
            Some(spec) if !export.options.external => test_only::compare(spec, &self.sources, &self.release)?,
            _ => Differences::default(),
        };
        let reads_as_released = differences.findings.is_empty() && !differences.has_unlisted_part;
        findings.extend(differences.findings);
        Ok(Some(CrdType {
            export: Export { file: shown(&file), ..export.clone() },
            package: target.package,
            gate: declaration.gate,
            reads_as_released,
            item: declaration.item,
            sources: self.sources.clone(),
            binary: binary.clone(),
        }))
    }
}
