//! The two packages of plain YAML.

use serde_json::json;

use super::input::Crds;
use super::{File, Marker};
use crate::document::to_yaml;

pub(super) fn all_in_one(path: &str, crds: &Crds, marker: Marker<'_>) -> File {
    let documents: Vec<String> = crds.values().map(to_yaml).collect();
    marker.commented(path, &documents.join("---\n"))
}

pub(super) fn kustomize(crds: &Crds, marker: Marker<'_>) -> Vec<File> {
    let mut files = one_file_each("", crds, marker);
    let resources: Vec<&str> = files.iter().map(|file| file.path.as_str()).collect();
    let index =
        json!({"apiVersion": "kustomize.config.k8s.io/v1beta1", "kind": "Kustomization", "resources": resources});
    files.push(marker.commented("kustomization.yaml", &to_yaml(&index)));
    files
}

/// `<prefix><name>.yaml` for each CRD.
pub(super) fn one_file_each(prefix: &str, crds: &Crds, marker: Marker<'_>) -> Vec<File> {
    crds.iter().map(|(name, crd)| marker.commented(format!("{prefix}{name}.yaml"), &to_yaml(crd))).collect()
}
