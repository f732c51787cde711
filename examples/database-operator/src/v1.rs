//! The current version, which the server stores.

use crdgen_core::SafeCrd;
use k8s_openapi::api::core::v1::ResourceRequirements;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// What the database should be.
#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
#[kube(
    group = "example.com",
    version = "v1",
    kind = "Database",
    doc = "A replicated SQL database.",
    namespaced,
    shortname = "db",
    status = "DatabaseStatus",
    scale(spec_replicas_path = ".spec.replicas", status_replicas_path = ".status.readyReplicas"),
    printcolumn = r#"{"name": "Engine", "type": "string", "jsonPath": ".spec.engine"}"#,
    printcolumn = r#"{"name": "Ready", "type": "integer", "jsonPath": ".status.readyReplicas"}"#,
    printcolumn = r#"{"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}"#,
    validation = Rule::new("self.spec.engine == oldSelf.spec.engine").message("the engine cannot be changed")
)]
#[crd(
    conversion_webhook(service = "database-operator", namespace = "databases", path = "/convert"),
    annotation("cert-manager.io/inject-ca-from", "databases/database-operator")
)]
#[serde(rename_all = "camelCase")]
pub struct DatabaseSpec {
    /// The database program. It cannot be changed.
    pub engine: Engine,
    /// How many instances to run, the primary included.
    #[serde(default = "one")]
    #[schemars(range(min = 1, max = 9))]
    pub replicas: u8,
    /// The disk of each instance.
    pub storage: Storage,
    /// The processor and memory of each instance.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub resources: Option<ResourceRequirements>,
    /// Where nightly backups go. There are none when this is unset.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub backup: Option<Backup>,
}

fn one() -> u8 {
    1
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    Postgres,
    MariaDB,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct Storage {
    /// Its size, such as `20Gi`.
    pub size: Quantity,
    /// Its storage class. The cluster's default when unset.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub class_name: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq, Eq)]
#[serde(tag = "type", rename_all_fields = "camelCase")]
pub enum Backup {
    /// An S3 bucket.
    S3 {
        /// The name of the bucket.
        bucket: String,
        /// The Secret that holds the access key.
        secret_name: String,
    },
    /// A volume in the cluster.
    Volume {
        /// The claim to mount.
        claim_name: String,
    },
}

/// What the operator last saw.
#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug, PartialEq)]
#[serde(rename_all = "camelCase")]
pub struct DatabaseStatus {
    /// How many instances take connections.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ready_replicas: Option<u8>,
    /// `Ready` and `BackedUp`. Each may be applied by a different controller.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub conditions: Vec<Condition>,
}
