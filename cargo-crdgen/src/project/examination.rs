//! Holds a generated CRD, and the one that was released, against the workspace's types.

use anyhow::Result;
use crdgen_core::crd::{Crd, KubeVersion, Version};
use crdgen_engine::examine::{Examinee, REFUSED_VALUE};
use crdgen_engine::finding::Finding;
use crdgen_engine::parallel;
use serde_json::Value;

use crate::project::type_server::TypeServer;
use crate::project::workspace::CrdType;

/// Where the served versions of `crd` and their types disagree. `types` has one for each entry of `spec.versions`.
pub fn of_types(crd: &Value, types: &[&CrdType], kube_version: KubeVersion) -> Result<Vec<Finding>> {
    for_each_version(crd, types, kube_version, |examinee, server| examinee.examine(server))
}

/// The objects that the `released` CRD stored, and that the types of today's `crd` cannot read.
pub fn of_released(
    released: &Value,
    crd: &Value,
    types: &[&CrdType],
    kube_version: KubeVersion,
) -> Result<Vec<Finding>> {
    let released = Crd::new(released);
    for_each_version(crd, types, kube_version, |examinee, server| match source_of(examinee, released) {
        Some(version) if version.schema() != examinee.version.schema() => {
            examinee.examine_released(released, version, server)
        }
        // What an unchanged schema stored, it still stores, so `of_types` has covered it.
        _ => Ok(Vec::new()),
    })
}

/// The released version whose objects reach the examined type with no conversion.
fn source_of<'r>(examinee: &Examinee<'_>, released: Crd<'r>) -> Option<Version<'r>> {
    let relabelled = released.storage_version().filter(|_| !examinee.crd.has_conversion_webhook());
    released.version(examinee.version.name()).or(relabelled).filter(|version| version.is_served())
}

fn for_each_version(
    crd: &Value,
    types: &[&CrdType],
    kube_version: KubeVersion,
    examine: impl Fn(&Examinee<'_>, &mut TypeServer<'_>) -> Result<Vec<Finding>> + Sync,
) -> Result<Vec<Finding>> {
    let crd = Crd::new(crd);
    let served: Vec<_> = crd.versions().zip(types).filter(|(version, _)| version.is_served()).collect();
    let findings = parallel::try_map(&served, |&(version, found)| {
        let built_in = found.export.origins.iter().filter(|origin| origin.builtin).map(|origin| &origin.path).collect();
        let examinee = Examinee { crd, version, type_name: &found.export.type_name, built_in, kube_version };
        let mut findings = examine(&examinee, &mut TypeServer::new(found))?;
        findings.retain(|finding| !is_required_on_purpose(finding, found));
        Ok(findings)
    });
    Ok(findings?.concat())
}

/// Whether the server refuses a `None` because the field has `#[schemars(required)]`. Only the source tells that from an
/// `Option` that is described as something else by mistake.
fn is_required_on_purpose(finding: &Finding, found: &CrdType) -> bool {
    let Some(example) = finding.example.as_ref().filter(|_| *finding.rule == REFUSED_VALUE) else { return false };
    example.field.find(&example.resource).is_none_or(Value::is_null)
        && found.rust_field(&example.field).is_some_and(|field| field.is_declared_required)
}
