//! Validating resources against a workspace's types, as the setting `samples` asks for.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use anyhow::{Result, ensure};
use crdgen_core::crd::{Crd, FieldPath};
use crdgen_engine::examine::{Reading, RustType};
use crdgen_engine::finding::{Finding, Level};
use crdgen_engine::validate::{self, Catalog, Question, Types, Validation};
use serde_json::Value;

use crate::project::files::shown;
use crate::project::findings::Findings;
use crate::project::generated::Generated;
use crate::project::resource_files::ResourceFiles;
use crate::project::type_server::TypeServer;
use crate::project::workspace::Workspace;

/// Validates the samples of each package that was built against the project's own CRDs, and says how many resources there were.
pub fn check(generated: &Generated<'_>, all: &mut Findings) -> Result<usize> {
    let workspace = generated.workspace;
    let types = WorkspaceTypes::new(workspace);
    let (mut checked, mut resources) = (Vec::new(), 0);
    for settings in workspace.packages.iter().filter(|it| it.built_with.is_some()).map(|it| &it.settings) {
        let catalog =
            Catalog::new(generated.crds.iter().map(|crd| Crd::new(&crd.value)), settings.options.kube_version);
        let validation =
            Validation { catalog: &catalog, question: Question::create(), types: Some(&types), print: None };
        // The workspace's own samples are in the settings of every package.
        for path in &settings.samples {
            if checked.contains(&path) {
                continue;
            }
            checked.push(path);
            let mut outcome =
                ResourceFiles::read(&[shown(path).into()], &settings.exclusions)?.validate(&validation)?;
            if workspace.is_complete {
                ensure!(
                    outcome.resources > 0 || !outcome.findings.is_empty(),
                    "the samples in {} have no resource of these CRDs\nhelp: correct `samples` in the settings",
                    shown(path)
                );
            } else {
                // The kind may be that of a package which this run left out.
                let is_of_unknown_kind = |finding: &&mut Finding| {
                    *finding.rule == validate::UNKNOWN_KIND && finding.field() == Some(FieldPath::root().field("kind"))
                };
                outcome
                    .findings
                    .iter_mut()
                    .filter(is_of_unknown_kind)
                    .for_each(|finding| finding.level = Level::Warning);
            }
            resources += outcome.resources;
            all.add(outcome.findings, settings);
        }
    }
    Ok(resources)
}

/// The Rust type of each version of each CRD.
pub struct WorkspaceTypes<'a>(HashMap<(&'a str, &'a str), Mutex<TypeServer<'a>>>);

impl<'a> WorkspaceTypes<'a> {
    /// No process starts until a type is asked something.
    pub fn new(workspace: &'a Workspace) -> Self {
        let mut servers = HashMap::new();
        for found in workspace.types.iter().filter(|found| !found.export.options.external) {
            let key = (found.export.crd().name(), found.export.version().name());
            servers.entry(key).or_insert_with(|| Mutex::new(TypeServer::new(found)));
        }
        Self(servers)
    }
}

impl Types for WorkspaceTypes<'_> {
    fn read(&self, crd: &str, version: &str, resources: &[Value]) -> Result<Vec<Reading>> {
        let Some(server) = self.0.get(&(crd, version)) else { return Ok(Vec::new()) };
        server.lock().unwrap_or_else(PoisonError::into_inner).read(resources)
    }
}
