//! The schemas that Rust types get, judged by serde and by crdgen's model of the server.

// The types are there to be read and described, not used.
#![allow(dead_code)]

mod bounded;
mod cases;
mod defaults;
mod manual;
mod nesting;
mod random;
mod reading;
mod spelling;
mod subject;

use crdgen_core::crd::{Crd, KubeVersion};
use crdgen_core::server::{Admission, Response};
use crdgen_engine::finding::{Finding, Level};
use crdgen_engine::lint::{Options, lint_bytes};
use serde_json::{Value, json};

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

/// What the server would store of `resource`, which has only a spec.
fn admit(subject: &Subject, resource: &Value) -> Result<Value, String> {
    create(&server(&subject.crd("things")), resource)
}

/// The server for a subject's CRD of `things`. It compiles each pattern and rule once.
fn server(crd: &Value) -> Admission<'_> {
    Admission::new(Crd::new(crd), KubeVersion::default()).lenient()
}

fn create(server: &Admission<'_>, resource: &Value) -> Result<Value, String> {
    stored(server.create(&whole(resource)))
}

fn stored(Response { verdict, .. }: Response) -> Result<Value, String> {
    assert!(verdict.is_stored() || verdict.is_refused(), "{verdict:?}");
    let stored = verdict.stored().ok_or_else(|| format!("{:?}", verdict.violations()))?;
    Ok(json!({"spec": stored["spec"]}))
}

fn whole(resource: &Value) -> Value {
    json!({"apiVersion": "shapes.example.com/v1", "kind": "Kthings", "metadata": {"name": "a"}, "spec": resource["spec"]})
}
