//! One generated CRD: its value, its file, and the findings on it.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use anyhow::Result;
use crdgen_core::assemble::Export;
use crdgen_core::crd::{Crd, Note, SchemaPath, Step};
use crdgen_engine::document::{self, Source};
use crdgen_engine::examine;
use crdgen_engine::finding::{Finding, Level, Origin, Profile};
use crdgen_engine::lint::{self, Options, project};
use serde_json::{Value, json};

use super::header::{Header, VersionSource};
use super::merge::{self, MergeError, Merged};
use super::on_disk::OnDisk;
use super::{folder_of, is_examined};
use crate::project::examination;
use crate::project::files::shown;
use crate::project::settings::FileNameTemplate;
use crate::project::workspace::{CrdType, Package, Workspace};

/// The CRD of the types that share a group and kind.
pub struct GeneratedCrd<'a> {
    pub name: String,
    pub value: Value,
    /// The package of its storage version, whose settings and folder it takes.
    pub package: &'a Package,
    /// The type behind each entry of `spec.versions`.
    pub types: Vec<&'a CrdType>,
    pub folder: PathBuf,
    /// Not yet known to be a name that stays in the folder.
    pub file_name: String,
    /// Whether an option or a setting gives that name.
    pub is_named_by_user: bool,
    /// The content of its file.
    pub yaml: String,
    notes: Vec<Note>,
}

impl<'a> GeneratedCrd<'a> {
    /// Merges `types`, or says why they make no CRD. `out_dir` is the flag of that name.
    pub(super) fn new(
        types: &[&'a CrdType],
        workspace: &'a Workspace,
        on_disk: &OnDisk,
        out_dir: Option<&Path>,
    ) -> Result<Self, Vec<Finding>> {
        let exports: Vec<&Export> = types.iter().map(|found| &found.export).collect();
        let name = exports[0].crd().name().to_owned();
        let Merged { crd: value, sources, notes } = merge::merge(&exports)
            .map_err(|errors| errors.iter().map(|error| conflict(error, &name, &exports)).collect::<Vec<Finding>>())?;
        let types: Vec<&CrdType> = sources.into_iter().map(|index| types[index]).collect();
        let stored = Crd::new(&value).storage_version().map_or(0, |version| version.index);
        let package = &workspace.packages[types[stored].package];

        let folder = folder_of(package, out_dir);
        let by_option = exports.iter().find_map(|export| export.options.file.clone());
        let given = by_option.or_else(|| Some(package.settings.file_name.as_ref()?.for_crd(Crd::new(&value))));
        let is_named_by_user = given.is_some();
        let file_name = given
            .or_else(|| on_disk.home_of(&name, &folder).map(str::to_owned))
            .unwrap_or_else(|| FileNameTemplate::default().for_crd(Crd::new(&value)));

        let header = Header::new(types.iter().map(|found| source_of(found, workspace)).collect(), &name, &file_name);
        let yaml = format!("{}{header}{}", package.settings.header, document::to_yaml(&value));
        Ok(Self { name, value, package, types, folder, file_name, is_named_by_user, yaml, notes })
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join(&self.file_name)
    }

    /// What the checks find in it, before allowances.
    pub(super) fn findings(&self) -> Result<Vec<Finding>> {
        let settings = &self.package.settings;
        let mut findings = lint::lint_crd(&self.value, &settings.options.for_generated());
        if self.is_examined(&findings) {
            let crd = self.to_examine(&findings);
            findings.extend(examination::of_types(&crd, &self.types, settings.options.kube_version)?);
        }
        findings.extend(self.notes.iter().map(|note| {
            let rule = if note.declared { &project::unmet_declaration::RULE } else { &project::loose_schema::RULE };
            Finding { crd: Some(self.name.clone()), path: Some(note.path.clone()), ..Finding::new(rule, &note.message) }
        }));
        if let Some(found) = self.types.iter().find(|found| !found.reads_as_released)
            && self.package.findings.is_empty()
        {
            findings.push(Finding {
                crd: Some(self.name.clone()),
                help: Some("write `#[serde(skip)]` on that part, in place of `#[schemars(skip)]`".to_owned()),
                ..Finding::new(
                    &examine::PARTLY_EXAMINED,
                    format!(
                        "`{}` was not examined, because tests read a part of it that a release lacks",
                        found.export.type_name
                    ),
                )
            });
        }
        self.place(&mut findings);
        Ok(findings)
    }

    /// The objects that `released`, an earlier state of it, stored and that today's types cannot read.
    pub fn findings_since(&self, released: &Value) -> Result<Vec<Finding>> {
        let kube_version = self.package.settings.options.kube_version;
        if !self.is_examined(&lint::lint_crd(&self.value, &Options::for_server(kube_version))) {
            return Ok(Vec::new());
        }
        let mut findings = examination::of_released(released, &self.value, &self.types, kube_version)?;
        self.place(&mut findings);
        Ok(findings)
    }

    /// A CRD with an error of the server's among `findings` fails the run, and may store nothing for its types to read.
    /// And what a type reads only in tests says nothing of the operator.
    fn is_examined(&self, findings: &[Finding]) -> bool {
        let is_refusal = |finding: &Finding| {
            finding.level == Level::Error
                && finding.profile == Some(Profile::Apiserver)
                && !self.package.settings.allows(finding)
        };
        let reads_as_released = self.types.iter().all(|found| found.reads_as_released);
        is_examined(&self.package.settings) && reads_as_released && !findings.iter().any(is_refusal)
    }

    /// What its versions prune of each other has been reported among `findings`, and allowed. Each is then examined as
    /// if a webhook converted it, so that the same loss is not reported again.
    fn to_examine(&self, findings: &[Finding]) -> Cow<'_, Value> {
        let mut crd = Cow::Borrowed(&self.value);
        if findings.iter().any(|finding| *finding.rule == lint::LOSSY_VERSIONS) {
            crd.to_mut()["spec"]["conversion"] = json!({"strategy": "Webhook"});
        }
        crd
    }

    /// Gives each of `findings`, which are on this CRD, its line in the file and the Rust code behind it.
    pub fn place(&self, findings: &mut [Finding]) {
        if findings.is_empty() {
            return;
        }
        if let Ok(source) = Source::read(self.yaml.as_bytes()) {
            lint::place(findings, &shown(&self.path()), &source);
        }
        for finding in findings {
            finding.origin = Some(self.origin_of(&finding.path.clone().unwrap_or_default()));
        }
    }

    fn origin_of(&self, path: &SchemaPath) -> Origin {
        let mut versions = Crd::new(&self.value).versions();
        let version = versions.find(|version| path.starts_with(&version.path()));
        let found = self.types[version.map_or(0, |version| version.index)];
        let mut origin = origin_of_type(&found.export);
        let field = path.field();
        let Some(version) = version.filter(|_| !field.is_root()) else { return origin };
        origin.field = Some(field.to_string());
        match found.rust_field(&field) {
            Some(rust) => {
                Origin { file: shown(&rust.file), line: rust.line, declared_in: Some(rust.declared_in), ..origin }
            }
            None => Origin { declared_in: holder_of(path, &version.schema_path(), &found.export), ..origin },
        }
    }
}

/// The name of the type that has the field at `path`, as schemars knows it. `schema` is the root of `export`'s schema.
fn holder_of(path: &SchemaPath, schema: &SchemaPath, export: &Export) -> Option<String> {
    let mut upwards = std::iter::successors(Some(path), |path| path.parent());
    // A field belongs to the type around it, not to its own.
    let around = upwards.find(|path| matches!(path.last(), Some(Step::Key(_))))?.parent()?;
    let holders = export.origins.iter().filter(|origin| around.starts_with(&schema.join(&origin.path)));
    holders.max_by_key(|origin| origin.path.steps().len()).map(|origin| origin.type_name.clone())
}

fn origin_of_type(export: &Export) -> Origin {
    let Export { type_name, file, line, .. } = export;
    Origin { type_name: type_name.clone(), file: file.clone(), line: *line, field: None, declared_in: None }
}

fn source_of(found: &CrdType, workspace: &Workspace) -> VersionSource {
    VersionSource {
        version: found.export.version().name().to_owned(),
        type_name: found.export.type_name.clone(),
        package: workspace.packages[found.package].name.clone(),
        gate: found.gate.clone(),
    }
}

fn conflict(error: &MergeError, crd: &str, exports: &[&Export]) -> Finding {
    let first = error.types().first().map(|site| exports[site.index]);
    Finding {
        crd: Some(crd.to_owned()),
        help: Some(error.help().to_owned()),
        file: first.map(|export| export.file.clone()),
        origin: first.map(origin_of_type),
        ..Finding::new(&project::version_conflict::RULE, error.to_string())
    }
}
