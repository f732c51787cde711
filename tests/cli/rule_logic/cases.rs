//! The CRDs of `fixtures/rule-logic/cases.yaml`, for the offline and the live suite.

use crdgen_core::crd::KubeVersion;
use crdgen_engine::document::Source;
use crdgen_engine::finding::Finding;
use crdgen_engine::lint::{Options, lint_crd};
use crdgen_tests::kites;
use serde_json::{Value, json};

/// Each case with its CRD, which has a group of its own.
pub fn cases() -> Vec<(Value, Value)> {
    let source = Source::read(include_bytes!("../../fixtures/rule-logic/cases.yaml")).unwrap();
    let with_crd = |(index, case): (usize, &Value)| {
        let mut root = case.get("root").cloned().unwrap_or_else(|| json!({"properties": {"spec": case["spec"]}}));
        root["type"] = "object".into();
        root["properties"]["spec"]["type"] = "object".into();
        let mut crd = kites(&format!("case{index}.logic.example.com"), root);
        if case["status"] == true {
            crd["spec"]["versions"][0]["subresources"] = json!({"status": {}});
        }
        (case.clone(), crd)
    };
    source.documents[0].value.as_array().unwrap().iter().enumerate().map(with_crd).collect()
}

pub fn findings(crd: &Value) -> Vec<Finding> {
    lint_crd(crd, &Options::for_server(KubeVersion::default()))
}
