//! One published schema stops a client from handling unrelated objects, and `lint` finds it in `/openapi/v2`.

use crdgen_engine::finding::Profile;
use crdgen_tests::{AggregatedApi, CRDS, Cluster, Run, crdgen};
use serde_json::{Value, json};

use super::cases::{CASES, Trial, read};

/// Publishes `object`, a CRD or an API's document, as `group` for as long as `during` runs.
fn publishing(cluster: &Cluster, group: &str, object: &Value, during: impl FnOnce()) {
    let Some(group) = object["spec"]["group"].as_str() else {
        let _api = AggregatedApi::serve(cluster, group, &object["definitions"]);
        return during();
    };
    cluster.install(object);
    cluster.wait_for_openapi(group, true);
    during();
    cluster.send("DELETE", &format!("{CRDS}/{}", object["metadata"]["name"].as_str().unwrap()), &json!({})).ok();
    cluster.wait_for_openapi(group, false);
}

fn lint_openapi(cluster: &Cluster) -> Run {
    crdgen!("lint", "-", "--format=json").stdin(cluster.openapi()).run()
}

#[test]
fn one_bad_schema_breaks_the_cluster_and_the_repaired_ones_do_not() {
    let cluster = Cluster::start();
    assert_eq!(lint_openapi(&cluster).ok().rules(), [""; 0], "a stock server's document is clean");

    let mut definitions = json!({});
    let mut crds = Vec::new();
    for case in CASES {
        let Trial::Bystander(client) = case.trial else { continue };
        publishing(&cluster, &format!("{}.example.com", case.rule), &read(&case.bad()), || {
            let run = if client == Profile::Terraform { cluster.plan_bystander() } else { cluster.apply_bystander() };
            run.fails_with(case.error);
            let findings = lint_openapi(&cluster).exits(1).findings();
            let finding = findings.iter().find(|finding| finding["rule"] == case.rule).expect(case.rule);
            assert!(finding["message"].as_str().unwrap().starts_with("the definition `com.example."), "{finding}");
        });
        match read(&case.repaired()) {
            crd if crd["spec"].is_object() => crds.push(crd),
            document => definitions[case.rule] = document["definitions"]["com.example.v1.Probe"].clone(),
        }
    }

    crds.iter().for_each(|crd| drop(cluster.install(crd)));
    let _api = AggregatedApi::serve(&cluster, "repaired.example.com", &definitions);
    crds.iter().for_each(|crd| cluster.wait_for_openapi(crd["spec"]["group"].as_str().unwrap(), true));
    cluster.plan_bystander().ok();
    cluster.apply_bystander().ok();
    assert_eq!(lint_openapi(&cluster).ok().rules(), [""; 0]);
}
