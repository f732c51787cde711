//! `cargo crdgen --check --baseline`.

use std::path::Path;

use crdgen_tests::{Folder, Program, Project, Run, crdgen, spec_type};

fn git(folder: &Path, arguments: &[&str]) -> Run {
    let identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"];
    Program::new("git").dir(folder).args(identity).args(arguments).run().ok()
}

fn release(folder: &Path, tag: &str) {
    for arguments in [&["init"][..], &["add", "--all"], &["commit", "--allow-empty", "--message", tag], &["tag", tag]] {
        git(folder, arguments);
    }
}

fn run(project: &Project, arguments: &[&str]) -> Run {
    project.prepare(crdgen!().args(arguments)).run()
}

fn check(project: &Project, baseline: &str) -> Run {
    run(project, &["--check", "--baseline", baseline])
}

#[test]
fn compares_with_a_revision_or_folder_and_leaves_the_work_tree_alone() {
    let project = Project::new("baselined");
    project
        .write("src/lib.rs", spec_type("Backup", "v1", "", "size: u16") + &spec_type("Restore", "v1", "", "size: u8"));
    release(project.path(), "before-crds");
    run(&project, &[]).ok();
    check(&project, "before-crds").ok().says("they all count as new");
    release(project.path(), "v1");
    project.write("released/backups.yaml", project.read("crds/backups.example.com.yaml"));
    assert!(run(&project, &["--check", "--baseline", "v1", "--format", "json"]).ok().findings().is_empty());

    project.write("src/lib.rs", spec_type("Backup", "v1", "", "size: u8, note: Option<String>"));
    run(&project, &[]).ok();
    let status = || git(project.path(), &["status", "--porcelain"]).stdout;
    let before = status();
    for baseline in ["v1", "HEAD", "v1:crds"] {
        check(&project, baseline)
            .exits(1)
            .says("manifests that give 256 are refused")
            .says("src/lib.rs:")
            .says("crd-removed");
    }
    for baseline in ["released", "v1:crds/backups.example.com.yaml"] {
        assert!(!check(&project, baseline).exits(1).says("bound-tightened").printed("crd-removed"));
    }
    assert_eq!(status(), before);

    let waivers = "[package.metadata.crdgen]\nallow = [\
                   { rule = 'bound-tightened', path = 'spec.size', reason = 'Nobody has so many.' },\
                   { rule = 'unreadable-value', path = 'spec.size' },\
                   { rule = 'crd-removed', crd = 'restores.example.com', reason = 'Never released.' }]";
    project.package(".", "baselined", waivers);
    let notes = run(&project, &["--check", "--baseline", "v1", "--format", "markdown", "--deny-warnings"]);
    notes.ok().says("**Accepted:** Nobody has so many.").says("`spec.note` in v1 is new");
    run(&project, &["--check", "--deny-warnings"]).ok();
}

#[test]
fn finds_crds_that_another_tool_or_a_deleted_package_kept_elsewhere() {
    let project = Project::new("relocated");
    project.write("src/lib.rs", spec_type("Backup", "v1", "", "size: u8"));
    let generated = run(&project, &["--stdout"]).ok().stdout;
    let theirs: Vec<&str> = generated.lines().filter(|line| !line.starts_with('#')).collect();
    project.write("yaml/all crds.yaml", theirs.join("\n").replace("255", "999"));
    let retired = project.write("retired/crds/restores.example.com.yaml", generated.replace("backups", "restores"));
    release(project.path(), "v1");
    std::fs::remove_file(retired).unwrap();
    run(&project, &[]).ok().says("yaml/all crds.yaml holds backups.example.com too");
    check(&project, "v1")
        .exits(1)
        .says("Found backups.example.com in v1:yaml/all crds.yaml")
        .says("from 999 to 255")
        .says("crd-removed");
}

#[test]
fn a_baseline_that_cannot_be_read_gets_the_remedy() {
    let (origin, clone) = (Folder::new(), Folder::new());
    let check = |folder: &Folder, baseline: &str| {
        crdgen!("--check", format!("--baseline={baseline}")).dir(folder).run().exits(2)
    };
    check(&origin, "v1").says("is no path, and cannot be read from git");

    release(origin.path(), "v1");
    let first = git(origin.path(), &["rev-parse", "HEAD"]).stdout;
    release(origin.path(), "v2");
    for unknown in ["v9", "--all", "v1..v2"] {
        check(&origin, unknown).says("neither a path nor a revision").says("git fetch --tags");
    }
    origin.write("v1/notes.yaml", "a: b");
    check(&origin, "v1").says("both a path and a git revision");
    check(&origin, "./v1").says("found no CRD");

    git(clone.path(), &["clone", "--depth=1", "--no-local", origin.path().to_str().unwrap(), "."]);
    for cut_off in ["v1", "HEAD~1", first.trim()] {
        check(&clone, cut_off).says("this clone is shallow").says("fetch-depth: 0");
    }
}

#[test]
fn looks_into_a_submodule_and_refuses_what_it_cannot_look_into() {
    let (project, charts, outside) = (Project::empty(), Folder::new(), Folder::new());
    let write_to = |folder: &str| {
        project.package(".", "in-a-submodule", &format!("[package.metadata.crdgen]\nout-dir = {folder:?}\n"));
        run(&project, &[]).ok();
    };
    project.write("src/lib.rs", spec_type("Lamp", "v1", "", "colour: String"));
    project.write(".gitignore", "ignored");
    release(project.path(), "empty");
    write_to("ignored");
    check(&project, "empty").exits(2).says("ignored/lamps.example.com.yaml is ignored by git");
    write_to(outside.path().to_str().unwrap());
    check(&project, "empty").exits(2).says("is not in its repository");

    let template =
        project.write("lamps.yaml", format!("{{{{- if .Values.crds }}}}\n{}", outside.read("lamps.example.com.yaml")));
    release(project.path(), "templated");
    std::fs::remove_file(template).unwrap();
    check(&project, "templated").exits(2).says("templated:lamps.yaml seems to hold lamps.example.com");

    release(charts.path(), "start");
    git(
        project.path(),
        &["-c", "protocol.file.allow=always", "submodule", "add", charts.path().to_str().unwrap(), "charts"],
    );
    write_to("charts/crds");
    // The file that was published before crdgen was still there, and is not the release.
    let body: String = outside.read("lamps.example.com.yaml").replace("colour", "older").replace("# Generated", "#");
    let old_file = project.write("charts/crds/lamps.yaml", body);
    release(&project.join("charts"), "v1");
    release(project.path(), "v1");
    std::fs::remove_file(old_file).unwrap();
    check(&project, "v1").ok();

    project.write("src/lib.rs", spec_type("Lamp", "v1", "", "color: String"));
    run(&project, &[]).ok();
    check(&project, "v1").exits(1).says("field-removed").says("spec.colour");
    std::fs::remove_file(project.join("charts/.git")).unwrap();
    check(&project, "v1").exits(2).says("in the submodule charts").says("git submodule update --init");
}

#[test]
fn a_summary_says_that_a_file_did_not_parse() {
    let folder = Folder::new();
    folder.write("old.yaml", "kind: CustomResourceDefinition\nmetadata: {name: a.example.com}\n");
    folder.write("new.yaml", "kind: CustomResourceDefinition\nmetadata: {name: [\n");
    let summary = crdgen!("diff", "old.yaml", "new.yaml", "--format", "markdown").dir(&folder).run().exits(1).stdout;
    assert!(summary.contains("new.yaml") && !summary.contains("None."), "{summary}");
}

#[test]
fn templates_and_patches_beside_the_crds_are_no_part_of_a_release() {
    let folder = Folder::new();
    let crd = |scope: &str| {
        format!(
            "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {{name: as.example.com}}\n\
             spec: {{group: example.com, names: {{kind: A, plural: as}}, scope: {scope}, versions: []}}\n"
        )
    };
    for side in ["old", "new"] {
        folder.write(&format!("{side}/crd.yaml"), crd("Cluster"));
        folder.write(
            &format!("{side}/a-patch.yaml"),
            "kind: CustomResourceDefinition\nmetadata: {name: as.example.com, labels: {a: b}}\n",
        );
        folder.write(&format!("{side}/deployment.yaml"), "{{- if .Values.on }}\nkind: Deployment\n{{- end }}\n");
    }
    let diff = || crdgen!("diff", "old", "new").dir(&folder).run();
    diff().ok().says("Compared 1 CRD");
    folder.write("new/crd.yaml", crd("Namespaced"));
    diff().exits(1).says("--> new/crd.yaml");
    folder.write("new/crd.yaml", format!("{{{{- if .Values.on }}}}\n{}", crd("Namespaced")));
    diff().exits(1).says("error[helm-template]");
}
