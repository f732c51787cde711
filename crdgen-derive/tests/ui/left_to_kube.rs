use crdgen_core::SafeCrd;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(SafeCrd, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(group = "example.com", kind = "Backup", from_a_later_kube)]
struct BackupSpec {}

fn main() {}
