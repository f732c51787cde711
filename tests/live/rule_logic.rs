//! The examples that `lint` gives for rules that cannot work, tried on the real server.

#[path = "../cli/rule_logic/cases.rs"]
mod cases;

use cases::{cases, findings};
use crdgen_engine::finding::Finding;
use crdgen_tests::{CRDS, Cluster, Reply};
use serde_json::Value;

/// Writes the states of one resource in turn, and gives the answer to the last. All before it must be stored.
fn play(cluster: &Cluster, crd: &Value, name: &str, states: &[&Value]) -> Reply {
    let collection = cluster.served(crd);
    let has_status = crd["spec"]["versions"][0]["subresources"]["status"].is_object();
    let mut last: Option<Reply> = None;
    for state in states {
        let send = |method: &str, path: String, stored: Option<Value>| {
            let mut state = Value::clone(state);
            state["metadata"]["name"] = name.into();
            state["metadata"]["resourceVersion"] = stored.unwrap_or_default()["metadata"]["resourceVersion"].clone();
            cluster.send(method, &format!("{path}?fieldValidation=Strict"), &state)
        };
        let mut reply = match last {
            None => send("POST", collection.clone(), None),
            Some(before) => send("PUT", format!("{collection}/{name}"), Some(before.ok())),
        };
        if has_status && reply.is_success() {
            reply = send("PUT", format!("{collection}/{name}/status"), Some(reply.body));
        }
        last = Some(reply);
    }
    last.unwrap()
}

/// Whether the server does with the example what the finding says.
fn is_confirmed(cluster: &Cluster, crd: &Value, finding: &Finding) -> bool {
    let example = finding.example.as_ref().unwrap();
    let states: Vec<&Value> = example.earlier.iter().chain([&example.resource]).collect();
    let reply = play(cluster, crd, "a", &states);
    let causes = reply.body["details"]["causes"].as_array().cloned().unwrap_or_default();
    let all_say =
        |text: &str| !causes.is_empty() && causes.iter().all(|it| it["message"].as_str().unwrap().contains(text));
    match finding.rule.name {
        "unguarded-field" => {
            let words = finding.message.split('"').nth(1).unwrap();
            all_say("no such key") && reply.message().contains(words)
        }
        "always-true-has" => all_say("failed rule"),
        "bypassable-immutability" => {
            let directly = play(cluster, crd, "b", &[states[0], states[2]]);
            reply.is_success() && directly.message().contains("failed rule")
        }
        "vacuous-pattern" => reply.is_success(),
        "unmatchable-pattern" => all_say("should match"),
        other => panic!("{other} is not about logic: {}", finding.message),
    }
}

#[test]
fn the_server_confirms_each_example() {
    let cluster = Cluster::shared();
    let mut shown = Vec::new();
    for (case, crd) in cases() {
        let found = findings(&crd).into_iter().find(|finding| finding.example.is_some());
        let query = if found.is_some() { "" } else { "?dryRun=All" };
        cluster.send("POST", &format!("{CRDS}{query}"), &crd).ok();
        shown.extend(found.map(|finding| (case, crd, finding)));
    }
    assert!(shown.len() > 50, "only {} examples", shown.len());
    let wrong = shown.iter().filter(|(_, crd, finding)| !is_confirmed(cluster, crd, finding));
    let wrong: Vec<String> = wrong.map(|(case, _, finding)| format!("{case}\n  {:?}", finding.example)).collect();
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
