//! A manifest to start from: the smallest that the server accepts.

use crdgen_core::crd::{Crd, KubeVersion, Version};
use crdgen_core::server::Admission;

use crate::document::to_yaml;
use crate::sample::Sampler;

/// A fenced block of YAML.
pub fn block(crd: Crd<'_>, version: Version<'_>) -> String {
    let admission = Admission::new(crd, KubeVersion::default());
    let sampler = Sampler::new(crd, version, &admission);
    let yaml = to_yaml(&sampler.smallest().unwrap_or_else(|| sampler.draft(&[])));
    let longest_run = yaml.split(|character| character != '`').map(str::len).max().unwrap_or_default();
    let fence = "`".repeat((longest_run + 1).max(3));
    format!("{fence}yaml\n{yaml}{fence}")
}
