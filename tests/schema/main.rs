//! The schemas that Rust types get, judged by serde and by crdgen's model of the server.

// The types are there to be read and described, not used.
#![allow(dead_code)]

mod bounded;
mod cases;
mod nesting;
mod random;
mod reading;
mod spelling;
mod subject;

use cargo_crdgen::finding::{Finding, Level};
use cargo_crdgen::lint::{Options, lint_bytes};
use crdgen_core::crd::KubeVersion;
use serde_json::Value;

use subject::Subject;

/// What `lint` reports of the subject's CRD, at `level` or worse.
fn findings(subject: &Subject, level: Level) -> Vec<String> {
    let outcome = lint_bytes(subject.crd("things").to_string().as_bytes(), &Options::default());
    let is_reported = |finding: &&Finding| finding.level == Level::Error || finding.level == level;
    outcome
        .findings
        .iter()
        .filter(is_reported)
        .map(|one| format!("{}: {} at {:?}", one.rule.name, one.message, one.path))
        .collect()
}

/// What the server would store, CEL rules aside.
fn admit(subject: &Subject, resource: &Value) -> Result<Value, String> {
    crdgen_core::server::admit(&subject.schema, resource, KubeVersion::default()).map_err(|why| format!("{why:?}"))
}
