//! CRDs that the server stores and that then do not work: each rule's fixture fails as its explanation says.

use crdgen_engine::document::Source;
use crdgen_tests::{CRDS, Cluster, repository, wait_until};
use serde_json::{Value, json};

/// The CRDs in the fixture of `rule`, in a group of that name.
fn fixture(rule: &str) -> Vec<Value> {
    let text = std::fs::read_to_string(repository().join(format!("tests/fixtures/rules/{rule}.yaml"))).unwrap();
    let source = Source::read(text.replace("example.com", &format!("{rule}.example.com")).as_bytes()).unwrap();
    source.documents.into_iter().map(|document| document.value).collect()
}

/// Creates `crd`, and waits for a condition with that reason.
fn ends_with_condition(crd: &Value, reason: &str) {
    let cluster = Cluster::shared();
    cluster.send("POST", CRDS, crd).ok();
    let url = format!("{CRDS}/{}", crd["metadata"]["name"].as_str().unwrap());
    wait_until(reason, || cluster.get(&url).body["status"]["conditions"].to_string().contains(reason));
}

/// Installs `crd`, and creates an empty resource as `v1`. Gives its URL.
fn create_one(crd: &Value) -> String {
    let url = Cluster::shared().install(crd);
    let api_version = format!("{}/v1", crd["spec"]["group"].as_str().unwrap());
    let kite = json!({"apiVersion": api_version, "kind": "Kite", "metadata": {"name": "a"}, "spec": {}});
    Cluster::shared().send("POST", &url, &kite).ok();
    format!("{url}/a")
}

#[test]
fn the_second_crd_to_ask_for_a_name_is_never_served() {
    let crds = fixture("name-clash");
    Cluster::shared().install(&crds[0]);
    ends_with_condition(&crds[1], "ShortNamesConflict");
}

#[test]
fn a_crd_with_no_certificate_in_its_bundle_is_never_served() {
    ends_with_condition(&fixture("invalid-ca-bundle")[0], "InvalidCABundle");
}

#[test]
fn an_undeclared_status_is_accepted_and_lost() {
    let url = format!("{}/status", create_one(&fixture("pruned-status")[0]));
    let reply =
        Cluster::shared().request("PATCH", &url, "application/merge-patch+json", r#"{"status": {"ready": true}}"#);
    assert_eq!(reply.ok().get("status"), None);
}

#[test]
fn an_object_cannot_be_edited_through_a_stricter_version() {
    let url = create_one(&fixture("stricter-version")[0]).replace("/v1/", "/v2/");
    let reply =
        Cluster::shared().request("PATCH", &url, "application/merge-patch+json", r#"{"spec": {"colour": "red"}}"#);
    assert!(reply.message().contains("spec.size: Required value"), "{}", reply.message());
}
