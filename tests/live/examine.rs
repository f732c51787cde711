//! The examples of the search, on a real server.

#[allow(dead_code)]
#[path = "../cli/examine/cases.rs"]
mod cases;

use crdgen_engine::examine::{LOST_VALUE, REFUSED_VALUE, UNREADABLE_VALUE};
use crdgen_tests::Cluster;
use serde_json::{Value, json};

/// What the server keeps of `example`, by create or by server-side apply.
fn store(cluster: &Cluster, collection: &str, name: &str, example: &Value, applies: bool) -> Option<Value> {
    let mut body = example.clone();
    body["metadata"] = json!({"name": name});
    let path = format!("{collection}/{name}");
    let apply = |path: &str| {
        cluster.request("PATCH", &format!("{path}?fieldManager=test"), "application/apply-patch+yaml", body.to_string())
    };
    let mut reply = if applies { apply(&path) } else { cluster.send("POST", collection, &body) };
    if reply.is_success() && body.get("status").is_some() {
        let mut created = reply.ok();
        created["status"] = body["status"].clone();
        let status = format!("{path}/status");
        reply = if applies { apply(&status) } else { cluster.send("PUT", &status, &created) };
    }
    reply.is_success().then(|| cluster.get(&path).ok())
}

#[test]
fn each_example_shows_its_fault() {
    let cluster = Cluster::shared();
    let mut confirmed = 0;
    for (name, case, _) in cases::all() {
        let mut findings = case.findings();
        findings.retain(|finding| finding.example.is_some());
        if findings.is_empty() {
            continue;
        }
        let group = format!("{}.examine.example.com", name.to_lowercase());
        let regrouped = |value: &Value| -> Value {
            serde_json::from_str(&value.to_string().replace("examine.example.com", &group)).unwrap()
        };
        let collection = cluster.install(&regrouped(&case.export.crd));
        for (number, finding) in findings.iter().enumerate() {
            let example = finding.example.as_ref().unwrap();
            let (sent, field) = (regrouped(&example.resource), &example.field);
            let created = store(cluster, &collection, &format!("created-{number}"), &sent, false);
            let applied = store(cluster, &collection, &format!("applied-{number}"), &sent, true);
            let is_read = |resource: &Value| case.reading(resource).unreadable().is_none();
            let is_shown = match finding.rule {
                rule if *rule == UNREADABLE_VALUE => created.iter().chain(&applied).any(|stored| !is_read(stored)),
                rule if *rule == REFUSED_VALUE => is_read(&sent) && (created.is_none() || applied.is_none()),
                rule if *rule == LOST_VALUE => {
                    is_read(&sent) && created.as_ref().is_some_and(|stored| field.find(stored) != field.find(&sent))
                }
                _ => false,
            };
            assert!(is_shown, "{name}: {}\nsent {sent}\ncreated {created:?}\napplied {applied:?}", finding.message);
            confirmed += 1;
        }
    }
    assert!(confirmed >= 20, "only {confirmed} examples");
}
