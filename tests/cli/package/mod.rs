//! `cargo crdgen package`, and the packages that the settings list.

mod json_schema;
mod reference;

use crdgen_engine::package::PackageKind;
use crdgen_tests::{Folder, Program, Project, crdgen, spec_type, widget_crd};
use serde_json::json;

const WIDGETS: &str = include_str!("../../fixtures/packages/widgets.yaml");

fn with_widgets() -> Folder {
    let folder = Folder::new();
    folder.write("in/widgets.yaml", WIDGETS);
    folder
}

fn package(folder: &Folder, kind: &str, out: &str) -> Program {
    crdgen!("package", "--as", kind, "--out-dir", out, "in").dir(folder)
}

fn other_crd() -> String {
    widget_crd("other.example.com", json!({"a": {"type": "string"}})).to_string()
}

#[test]
fn every_kind_gives_the_same_bytes_whatever_the_order_of_its_input() {
    let folder = with_widgets();
    for kind in PackageKind::ALL.map(PackageKind::name) {
        let sums = ["in/a.json", "in/z.json"].map(|name| {
            let (other, out) = (folder.write(name, other_crd()), format!("{kind}/{name}"));
            package(&folder, kind, &out).args(["--archive", "--package-version", "1.2.3"]).run().ok();
            std::fs::remove_file(other).unwrap();
            folder.read(&format!("{out}/SHA256SUMS"))
        });
        assert_eq!(sums[0], sums[1]);
        let ending = if kind == "helm" { "1.2.3.tgz".to_owned() } else { format!("{kind}-1.2.3.tar.gz") };
        assert!(sums[0].ends_with(&format!("  example-com-crds-{ending}\n")), "{}", sums[0]);
    }
}

#[test]
fn checks_come_first_but_what_packaging_mends_does_not_fail_them() {
    let folder = with_widgets();
    package(&folder, "terraform", "out").run().ok();
    let written = folder.read("out/crds/widgets.example.com.yaml");
    assert!(!["categories", "creationTimestamp", "storedVersions"].iter().any(|dropped| written.contains(dropped)));

    for (good, bad, rule) in [("maxItems: 8", "maxItem: 8", "unknown-field"), ("\"off\"", "off", "retyped-scalar")] {
        folder.write("in/widgets.yaml", WIDGETS.replace(good, bad));
        package(&folder, "helm", "refused")
            .arg("--deny-warnings")
            .run()
            .exits(1)
            .says(rule)
            .says("in/widgets.yaml:")
            .says("wrote nothing");
        assert!(!folder.join("refused").exists());
    }
}

#[test]
fn a_hostile_name_writes_nothing_even_when_its_findings_are_allowed() {
    let folder = Folder::new();
    let mut crd = widget_crd("..", json!({"a": {"type": "string"}}));
    crd["metadata"]["name"] = "../../x".into();
    folder.write("in/crd.json", crd.to_string());
    for kind in PackageKind::ALL.map(PackageKind::name) {
        let rules = package(&folder, kind, "a/b/out").args(["--format", "json"]).run().exits(1).rules().join(",");
        package(&folder, kind, "a/b/out").args(["--allow", &rules]).run().exits(2).says("cannot name a file");
    }
    assert_eq!(folder.list(""), ["in"]);
}

#[test]
fn removes_its_own_stale_files_and_no_others() {
    let folder = with_widgets();
    let other = folder.write("in/other.json", other_crd());
    package(&folder, "helm", "out").args(["--archive", "--package-version", "1.0.0"]).run().ok();
    package(&folder, "docs", "out").run().ok();
    folder.write("out/templates/copy.yaml", folder.read("out/templates/widgets.other.example.com.yaml"));
    folder.write("out/values.yaml", "mine: true");

    std::fs::remove_file(other).unwrap();
    package(&folder, "helm", "out").run().ok().says("so it is 0.0.0");
    assert_eq!(folder.list("out/templates"), ["copy.yaml", "widgets.example.com.yaml"]);
    let left = [
        ".helmignore",
        "Chart.yaml",
        "index.md",
        "templates",
        "values.yaml",
        "widgets.example.com.md",
        "widgets.other.example.com.md",
    ];
    assert_eq!(folder.list("out"), left);
    assert_eq!(folder.read("out/values.yaml"), "mine: true");
}

/// Users have committed these marks and names.
#[test]
fn a_chart_from_the_first_release_is_replaced_whole() {
    let folder = with_widgets();
    let old = [".helmignore", "Chart.yaml", "templates/gone.example.com.yaml", "old-helm-0.1.0.tar.gz"];
    for path in old {
        let mark = format!("# Written by `cargo crdgen package` as {path} of a helm package. Do not edit.\r\n");
        folder.write(&format!("out/{path}"), mark);
    }
    folder.write("out/SHA256SUMS", old.map(|path| format!("0123  {path}\n")).concat());
    for out in ["out", "fresh"] {
        package(&folder, "helm", out).arg("--archive").run().ok();
    }
    assert_eq!(
        (folder.list("out"), folder.list("out/templates")),
        (folder.list("fresh"), folder.list("fresh/templates"))
    );
    assert_eq!(folder.read("out/SHA256SUMS"), folder.read("fresh/SHA256SUMS"));
}

#[test]
fn a_chart_of_the_projects_own_gets_the_templates_and_nothing_else() {
    let folder = with_widgets();
    let other = folder.write("in/other.json", other_crd());
    let own = ["Chart.yaml", "values.yaml", "templates/deployment.yaml"];
    own.iter().for_each(|name| _ = folder.write(&format!("chart/{name}"), "mine: {{ .x }}"));
    package(&folder, "helm", "chart").run().exits(2).says("--into-chart");
    let add = || package(&folder, "helm", "chart").arg("--into-chart").run();
    add().ok();
    std::fs::remove_file(other).unwrap();
    assert!(!add().ok().printed("version"));
    assert_eq!(folder.list("chart"), ["Chart.yaml", "templates", "values.yaml"]);
    assert_eq!(folder.list("chart/templates"), ["deployment.yaml", "widgets.example.com.yaml"]);
    assert!(own.iter().all(|name| folder.read(&format!("chart/{name}")) == "mine: {{ .x }}"));

    for (name, text) in
        [("crds/old.yaml", WIDGETS), ("templates/crds/all.yaml", &format!("{{{{- if .x }}}}\n{WIDGETS}"))]
    {
        let old = folder.write(&format!("chart/{name}"), text);
        add().exits(1).says("crd-twice-in-chart").says(name);
        std::fs::remove_file(old).unwrap();
    }
}

#[test]
fn a_chart_that_has_its_crds_in_its_crds_folder_keeps_them_there() {
    let folder = with_widgets();
    let add = || package(&folder, "helm", "chart").arg("--into-chart").run();
    let holds =
        |name: &str| crdgen_engine::package::crd_names_in(folder.read(&format!("chart/crds/{name}")).as_bytes());
    let theirs = widget_crd("theirs.example.com", json!({})).to_string();
    folder.write("chart/Chart.yaml", "name: mine\n");
    folder.write("chart/crds/theirs.yaml", &theirs);
    folder.write("chart/crds/widget.yml", WIDGETS.replace("How many.", "Outdated."));
    let other = folder.write("in/other.json", other_crd());

    add().ok().says("taking over chart/crds/widget.yml");
    assert_eq!(folder.list("chart"), ["Chart.yaml", "crds"]);
    assert_eq!(folder.list("chart/crds"), ["theirs.yaml", "widget.yml", "widgets.other.example.com.yaml"]);
    assert!(folder.read("chart/crds/widget.yml").contains("How many."));
    assert!(!add().ok().printed("Wrote"));

    let header = "# Generated by crdgen. Do not edit: change the Rust types and run `cargo crdgen`.\n";
    folder.write("chart/crds/widget.yml", header.to_owned() + &WIDGETS.replace("How many.", "An old copy."));
    add().ok().says("Wrote chart/crds/widget.yml");

    // One file for several stays so, and loses a CRD that is gone.
    std::fs::remove_file(folder.join("chart/crds/widgets.other.example.com.yaml")).unwrap();
    folder.write("chart/crds/widget.yml", format!("{WIDGETS}---\n{}", other_crd()));
    add().ok();
    assert_eq!(holds("widget.yml"), ["widgets.example.com", "widgets.other.example.com"]);
    std::fs::remove_file(other).unwrap();
    add().ok();
    assert_eq!(holds("widget.yml"), ["widgets.example.com"]);

    // One that holds more is the user's.
    folder.write("chart/crds/widget.yml", format!("{WIDGETS}---\n{theirs}"));
    add().exits(1).says("crd-twice-in-chart");

    std::fs::remove_file(folder.join("chart/crds/widget.yml")).unwrap();
    add().ok();
    assert_eq!(folder.list("chart/templates"), ["widgets.example.com.yaml"]);
    assert_eq!(folder.read("chart/crds/theirs.yaml"), theirs);
}

#[test]
fn never_replaces_a_file_that_it_did_not_write() {
    let folder = with_widgets();
    for (name, content) in [("Chart.yaml", "name: mine\n"), ("SHA256SUMS", "0123  operator.tar.gz\n")] {
        let path = folder.write(&format!("out/{name}"), content);
        package(&folder, "helm", "out").arg("--archive").run().exits(2).says("would replace it");
        assert_eq!(
            (folder.list("out"), folder.read(&format!("out/{name}"))),
            (vec![name.to_owned()], content.to_owned())
        );
        std::fs::remove_file(path).unwrap();
    }
}

#[test]
fn its_own_output_is_no_input() {
    let folder = with_widgets();
    package(&folder, "kustomize", "in/base").run().ok();
    folder.write("in/widgets.yaml", WIDGETS.replace("How many.", "How much."));
    package(&folder, "kustomize", "in/base").run().ok();
    assert!(folder.read("in/base/widgets.example.com.yaml").contains("How much."));
}

#[test]
fn a_chart_that_helm_cannot_store_is_refused() {
    let folder = Folder::new();
    let mut rng = fastrand::Rng::with_seed(1);
    let noise: String = std::iter::repeat_with(|| rng.alphanumeric()).take(600_000).collect();
    for (description, status) in [("the same words again ".repeat(30_000), 0), (noise, 1)] {
        folder.write(
            "in/crd.json",
            widget_crd("example.com", json!({"a": {"type": "string", "description": description}})).to_string(),
        );
        let run = package(&folder, "helm", &format!("out{status}")).run().exits(status);
        assert_eq!(
            (run.printed("chart-too-large"), folder.join(&format!("out{status}")).exists()),
            (status == 1, status == 0)
        );
    }
}

#[test]
fn the_reference_reads_well() {
    let folder = with_widgets();
    package(&folder, "docs", "out").run().ok();
    insta::assert_snapshot!(folder.read("out/index.md") + &folder.read("out/widgets.example.com.md"));
}

#[test]
fn listed_packages_are_written_and_checked_with_the_crds() {
    let project = Project::empty();
    let settings = "[features]\nextra = []\n[package.metadata.crdgen]\n\
                    header = 'Ours {{ .x }} -->'\n\
                    packages = [{ as = 'helm', out-dir = 'chart' }, { as = 'bundle', out-dir = 'deploy' }, \
                    { as = 'helm', out-dir = 'own' }, { as = 'helm', out-dir = '.' }, { as = 'docs', out-dir = 'docs' }]";
    project.write("own/Chart.yaml", "name: own\n");
    // The `crds/` of this chart is where the CRDs are generated, so it needs nothing more.
    project.write("Chart.yaml", "name: top\n");
    project.package(".", "listing_operator", settings);
    let extra = format!("#[cfg(feature = \"extra\")]\n{}", spec_type("Restore", "v1", "", "size: u8"));
    project.write("src/lib.rs", spec_type("Backup", "v1", "", "size: u8") + &extra);
    let run = |arguments: &[&str]| project.prepare(crdgen!().args(arguments)).run();

    run(&["--features", "extra"]).ok();
    let chart = project.read("chart/Chart.yaml");
    assert!(chart.contains("name: listing-operator-crds") && chart.contains("0.1.0"), "{chart}");
    let bundle = project.read("deploy/crds.yaml");
    assert!(bundle.contains("backups.example.com") && bundle.contains("restores.example.com"));
    assert!(bundle.starts_with("# Ours {{ .x }} -->\n"), "{bundle}");
    assert!(project.read("docs/index.md").starts_with("<!-- Ours {{ .x }} --&gt; -->\n"));
    assert!(project.read("own/templates/backups.example.com.yaml").starts_with("# Ours {{ \"{{\" }} .x }} -->\n"));
    assert_eq!(project.list("own"), ["Chart.yaml", "templates"]);
    assert_eq!((project.list("crds").len(), project.list("templates").len()), (2, 0));
    // A CRD that is only left out of this run stays in the packages.
    run(&["--check", "--allow", "unchecked-crd"]).ok();

    project.write("deploy/crds.yaml", bundle.replace("255", "9"));
    run(&["--check"]).exits(1).says("deploy/crds.yaml is stale");
    run(&[]).ok();
    assert_eq!(project.read("deploy/crds.yaml"), bundle);

    run(&["package", "--as", "helm", "--out-dir", "dist", "--archive"]).ok();
    assert!(project.join("dist/listing-operator-crds-0.1.0.tgz").exists());
    assert_eq!(project.list("dist/templates"), ["backups.example.com.yaml"]);
}
