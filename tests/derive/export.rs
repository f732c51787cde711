//! The ignored test through which `cargo crdgen` reads a CRD.

use std::process::Command;

use crdgen_core::SafeCrd;
use crdgen_core::assemble::{EXPORT_PREFIX, Export};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(SafeCrd, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(group = "example.com", version = "v1", kind = "Tree")]
struct TreeSpec {
    children: Vec<Self>,
}

fn exports(arguments: &[&str]) -> Vec<Export> {
    let output = Command::new(std::env::current_exe().unwrap()).args(arguments).output().unwrap();
    assert!(output.status.success());
    String::from_utf8(output.stdout).unwrap().lines().filter_map(read_export).map(Result::unwrap).collect()
}

#[test]
fn prints_the_crd_and_where_the_type_is() {
    let exports = exports(&["--ignored", "--nocapture", "export::__crdgen_export_"]);
    let [export] = &exports[..] else { panic!("{exports:?}") };
    assert_eq!((&*export.module, &*export.type_name, &*export.file), ("derive::export", "TreeSpec", file!()));
    let line = include_str!("export.rs").lines().nth(export.line as usize - 1).unwrap();
    assert!(line[export.column as usize - 1..].starts_with("TreeSpec {"), "{line}");
    assert_eq!(export.crd, crate::crd::<Tree>());
    assert!(export.notes.iter().any(|note| note.path.field().to_string().starts_with("spec.children")));
}

#[test]
fn an_ordinary_test_run_exports_nothing() {
    assert!(exports(&["--nocapture", "__crdgen_export_"]).is_empty());
}

fn read_export(line: &str) -> Option<serde_json::Result<Export>> {
    line.strip_prefix(EXPORT_PREFIX).map(serde_json::from_str)
}
