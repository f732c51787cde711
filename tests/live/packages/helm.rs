//! The chart's values, its archive, and its templates in another chart, under the real Helm.

use crdgen_engine::document::{Source, to_yaml};
use crdgen_tests::{CRDS, Cluster, Folder, Program, Run, crdgen, tool, widget_crd};
use serde_json::{Value, json};

const TRICKY: &str = "{{ .Values.x }} \"a\" \\ <no value> é\n\ttrue ";

/// Runs a Helm command that needs no cluster, and knows of none.
fn offline(folder: &Folder, line: &str) -> Run {
    let helm = Program::new(tool("bin/helm")).env("HOME", folder.path()).env("KUBECONFIG", folder.join("none"));
    helm.args(line.split_whitespace()).dir(folder).run()
}

fn online(folder: &Folder, line: &str) -> Run {
    Cluster::shared().client("bin/helm").args(line.split_whitespace()).dir(folder).run()
}

fn package(folder: &Folder, crd: &Value, line: &str) -> Run {
    crdgen!("package", "--as", "helm", "-").args(line.split_whitespace()).dir(folder).stdin(crd.to_string()).run()
}

/// The one object that `helm template` gives, or null.
fn rendered(folder: &Folder, line: &str) -> Value {
    let text = offline(folder, &format!("template demo {line}")).ok().stdout;
    let documents = Source::read(text.as_bytes()).unwrap().documents;
    documents.into_iter().map(|document| document.value).find(Value::is_object).unwrap_or_default()
}

fn plain(group: &str) -> Value {
    widget_crd(group, json!({"a": {"type": "string", "description": TRICKY}}))
}

fn with_webhook(namespace: &str) -> Value {
    let mut crd = plain("example.com");
    crd["metadata"]["labels"] = json!({"tier": "1"});
    crd["metadata"]["annotations"] =
        json!({"cert-manager.io/inject-ca-from": format!("{namespace}/hook"), "note": TRICKY, "empty": ""});
    let client = json!({"service": {"name": "hook", "namespace": namespace}});
    crd["spec"]["conversion"] =
        json!({"strategy": "Webhook", "webhook": {"conversionReviewVersions": ["v1"], "clientConfig": client}});
    crd
}

fn kept(mut crd: Value) -> Value {
    crd["metadata"]["annotations"]["helm.sh/resource-policy"] = "keep".into();
    crd
}

fn own_chart(folder: &Folder, name: &str, more: &str) {
    folder.write(&format!("{name}/Chart.yaml"), format!("apiVersion: v2\nname: {name}\nversion: 1.0.0\n{more}"));
}

#[test]
fn the_values_and_the_namespace_reach_the_crd_and_nothing_else_changes() {
    let folder = Folder::new();
    package(&folder, &with_webhook("ops"), "--out-dir chart").ok();
    assert_eq!(rendered(&folder, "chart -n 123"), kept(with_webhook("123")));
    assert_eq!(rendered(&folder, "chart -n a --set crds.webhookNamespace=7"), kept(with_webhook("7")));
    for flag in ["--set", "--set-string"] {
        assert_eq!(rendered(&folder, &format!("chart -n ops {flag} crds.keep=false")), with_webhook("ops"));
        assert_eq!(rendered(&folder, &format!("chart {flag} crds.install=false")), Value::Null);
    }

    let mut expected = kept(with_webhook("ops"));
    expected["metadata"]["labels"] = json!({"tier": "2", "team": "blue"});
    expected["metadata"]["annotations"]["on"] = "true".into();
    let values = "--set crds.labels.tier=2,crds.labels.team=blue,crds.annotations.on=true";
    assert_eq!(rendered(&folder, &format!("chart -n ops {values}")), expected);
}

#[test]
fn a_repository_and_a_parent_chart_find_the_archive() {
    let (folder, crd) = (Folder::new(), plain("example.com"));
    package(&folder, &crd, "--out-dir dist --archive --name widgets --package-version 1.2.0").ok();
    offline(&folder, "repo index dist").ok();
    assert!(folder.read("dist/index.yaml").contains("- widgets-1.2.0.tgz"));

    own_chart(&folder, "parent", "dependencies: [{name: widgets, version: 1.2.0}]\n");
    folder.write("parent/charts/widgets-1.2.0.tgz", std::fs::read(folder.join("dist/widgets-1.2.0.tgz")).unwrap());
    assert_eq!(rendered(&folder, "parent --set widgets.crds.keep=false"), crd);
}

#[test]
fn the_templates_work_in_a_chart_whatever_its_values() {
    let (folder, crd) = (Folder::new(), plain("example.com"));
    own_chart(&folder, "own", "");
    package(&folder, &crd, "--out-dir own --into-chart").ok();
    for (values, expected) in [
        ("image: a", kept(crd.clone())),
        ("crds:", kept(crd.clone())),
        ("crds: true", kept(crd.clone())),
        ("crds: false", Value::Null),
        ("crds: {enabled: true, annotations: null}", kept(crd.clone())),
        ("crds: {keep: false}", crd.clone()),
    ] {
        folder.write("own/values.yaml", values);
        assert_eq!(rendered(&folder, "own"), expected, "{values}");
        offline(&folder, "lint --strict own").ok();
    }
}

#[test]
fn a_crd_that_is_in_a_charts_crds_folder_too_stops_the_install() {
    let (folder, crd) = (Folder::new(), plain("twice.example.com"));
    own_chart(&folder, "twice", "");
    package(&folder, &crd, "--out-dir twice --into-chart").ok();
    folder.write("twice/crds/widgets.yaml", to_yaml(&crd));
    package(&folder, &crd, "--out-dir twice --into-chart").exits(1).says("crd-twice-in-chart");
    online(&folder, "install twice ./twice").fails_with("cannot be imported into the current release");
}

#[test]
fn helm_installs_what_is_kept_in_a_charts_crds_folder() {
    let (folder, crd) = (Folder::new(), plain("folder.example.com"));
    own_chart(&folder, "own", "");
    folder.write("own/crds/widget.yaml", to_yaml(&widget_crd("folder.example.com", json!({}))));
    package(&folder, &crd, "--out-dir own --into-chart").ok();
    online(&folder, "install in-folder ./own").ok();
    let stored = Cluster::shared().get(&format!("{CRDS}/widgets.folder.example.com")).ok();
    assert_eq!(stored["spec"]["versions"], crd["spec"]["versions"]);
}

#[test]
fn adopting_a_changed_crd_takes_ownership_and_forces_conflicts() {
    let (cluster, folder, group) = (Cluster::shared(), Folder::new(), "adopted.example.com");
    cluster.kubectl(&["apply", "-f", "-"]).stdin(plain(group).to_string()).run().ok();
    let newer = widget_crd(group, json!({"a": {"type": "string"}, "b": {"type": "string"}}));
    package(&folder, &newer, "--out-dir chart").ok();

    online(&folder, "upgrade --install adopted ./chart").fails_with("invalid ownership metadata");
    online(&folder, "upgrade --install adopted ./chart --take-ownership").fails_with("conflict");
    online(&folder, "upgrade --install adopted ./chart --take-ownership --force-conflicts").ok();
    let path = format!("{CRDS}/widgets.{group}");
    assert_eq!(cluster.get(&path).ok()["spec"]["versions"], newer["spec"]["versions"]);

    // From then on it is the release's own.
    package(&folder, &plain(group), "--out-dir chart").ok();
    online(&folder, "upgrade adopted ./chart --set crds.keep=false").ok();
    online(&folder, "uninstall adopted --wait").ok();
    assert_eq!(cluster.get(&path).status, 404);
}
