//! The labels of `fixtures/upgrades/fields.yaml`, which `diff` is held to offline, checked on the real server.

use crdgen_tests::{Cluster, field_changes, widget_crd};
use serde_json::{Value, json};

#[test]
fn witnesses_break_and_nothing_breaks_a_compatible_change() {
    let (cluster, cases) = (Cluster::shared(), field_changes());
    let witnesses: Vec<&Value> = cases.iter().filter_map(|case| case.get("witness")).collect();
    let mut wrong = Vec::new();
    // Each change has a field of its own, inside an object that keeps its default from reaching the other requests.
    let [old, new] = ["old", "new"].map(|side| {
        let holder = |case: &Value| json!({"type": "object", "properties": {"value": case[side]}});
        let fields = cases.iter().enumerate().map(|(index, case)| (format!("f{index}"), holder(case))).collect();
        let group = format!("{side}.upgrades.example.com");
        (cluster.install(&widget_crd(&group, fields)), format!("{group}/v1"))
    });
    let stored = |(path, api_version): &(String, String), validation: &str, spec: &Value| {
        let manifest = json!({"apiVersion": api_version, "kind": "Widget", "metadata": {"name": "a"}, "spec": spec});
        let reply = cluster.send("POST", &format!("{path}?dryRun=All&fieldValidation={validation}"), &manifest);
        reply.is_success().then(|| reply.body["spec"].clone())
    };

    for (index, case) in cases.iter().enumerate() {
        let breaks = |holder: Value| {
            let spec = json!({format!("f{index}"): holder});
            stored(&old, "Strict", &spec).is_some_and(|before| stored(&new, "Ignore", &spec) != Some(before))
        };
        match case.get("witness") {
            Some(witness) if !breaks(json!({"value": witness})) => wrong.push(format!("not broken: {case}")),
            Some(_) => {}
            None => {
                let holders = witnesses.iter().map(|value| json!({"value": value})).chain([json!({})]);
                wrong.extend(
                    holders.filter(|holder| breaks(holder.clone())).map(|holder| format!("{holder} breaks {case}")),
                );
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}
