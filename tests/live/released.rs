//! Objects that were stored under the CRDs of the last release stay whole, and can be edited, under today's.

#[path = "../fixtures/released/fleet.rs"]
mod fleet;

use crdgen_tests::{CRDS, Cluster, Reply, repository, wait_until};
use kube::CustomResourceExt;
use serde_json::{Value, json};

use self::fleet::Fleet;

fn apply(cluster: &Cluster, path: &str, object: &Value) -> Reply {
    let path = format!("{path}?fieldManager=user&force=true&fieldValidation=Strict");
    cluster.request("PATCH", &path, "application/apply-patch+yaml", object.to_string())
}

fn patch(cluster: &Cluster, path: &str, change: Value) -> Reply {
    cluster.request("PATCH", path, "application/merge-patch+json", change.to_string())
}

/// Waits until the server has taken up the new schema, which refuses this change to a bare fraction.
fn wait_for_new_schema(cluster: &Cluster, path: &str, change: Value) {
    wait_until("the new schema", || patch(cluster, &format!("{path}?dryRun=All"), change.clone()).status == 422);
}

#[test]
fn each_respelled_shape_survives() {
    let cluster = Cluster::shared();
    let released = serde_json::from_str(include_str!("../fixtures/released/fleets.released.example.com.json")).unwrap();
    let path = format!("{}/stored", cluster.install(&released));
    let resources = json!({"limits": {"cpu": 0.5, "memory": "1Gi"}});
    let mut object = json!({
        "apiVersion": "released.example.com/v1",
        "kind": "Fleet",
        "metadata": {"name": "stored"},
        "spec": {
            "note": "first",
            "count": 3,
            "size": 1.5,
            "pools": {"a": {"zone": "z", "resources": resources, "env": [{"name": "A"}]}, "b": {}},
            "stages": [[{"name": "a", "with": {"deep": {"list": [1, "a"]}}}, {"name": "b"}], []],
            "plugin": {"name": "p", "limit": {"burst": 1}},
            "weights": [["a", 0.25]],
            "retention": {"Days": 7},
            "disk": {"class": "ssd"},
        },
    });
    apply(cluster, &path, &object).ok();
    let time = "2024-02-29T12:00:00Z";
    let ready = json!({"type": "Ready", "status": "True", "reason": "R", "message": "", "lastTransitionTime": time});
    let status_path = format!("{path}/status");
    patch(cluster, &status_path, json!({"status": {"used": 0.5, "history": [ready]}})).ok();
    let mut before = cluster.get(&path).ok();
    before["spec"]["mode"] = Value::Null;
    let before: Fleet = serde_json::from_value(cluster.send("PUT", &path, &before).ok()).unwrap();

    let crd_path = format!("{CRDS}/{}", Fleet::crd_name());
    let mut crd = cluster.get(&crd_path).ok();
    crd["spec"] = json!(Fleet::crd().spec);
    cluster.send("PUT", &crd_path, &crd).ok();
    wait_for_new_schema(cluster, &path, json!({"spec": {"size": 2.5}}));

    let stored = cluster.get(&path).ok();
    assert_eq!(stored["spec"], object["spec"]);
    let after: Fleet = serde_json::from_value(stored).unwrap();
    assert_eq!((&after.spec, &after.status), (&before.spec, &before.status));

    // A person's edits leave the fractions as they are, and the operator's own write quotes them.
    patch(cluster, &path, json!({"spec": {"note": "patched", "pools": {"a": {"zone": "y"}}}})).ok();
    object["spec"]["note"] = "applied".into();
    object["spec"]["pools"]["a"]["resources"]["limits"]["memory"] = "2Gi".into();
    assert_eq!(apply(cluster, &path, &object).ok()["spec"], object["spec"]);
    let edited = patch(cluster, &status_path, json!({"status": {"history": [ready, ready]}})).ok();
    let edited: Fleet = serde_json::from_value(edited).unwrap();
    let rewritten: Fleet = serde_json::from_value(cluster.send("PUT", &path, &json!(edited)).ok()).unwrap();
    assert_eq!(rewritten.spec, edited.spec);
}

#[test]
fn the_example_database_survives() {
    let cluster = Cluster::start();
    let install = |file: &str| cluster.kubectl(&["apply", "-f"]).arg(repository().join(file)).run().ok();
    install("tests/fixtures/released/databases.example.com.yaml");
    let path = "/apis/example.com/v1/namespaces/default/databases/orders";
    let mut object = json!({
        "apiVersion": "example.com/v1",
        "kind": "Database",
        "metadata": {"name": "orders"},
        "spec": {"engine": "Postgres", "replicas": 1, "storage": {"size": "20Gi"}, "resources": {"limits": {"cpu": 0.5}}},
    });
    wait_until("the CRD to be served", || apply(&cluster, path, &object).is_success());

    install("examples/database-operator/crds/databases.example.com.yaml");
    wait_for_new_schema(&cluster, path, json!({"spec": {"storage": {"size": 2.5}}}));
    assert_eq!(cluster.get(path).ok()["spec"], object["spec"]);
    object["spec"]["storage"]["size"] = "30Gi".into();
    assert_eq!(apply(&cluster, path, &object).ok()["spec"], object["spec"]);
}
