//! Runs the export functions that the derive has put in the test binaries, and no other test.

use std::process::{Command, Stdio};

use crate::document::limits::STACK_BYTES;
use anyhow::{Context, Result, bail, ensure};
use crdgen_core::assemble::{EXPORT_PREFIX, Export};
use rayon::prelude::*;
use serde::Deserialize;

use super::cargo::TestBinary;

/// What the name of each export function starts with.
const FILTER: &str = "__crdgen_export_";

/// The exports of each binary, in the order of their source.
pub fn of_all(binaries: &[TestBinary]) -> Result<Vec<Vec<Export>>> {
    let run =
        |binary: &TestBinary| of(binary).with_context(|| format!("cannot get the CRDs of `{}`", binary.target.name));
    binaries.par_iter().map(run).collect()
}

fn of(binary: &TestBinary) -> Result<Vec<Export>> {
    let mut command = Command::new(&binary.path);
    command.args([FILTER, "--ignored", "--nocapture"]).current_dir(&binary.folder).stdin(Stdio::null());
    command.env("CARGO_MANIFEST_DIR", &binary.folder).env("RUST_MIN_STACK", STACK_BYTES.to_string());
    let output = command.output()?;
    if !output.status.success() {
        bail!("{}\n{}", output.status, String::from_utf8_lossy(&output.stderr).trim());
    }
    let ours = env!("CARGO_PKG_VERSION");
    let remedy = || format!("help: install the cargo-crdgen that matches the project's crdgen-core; this is {ours}");
    let mut exports = Vec::new();
    for export in String::from_utf8_lossy(&output.stdout).lines().filter_map(read_export) {
        let export = export.with_context(remedy)?;
        // Another release may assemble other bytes, and `--check` would then blame the files.
        let series = |version: &str| version.rsplit_once('.').map(|(series, _)| series.to_owned());
        ensure!(series(&export.version) == series(ours), "it uses crdgen-core {}\n{}", export.version, remedy());
        exports.push(export);
    }
    exports.sort_by(|a, b| (&a.file, a.line, &a.module, &a.type_name).cmp(&(&b.file, b.line, &b.module, &b.type_name)));
    Ok(exports)
}

/// Reads what [`Export::to_line`] wrote. `None` means that the line is some other output.
fn read_export(line: &str) -> Option<Result<Export, serde_json::Error>> {
    let mut json = serde_json::Deserializer::from_str(line.strip_prefix(EXPORT_PREFIX)?);
    // A schema takes two levels of JSON for each level of a type, which can pass serde_json's 128.
    json.disable_recursion_limit();
    Some(Export::deserialize(&mut json))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_export_survives_its_line_at_any_depth() {
        let crd = (0..200).fold(json!("a\nb"), |inner, _| json!({"items": inner}));
        let export = json!({
            "version": "0", "type_name": "A", "module": "a", "file": "a.rs", "line": 1, "column": 1, "crd": crd,
            "notes": [], "origins": [],
        });
        let line = Export::deserialize(export).unwrap().to_line();
        assert_eq!(read_export(&line).unwrap().unwrap().to_line(), line);
        assert!(read_export("running 1 test").is_none());
    }
}
