//! What `cargo crdgen` writes, and what `--check` says.

use std::fs;

use crdgen_tests::{Project, Run, crdgen, repository, spec_type};
use serde_json::json;

const FILE: &str = "crds/backups.example.com.yaml";

fn run(project: &Project, arguments: &[&str]) -> Run {
    project.prepare(crdgen!().args(arguments)).run()
}

#[test]
fn the_examples_are_current_and_draw_no_warning() {
    let flags = ["--check", "--deny-warnings", "--locked", "-p", "simple-operator", "-p", "database-operator"];
    crdgen!().args(flags).dir(repository()).run().ok().says("Checked 2 CRDs");
}

#[test]
fn check_reports_drift_and_writes_nothing() {
    let project = Project::new("drifting");
    project.write("src/lib.rs", spec_type("Backup", "v1", "", "size: u8"));
    run(&project, &["--check", "-p", "drifting"]).exits(1).says("is missing").says("run `cargo crdgen -p drifting`");
    assert!(!project.join("crds").exists());

    run(&project, &[]).ok().says(&format!("Wrote {FILE}"));
    let written = project.read(FILE);
    assert_eq!(run(&project, &["--stdout"]).ok().stdout, written);
    project.write(FILE, written.replace('\n', "\r\n"));
    run(&project, &["--check"]).ok();

    let edited = written.replace("maximum: 255", "maximum: 9");
    project.write(FILE, &edited);
    run(&project, &["--check"]).exits(1).says("is stale").says("- maximum: 9 + maximum: 255");
    assert_eq!(run(&project, &["--check", "--format", "json"]).exits(1).rules(), ["stale-file"]);
    assert_eq!(project.read(FILE), edited);

    project.write(FILE, written.replace("spec:\n", "<<<<<<< HEAD\nspec:\n"));
    run(&project, &[]).ok();
    assert_eq!(project.read(FILE), written);
}

#[test]
fn removes_only_its_own_orphans_and_loses_nothing_in_a_takeover() {
    let project = Project::new("orphaning");
    project.write("src/lib.rs", spec_type("Backup", "v1", "", "size: u8"));
    let theirs = "kind: CustomResourceDefinition\nmetadata: {name: backups.example.com}\n";
    project.write(FILE, format!("{theirs}---\nkind: ConfigMap\n"));
    run(&project, &[]).exits(2).says("holds something other than the CRD");
    project.write(FILE, theirs);
    run(&project, &[]).ok().says(&format!("taking over {FILE}"));

    project.write("crds/copy.yaml", project.read(FILE));
    project.write("crds/kustomization.yaml", "resources: []\n");
    project.write(
        "crds/vendored.example.com.yaml",
        project.read(FILE).replace("backups", "vendored").replace("orphaning", "far"),
    );
    project.write("src/lib.rs", spec_type("Restore", "v1", "", "size: u8"));
    run(&project, &["--check"]).exits(1).says(&format!("{FILE} is orphaned"));
    run(&project, &[]).ok().says(&format!("Removed {FILE}"));
    assert_eq!(
        project.list("crds"),
        ["copy.yaml", "kustomization.yaml", "restores.example.com.yaml", "vendored.example.com.yaml"]
    );
}

#[test]
fn a_finding_names_the_rust_code_and_stops_every_write() {
    let project = Project::new("faulty");
    let inner = "#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema, Clone, Debug)]\n\
                 struct Target { #[schemars(extend(\"x-kubernetes-validations\" = [{\"rule\": \"self.nope\"}]))] host: String }\n";
    let types =
        [inner, &spec_type("Backup", "v1", "", "targets: Vec<Target>"), &spec_type("Fine", "v1", "", "size: u8")];
    project.write("src/lib.rs", types.concat());

    run(&project, &[])
        .exits(1)
        .says("--> src/lib.rs:2")
        .says("field `spec.targets[*].host` of `BackupSpec`, in `Target`");
    assert!(!project.join("crds").exists());
    let finding = &run(&project, &["--format", "json"]).exits(1).findings()[0];
    assert_eq!(finding["file"], FILE);
    let origin = json!({"type": "BackupSpec", "file": "src/lib.rs", "line": 2, "field": "spec.targets[*].host", "declared_in": "Target"});
    assert_eq!(finding["origin"], origin);
    assert_eq!(run(&project, &["--stdout"]).exits(1).stdout, "");
}

#[test]
fn a_declaration_without_effect_is_an_error() {
    let project = Project::new("declaring");
    let field = r#"#[schemars(transform = crdgen_core::schema::field::keyed(["name"]))] ports: Vec<u16>"#;
    project.write("src/lib.rs", spec_type("Gate", "v1", "", field));
    assert_eq!(run(&project, &["--format", "json"]).exits(1).rules(), ["unmet-declaration"]);
}

#[test]
fn versions_merge_or_say_why_not() {
    let project = Project::new("versioned");
    let versions = |v2_options: &str, v2_fields: &str| {
        let (v1, v2) = (spec_type("Backup", "v1", "", "size: u8"), spec_type("Backup", "v2", v2_options, v2_fields));
        project.write("src/lib.rs", format!("mod v1 {{\n{v1}}}\nmod v2 {{\n{v2}}}\n"));
    };
    versions("namespaced", "size: u8");
    run(&project, &[])
        .exits(1)
        .says("more than one storage version: `versioned::v2::BackupSpec` (src/lib.rs:9), `versioned::v1::BackupSpec` (src/lib.rs:4)")
        .says("disagree on the scope");

    versions("storage = false", "size: u8, extra: bool");
    run(&project, &[]).exits(1).says("error[lossy-versions]").says("`spec.extra`");
    assert!(!project.join("crds").exists());

    let allow = "[package.metadata.crdgen]\nallow = [{ rule = \"lossy-versions\", path = \"spec.extra\" }]\n";
    project.package(".", "versioned", allow);
    run(&project, &["--deny-warnings"]).ok();
    let file = project.read(FILE);
    assert_eq!(
        file.lines().filter(|line| line.starts_with("  - name:")).collect::<Vec<_>>(),
        ["  - name: v2", "  - name: v1"]
    );
}

#[test]
fn a_name_never_steers_a_write() {
    let project = Project::new("steering");
    project.write("src/lib.rs", spec_type("Backup", "v1", "plural = \"../x\"", "size: u8"));
    let rules = run(&project, &["--format", "json"]).exits(1).rules();
    let allowed: Vec<_> = rules.iter().flat_map(|rule| ["--allow", rule]).collect();
    run(&project, &allowed).exits(2).says("cannot be a file name");
    assert_eq!(project.list("."), ["Cargo.lock", "Cargo.toml", "src"]);
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_or_races_leaves_whole_files() {
    let project = Project::new("interrupted");
    let source = |fields: &str| spec_type("Alpha", "v1", "", fields) + &spec_type("Backup", "v1", "", fields);
    project.write("src/lib.rs", source("size: u8"));
    std::thread::scope(|scope| {
        let runs = [(); 3].map(|()| scope.spawn(|| run(&project, &[]).ok()));
        runs.into_iter().for_each(|run| drop(run.join().unwrap()));
    });
    run(&project, &["--check"]).ok();
    assert_eq!(project.list("crds"), ["alphas.example.com.yaml", "backups.example.com.yaml"]);

    // Nobody can create a file through a link to itself, not even root.
    let before = project.read("crds/alphas.example.com.yaml");
    project.write("src/lib.rs", source("size: u16"));
    fs::remove_file(project.join(FILE)).unwrap();
    std::os::unix::fs::symlink(project.join(FILE), project.join(FILE)).unwrap();
    run(&project, &[]).exits(2).says(FILE);
    assert_eq!(project.read("crds/alphas.example.com.yaml"), before);
}
