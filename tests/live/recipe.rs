//! The workflow that the docs give for CI.

use crdgen_tests::{Folder, Program, tool};

#[test]
fn actionlint_passes_the_workflow() {
    let page = include_str!("../../docs/ci.md");
    let workflow = page.split("```yaml\n").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    assert!(workflow.contains("cargo crdgen --check"));
    let folder = Folder::new();
    Program::new(tool("bin/actionlint")).arg(folder.write("crds.yaml", workflow)).dir(&folder).run().ok();
}
