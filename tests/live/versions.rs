//! What the server does to versions that have no conversion webhook.

use crdgen_engine::document::Source;
use crdgen_tests::Cluster;
use serde_json::json;

#[test]
fn versions_without_a_webhook_prune_each_other() {
    let cluster = Cluster::shared();
    let crd = &Source::read(include_bytes!("../fixtures/rules/lossy-versions.yaml")).unwrap().documents[0].value;
    let v2 = cluster.install(crd);
    let v1 = v2.replace("/v2/", "/v1/");
    let widget = |version: &str, name: &str, spec| json!({"apiVersion": format!("lossy.example.com/{version}"), "kind": "Widget", "metadata": {"name": name}, "spec": spec});

    cluster.send("POST", &v2, &widget("v2", "new", json!({"size": 1, "added": "x"}))).ok();
    assert_eq!(cluster.get(&format!("{v2}/new")).ok()["spec"], json!({"size": 1}));

    cluster.send("POST", &v1, &widget("v1", "old", json!({"size": 1, "removed": "x"}))).ok();
    cluster.send("PUT", &format!("{v2}/old"), &cluster.get(&format!("{v2}/old")).ok()).ok();
    assert_eq!(cluster.get(&format!("{v1}/old")).ok()["spec"], json!({"size": 1}));
}
