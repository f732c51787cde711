//! Each installable package, installed and then upgraded by its real client.

mod helm;

use std::path::Path;

use crdgen_engine::document::Source;
use crdgen_engine::finding::Level;
use crdgen_engine::package::{self, PackageKind, Release};
use crdgen_tests::{CRDS, Cluster, Folder, Terraform, crdgen, widget_crd};
use serde_json::json;

const WIDGETS: &str = include_str!("../../fixtures/packages/widgets.yaml");
const SECRET_LIMIT: usize = 1 << 20;

fn write_package(kind: &str, out: &Path, version: &str, crds: &[&str]) {
    let arguments = ["package", "--as", kind, "--archive", "--name", "widgets", "--package-version", version, "-"];
    crdgen!().args(arguments).arg("--out-dir").arg(out).stdin(crds.join("---\n")).run().ok();
}

/// A second CRD, beside the widgets of `group`.
fn sibling(group: &str) -> String {
    crdgen_engine::document::to_yaml(&widget_crd(&format!("sibling.{group}"), json!({"a": {"type": "string"}})))
}

/// Releases the fixture in `group` to `out`, then a release with one more field, calling `install` after each. The server
/// must then hold what it would make of the source itself, and a resource made in between must not have changed.
fn install_and_upgrade(kind: &str, group: &str, out: &Path, install: impl Fn(&str)) -> String {
    let cluster = Cluster::shared();
    let first = WIDGETS.replace("example.com", group);
    let second = first.replace("              port:", "              colour: {type: string}\n              port:");
    let release = |version: &str, text: &str| {
        let source = Source::read(text.as_bytes()).unwrap().documents.remove(0).value;
        let twin =
            Source::read(text.replace(group, &format!("twin.{group}")).as_bytes()).unwrap().documents.remove(0).value;
        write_package(kind, out, version, &[text, &sibling(group)]);
        install(version);
        let stored = cluster.get(&format!("{CRDS}/widgets.{group}")).ok();
        assert_eq!(stored["spec"]["versions"], cluster.dry_run(&twin).ok()["spec"]["versions"]);
        cluster.served(&source)
    };

    let widgets = release("1.0.0", &first);
    let spec = json!({"size": 3, "store": {"kind": "Memory"}});
    let widget =
        json!({"apiVersion": format!("{group}/v1"), "kind": "Widget", "metadata": {"name": "kept"}, "spec": spec});
    let created = cluster.send("POST", &widgets, &widget).ok();
    release("1.1.0", &second);
    let kept = format!("{widgets}/kept");
    assert_eq!(cluster.get(&kept).ok(), created);
    kept
}

#[test]
fn kubectl_installs_and_upgrades_a_bundle_and_a_base() {
    for (kind, flag, target) in [("bundle", "--filename", "crds.yaml"), ("kustomize", "--kustomize", ".")] {
        let out = Folder::new();
        let apply = || Cluster::shared().kubectl(&["apply", flag, target]).dir(&out).run().ok();
        install_and_upgrade(kind, &format!("{kind}.example.com"), out.path(), |_| {
            apply();
            assert!(!apply().printed("configured"));
        });
    }
}

#[test]
fn helm_installs_and_upgrades_the_chart_and_keeps_the_crds() {
    let (cluster, out) = (Cluster::shared(), Folder::new());
    let helm = |arguments: &[&str]| cluster.client("bin/helm").args(arguments).dir(&out).run().ok();
    let kept = install_and_upgrade("helm", "helm.example.com", out.path(), |version| {
        // First the folder, then the archive.
        let chart = if version == "1.0.0" { "." } else { "./widgets-1.1.0.tgz" };
        helm(&["upgrade", "--install", "widgets", chart]);
    });
    helm(&["lint", "--strict", "."]);
    helm(&["uninstall", "widgets"]);
    cluster.get(&kept).ok();
    assert!(cluster.get(&format!("{CRDS}/widgets.helm.example.com")).ok()["metadata"]["deletionTimestamp"].is_null());
}

#[test]
fn the_estimate_of_helms_secret_is_close_and_on_the_safe_side() {
    let cluster = Cluster::shared();
    let chart = |letters: usize| {
        let mut rng = fastrand::Rng::with_seed(1);
        let words: String = (0..letters).map(|_| if rng.u8(..6) == 0 { ' ' } else { rng.lowercase() }).collect();
        let crd = widget_crd("secret.example.com", json!({"a": {"type": "string", "description": words}}));
        package::build(PackageKind::Helm, &[crd], &Release::new("large", "1.0.0").unwrap()).unwrap()
    };
    let at_limit = 100_000 * SECRET_LIMIT / package::helm::secret_bytes(&chart(100_000));
    let install = |percent: usize| {
        let (files, out) = (chart(at_limit * percent / 100), Folder::new());
        files.iter().for_each(|file| _ = out.write(&file.path, &file.contents));
        (cluster.client("bin/helm").args(["install", &format!("large-{percent}"), "."]).dir(&out).run(), files)
    };

    let (run, files) = install(105);
    run.fails_with("may not be more than 1048576 bytes");
    assert_eq!(package::check(PackageKind::Helm, &[], &files)[0].level, Level::Error);

    let (run, files) = install(99);
    run.ok();
    assert_eq!(package::check(PackageKind::Helm, &[], &files)[0].level, Level::Note);
    let secret = cluster.get("/api/v1/namespaces/default/secrets/sh.helm.release.v1.large-99.v1").ok();
    let real = secret["data"]["release"].as_str().unwrap().len() / 4 * 3;
    let estimate = package::helm::secret_bytes(&files);
    assert!(real <= estimate && estimate <= real + real * 3 / 100, "estimated {estimate}, stored {real}");
}

fn module_upgrades_and_guards(terraform: Terraform<'_>, group: &str) {
    let out = terraform.folder.join("module");
    terraform.folder.write("main.tf", "module \"crds\" {\n  source = \"./module\"\n}\n");
    let kept = install_and_upgrade("terraform", group, &out, |version| {
        if version == "1.0.0" {
            terraform.init();
        }
        terraform.converges();
    });

    terraform.command("destroy").arg("-auto-approve").run().fails_with("prevent_destroy");
    write_package("terraform", &out, "2.0.0", &[&sibling(group)]);
    terraform
        .apply()
        .fails_with("prevent_destroy")
        .says(&format!("module.crds.kubernetes_manifest.crd[\"widgets.{group}\"]"));
    Cluster::shared().get(&kept).ok();
}

#[test]
fn terraform_installs_and_upgrades_the_module_and_destroys_no_crd() {
    module_upgrades_and_guards(Terraform::new(Cluster::shared()), "terraform.example.com");
}

#[test]
fn opentofu_installs_and_upgrades_the_module_and_destroys_no_crd() {
    module_upgrades_and_guards(Terraform::tofu(Cluster::shared()), "tofu.example.com");
}
