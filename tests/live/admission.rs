//! The model of admission against real servers: the table of cases, and random changes to those cases.
//!
//! For a longer run, set `ADMISSION_MUTANTS` (for each CRD), `ADMISSION_SEED` and `ADMISSION_VERSIONS` (such as `1.34`).

use crdgen_core::crd::{Crd, KubeVersion, metadata};
use crdgen_core::server::{Admission, Verdict};
use crdgen_tests::admission_cases::{self, Case, Suite};
use crdgen_tests::{CRDS, Cluster, Reply, wait_until};
use serde_json::{Value, json};

const DRY_RUN: &str = "?dryRun=All&fieldValidation=Strict";

fn setting(name: &str, default: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| default.to_owned())
}

#[test]
fn writes_get_the_servers_verdicts_and_stored_objects() {
    let count = setting("ADMISSION_MUTANTS", "15").parse().unwrap();
    let mut random = fastrand::Rng::with_seed(setting("ADMISSION_SEED", "1").parse().unwrap());
    let mut misses = Vec::new();
    for minor in setting("ADMISSION_VERSIONS", "1.29,1.31,1.34").split(',') {
        let version: KubeVersion = minor.parse().unwrap();
        let own = (version != KubeVersion::default()).then(|| Cluster::start_version(minor));
        let cluster = own.as_ref().unwrap_or_else(|| Cluster::shared());

        let mut suites = admission_cases::all();
        // A rule that this version lacks is in a suite of its own.
        suites.retain(|suite| !suite.cases.iter().all(|case| case.verdict(version).starts_with("InvalidCrd")));
        for suite in &mut suites {
            suite.cases.extend(suite.mutants(count, &mut |below| random.usize(..below)));
            cluster.send("POST", CRDS, &unchecked(&suite.crd)).ok();
        }
        let paths: Vec<String> = suites.iter_mut().map(|suite| store_old_objects(cluster, suite)).collect();
        let (mut compared, mut stored) = (0, 0);
        for (suite, path) in suites.iter().zip(&paths) {
            wait_until_checked(cluster, suite, path);
            let admission = Admission::new(Crd::new(&suite.crd), version);
            for case in &suite.cases {
                let (ours, theirs) = (case.respond(&admission).verdict, write(cluster, path, case));
                (compared, stored) = (compared + 1, stored + usize::from(theirs.is_success()));
                if !agree(&ours, &theirs, case) {
                    let old = case.old.as_ref().unwrap_or(&Value::Null);
                    let sides = [
                        format!("old: {old}"),
                        format!("new: {}", case.new),
                        format!("{ours:?}"),
                        theirs.body.to_string(),
                    ];
                    misses.push(format!(
                        "{version} {:.200}{}",
                        case.line,
                        sides.map(|side| format!("\n  {side:.700}")).concat()
                    ));
                }
            }
        }
        println!("{version}: {compared} writes, {stored} stored, {} misses so far", misses.len());
        assert!(stored > compared / 5 && stored < compared * 4 / 5, "the verdicts are too alike to show much");
    }
    assert!(misses.is_empty(), "{} misses:\n{}", misses.len(), misses.join("\n"));
}

/// The same CRD, but it stores anything.
fn unchecked(crd: &Value) -> Value {
    let mut crd = crd.clone();
    for version in crd["spec"]["versions"].as_array_mut().unwrap() {
        version["schema"]["openAPIV3Schema"] = json!({"type": "object", "x-kubernetes-preserve-unknown-fields": true});
        version["subresources"] = json!({});
    }
    crd
}

/// Stores each old object under a name of its own, and then puts the real CRD in place. Returns the path of its resources.
fn store_old_objects(cluster: &Cluster, suite: &mut Suite) -> String {
    let path = cluster.served(&suite.crd);
    for (number, case) in suite.cases.iter_mut().enumerate() {
        if let Some(old) = &mut case.old {
            let name = json!(format!("kite-{number}"));
            (old["metadata"]["name"], case.new["metadata"]["name"]) = (name.clone(), name);
            old["metadata"]["uid"] = cluster.send("POST", &path, old).ok()["metadata"]["uid"].clone();
        }
    }
    let (definition, patch) = (Crd::new(&suite.crd).name(), json!({"spec": suite.crd["spec"]}));
    cluster.request("PATCH", &format!("{CRDS}/{definition}"), "application/merge-patch+json", patch.to_string()).ok();
    path
}

fn wait_until_checked(cluster: &Cluster, suite: &Suite, path: &str) {
    let probe =
        json!({"apiVersion": suite.cases[0].new["apiVersion"], "kind": "Kite", "metadata": {"name": "a"}, "probe": 1});
    wait_until("the real schema", || cluster.send("POST", &format!("{path}{DRY_RUN}"), &probe).status == 400);
}

fn write(cluster: &Cluster, path: &str, case: &Case) -> Reply {
    let Some(old) = &case.old else { return cluster.send("POST", &format!("{path}{DRY_RUN}"), &case.new) };
    let (path, mut new) = (format!("{path}/{}", old["metadata"]["name"].as_str().unwrap()), case.new.clone());
    new["metadata"]["resourceVersion"] = cluster.get(&path).ok()["metadata"]["resourceVersion"].clone();
    cluster.send("PUT", &format!("{path}{}{DRY_RUN}", if case.is_status { "/status" } else { "" }), &new)
}

fn agree(ours: &Verdict, theirs: &Reply, case: &Case) -> bool {
    let Verdict::Stored(stored) = ours else {
        return ours.is_refused() && matches!(theirs.status, 400 | 409 | 413 | 422);
    };
    let mut body = theirs.body.clone();
    let Some(fields) = body["metadata"].as_object_mut().filter(|_| theirs.is_success()) else { return false };
    let is_generated = |field: &str| field == "name" && case.new["metadata"]["name"].is_null();
    fields.retain(|field, _| !metadata::SET_BY_SERVER.contains(&field.as_str()) && !is_generated(field));
    *stored == body
}
