//! From a workspace's types to checked CRDs, and from those to the files that should exist.

pub mod drift;
mod header;
pub mod merge;
mod on_disk;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::document;
use crate::finding::{Finding, Origin};
use crate::lint::{self, project};
use anyhow::Result;
use crdgen_core::assemble::Export;
use crdgen_core::crd::Step;
use merge::{MergeError, Merged};
use rayon::prelude::*;
use serde_json::Value;

pub use header::MARK;
pub use on_disk::OnDisk;

use crate::project::files::shown;
use crate::project::workspace::{Package, Type, Workspace};
use crate::terminal::Terminal;

/// The CRDs of a workspace.
pub struct Generated<'a> {
    /// Sorted by name.
    pub crds: Vec<Crd<'a>>,
    /// The findings on types that make no CRD.
    pub conflicts: Vec<Finding>,
    /// The names of CRDs that are left as they are, because this run lacks some of their versions.
    pub partial: Vec<String>,
}

/// One generated CRD.
pub struct Crd<'a> {
    pub name: String,
    pub value: Value,
    /// The content of its file.
    pub yaml: String,
    /// The package of its storage version, whose settings and folder it takes.
    pub package: &'a Package,
    /// What the checks found, before allowances.
    pub findings: Vec<Finding>,
    /// The type behind each entry of `spec.versions`.
    versions: Vec<&'a Export>,
}

/// Where the CRDs of `package` go.
pub fn folder_of(package: &Package, out_dir: Option<&Path>) -> PathBuf {
    out_dir.or(package.settings.out_dir.as_deref()).map_or_else(|| package.folder.join("crds"), Path::to_owned)
}

impl<'a> Generated<'a> {
    /// Merges the versions of each kind and checks the results. `out_dir` is the flag of that name.
    pub fn new(
        workspace: &'a Workspace,
        on_disk: &OnDisk<'_>,
        out_dir: Option<&Path>,
        terminal: &Terminal,
    ) -> Result<Self> {
        let mut generated = Self { crds: Vec::new(), conflicts: Vec::new(), partial: Vec::new() };
        let mut whole = Vec::new();
        for (name, types) in by_crd(&workspace.types) {
            let Some(missing) = on_disk.left_out(name, &types) else {
                whole.push(types);
                continue;
            };
            let (version, source) = (&missing.version, missing.describe());
            terminal.warn(&format!("skipped {name}: its version {version} is {source}, which this run left out"));
            generated.partial.push(name.to_owned());
        }
        let made: Vec<Result<Crd<'a>, Vec<Finding>>> =
            whole.par_iter().map(|it| Crd::new(it, workspace, out_dir)).collect();
        for crd in made {
            match crd {
                Ok(crd) => generated.crds.push(crd),
                Err(conflicts) => generated.conflicts.extend(conflicts),
            }
        }
        Ok(generated)
    }
}

/// The types of each CRD, by its name. Types that share a kind but not a plural, or the reverse, stay together, so that
/// merging reports them.
fn by_crd(types: &[Type]) -> BTreeMap<&str, Vec<&Type>> {
    let mut names: BTreeMap<(Option<&str>, Option<&str>), &str> = BTreeMap::new();
    let mut crds: BTreeMap<&str, Vec<&Type>> = BTreeMap::new();
    for found in types {
        let crd = &found.export.crd;
        let kind = (crd["spec"]["group"].as_str(), crd["spec"]["names"]["kind"].as_str());
        let name = names.entry(kind).or_insert(document::name_of(crd).unwrap_or_default());
        crds.entry(name).or_default().push(found);
    }
    crds
}

impl<'a> Crd<'a> {
    fn new(types: &[&'a Type], workspace: &'a Workspace, out_dir: Option<&Path>) -> Result<Self, Vec<Finding>> {
        let exports: Vec<Export> = types.iter().map(|found| found.export.clone()).collect();
        let name = document::name_of(&exports[0].crd).unwrap_or_default().to_owned();
        let Merged { crd: value, sources, notes } = merge::merge(&exports).map_err(|errors| {
            let conflict = |error: &MergeError| Finding {
                crd: Some(name.clone()),
                help: Some(error.help().to_owned()),
                file: error.sources().first().map(|source| source.file.clone()),
                origin: error.sources().first().map(|source| origin_of(&exports[source.index])),
                ..Finding::new(&project::version_conflict::RULE, error.to_string())
            };
            errors.iter().map(conflict).collect::<Vec<Finding>>()
        })?;

        let types: Vec<&Type> = sources.into_iter().map(|index| types[index]).collect();
        let stored = types.iter().find(|found| version_of(&found.export)["storage"] == true).unwrap_or(&types[0]);
        let package = &workspace.packages[stored.package];
        let source = |found: &&Type| header::Source {
            version: version_of(&found.export)["name"].as_str().unwrap_or_default().to_owned(),
            type_name: found.export.type_name.clone(),
            package: workspace.packages[found.package].name.clone(),
            gate: found.gate.clone(),
        };
        let yaml =
            header::write(&types.iter().map(source).collect::<Vec<header::Source>>()) + &document::to_yaml(&value);

        let mut findings = lint::lint_bytes(yaml.as_bytes(), &package.settings.options).findings;
        findings.extend(notes.into_iter().map(|note| {
            let rule = if note.declared { &project::unmet_declaration::RULE } else { &project::loose_schema::RULE };
            Finding { crd: Some(name.clone()), path: Some(note.path), ..Finding::new(rule, note.message) }
        }));
        let versions = types.iter().map(|found| &found.export).collect();
        let mut crd = Self { name, value, yaml, package, findings: Vec::new(), versions };
        let file = shown(&folder_of(package, out_dir).join(crd.file_name()));
        crd.findings =
            findings.into_iter().map(|finding| crd.trace(Finding { file: Some(file.clone()), ..finding })).collect();
        Ok(crd)
    }

    pub fn file_name(&self) -> String {
        format!("{}.yaml", self.name)
    }

    /// Names the Rust type and the field behind a finding on this CRD.
    pub fn trace(&self, finding: Finding) -> Finding {
        let steps = finding.path.as_ref().map(|path| path.steps()).unwrap_or_default();
        let (export, in_version) = match steps[..] {
            [_, versions, Step::Index(index), ref rest @ ..] if versions.name() == Some("versions") => {
                (self.versions.get(*index), rest)
            }
            _ => (None, &[][..]),
        };
        let export = export.unwrap_or(&self.versions[0]);
        // After `schema` and `openAPIV3Schema`. A field belongs to the type around it, not to its own.
        let in_schema = in_version.get(2..).unwrap_or_default();
        let field = in_schema.iter().rposition(|step| matches!(step, Step::Key(_))).map(|last| &in_schema[..last]);
        let holders = export.origins.iter().filter(|it| field.is_some_and(|field| field.starts_with(&it.path.steps())));
        let origin = Origin {
            field: finding.path.as_ref().map(|path| path.field().to_string()).filter(|field| !field.is_empty()),
            declared_in: holders.max_by_key(|it| it.path.steps().len()).map(|it| it.type_name.clone()),
            ..origin_of(export)
        };
        Finding { origin: Some(origin), ..finding }
    }
}

fn origin_of(export: &Export) -> Origin {
    let Export { type_name, file, line, .. } = export;
    Origin { type_name: type_name.clone(), file: file.clone(), line: *line, field: None, declared_in: None }
}

fn version_of(export: &Export) -> &Value {
    &export.crd["spec"]["versions"][0]
}
