//! Runs the export functions that the derive has put in the test binaries, and no other test.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use crdgen_core::assemble::{EXPORT_PREFIX, Export, SERVE_VARIABLE};
use crdgen_engine::document::limits::STACK_BYTES;
use crdgen_engine::parallel;
use serde::Deserialize;

use super::build::SearchedTarget;
use super::launch::TestBinary;

/// What the name of each export function starts with.
const FILTER: &str = "__crdgen_export_";

/// The exports of each target, in the order of their source.
pub fn of_all(targets: &[SearchedTarget]) -> Result<Vec<Vec<Export>>> {
    let of_target = |target: &SearchedTarget| match &target.binary {
        Some(binary) => of(binary).with_context(|| format!("cannot get the CRDs of `{}`", target.in_crate.name)),
        None => Ok(Vec::new()),
    };
    parallel::try_map(targets, of_target)
}

/// The command that runs the exports of `binary`.
pub fn command(binary: &TestBinary) -> Command {
    let mut command = binary.command();
    command.args([FILTER, "--ignored", "--nocapture"]);
    command.env("RUST_MIN_STACK", STACK_BYTES.to_string()).env_remove(SERVE_VARIABLE);
    command
}

fn of(binary: &TestBinary) -> Result<Vec<Export>> {
    let mut command = command(binary);
    let output = command.stdin(Stdio::null()).output();
    let output = output.with_context(|| format!("cannot run {}", command.get_program().display()))?;
    let printed = String::from_utf8_lossy(&output.stdout);
    ensure!(
        output.status.success(),
        "{}\n{}\nnote: the types are asked without your shell's variables; set any that they need in Cargo's `[env]`",
        output.status,
        String::from_utf8_lossy(&output.stderr).trim()
    );
    // A runner that only flashes or uploads the binary would make every type look gone.
    ensure!(printed.contains("test result:"), "the tests printed no result; does the runner pass on their output?");

    let mut exports = printed.lines().filter_map(read_export).map(of_this_series).collect::<Result<Vec<Export>>>()?;
    exports.sort_by(|a, b| (&a.file, a.line, &a.module, &a.type_name).cmp(&(&b.file, b.line, &b.module, &b.type_name)));
    Ok(exports)
}

/// Another series of releases may assemble other bytes, and `--check` would then blame the files.
fn of_this_series(export: Result<Export, serde_json::Error>) -> Result<Export> {
    let ours = env!("CARGO_PKG_VERSION");
    let remedy = format!("help: install the cargo-crdgen that matches the project's crdgen-core; this is {ours}");
    let export = export.with_context(|| remedy.clone())?;
    let series = |version: &str| version.rsplit_once('.').map(|(series, _)| series.to_owned());
    ensure!(series(&export.version) == series(ours), "it uses crdgen-core {}\n{remedy}", export.version);
    Ok(export)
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
