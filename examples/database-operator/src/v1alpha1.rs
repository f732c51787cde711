//! The first version, still served to old clients.

use crdgen_core::SafeCrd;
use k8s_openapi::api::core::v1::ResourceRequirements;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::v1::{Backup, DatabaseStatus, Engine};

/// What the database should be.
#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
#[kube(
    group = "example.com",
    version = "v1alpha1",
    kind = "Database",
    doc = "A replicated SQL database.",
    namespaced,
    status = "DatabaseStatus",
    storage = false,
    deprecated = "example.com/v1alpha1 Database is deprecated; use example.com/v1",
    validation = Rule::new("self.spec.engine == oldSelf.spec.engine").message("the engine cannot be changed")
)]
#[serde(rename_all = "camelCase")]
pub struct DatabaseSpec {
    /// The database program. It cannot be changed.
    pub engine: Engine,
    /// How many instances to run beside the primary.
    #[schemars(range(max = 8))]
    pub standbys: u8,
    /// The size of each instance's disk, such as `20Gi`.
    pub disk_size: Quantity,
    /// The storage class of the disks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub disk_class: Option<String>,
    /// The processor and memory of each instance.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resources: Option<ResourceRequirements>,
    /// Where nightly backups go.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backup: Option<Backup>,
}
