//! `cargo crdgen validate`.

mod inputs;
mod updates;
mod wording;
mod workspace;

use crdgen_tests::{Folder, Program, Run, crdgen, repository};

/// A kite as a YAML document. `rest` is its last lines, from line 4.
fn kite(name: &str, rest: &str) -> String {
    format!("apiVersion: example.com/v1\nkind: Kite\nmetadata: {{name: {name}}}\n{rest}\n")
}

/// `validate` against the kites' CRD, in `folder`.
fn validate(folder: &Folder, arguments: &[&str]) -> Program {
    let crd = repository().join("tests/fixtures/validate/kites.yaml");
    crdgen!("validate", "--crds", crd).args(arguments).dir(folder)
}

/// Validates `text` from standard input, with findings as JSON.
fn validate_text(text: &str, flags: &[&str]) -> Run {
    validate(&Folder::new(), &["-", "--format", "json"]).args(flags).stdin(text).run()
}

/// Each finding of a run with `--format json`, as `level rule path:line`.
fn outline(run: &Run) -> Vec<String> {
    let line = |it: &serde_json::Value| format!("{} {} {}:{}", it["level"], it["rule"], it["path"], it["line"]);
    run.findings().iter().map(|finding| line(finding).replace('"', "")).collect()
}
