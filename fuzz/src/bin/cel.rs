//! CEL: parsing, types, cost, and evaluation on a default.
#![no_main]

use crdgen_core::crd::{KubeVersion, Located, SchemaNodes};
use serde_json::json;

libfuzzer_sys::fuzz_target!(|rule: &str| {
    let mut schema = crdgen_fuzz::every_type();
    schema["x-kubernetes-validations"] = json!([{"rule": rule}]);
    crdgen_core::server::cel::check(&SchemaNodes::new([Located::root(&schema)]), KubeVersion(29 + rule.len() as u32 % 7));
});
