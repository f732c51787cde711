//! The schemas that Rust types get, on the real server and through real Terraform.

// The types are there to be read and described, not used.
#![allow(dead_code)]

#[path = "../schema/cases/mod.rs"]
mod cases;
#[path = "../schema/random/mod.rs"]
mod random;
#[path = "../schema/subject.rs"]
mod subject;

use std::collections::BTreeMap;

use crdgen_core::field;
use crdgen_tests::{CRDS, Cluster, Reply, Terraform, wait_until};
use fastrand::Rng;
use k8s_openapi::api::core::v1::{PodTemplateSpec, Volume};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use serde_json::{Value, json};

use self::random::{Type, spoiled};
use self::subject::{Subject, resource, survives};

/// The resources of one CRD.
struct Served<'a> {
    cluster: &'a Cluster,
    name: String,
    path: String,
}

/// Creates the CRDs, which must draw no warning, and then waits for them all.
fn install<'a>(cluster: &'a Cluster, subjects: impl IntoIterator<Item = (String, &'a Subject)>) -> Vec<Served<'a>> {
    let crds: Vec<(String, Value)> =
        subjects.into_iter().map(|(name, subject)| (name.clone(), subject.crd(&name))).collect();
    for (_, crd) in &crds {
        let reply = cluster.send("POST", &format!("{CRDS}?fieldValidation=Strict"), crd);
        assert!(reply.is_success() && reply.warnings.is_empty(), "{} {:?}\n{crd}", reply.message(), reply.warnings);
    }
    crds.into_iter().map(|(name, crd)| Served { cluster, name, path: cluster.served(&crd) }).collect()
}

impl Served<'_> {
    fn object(&self, name: &str, resource: &Value) -> Value {
        let kind = format!("K{}", self.name);
        json!({"apiVersion": "shapes.example.com/v1", "kind": kind, "metadata": {"name": name}, "spec": resource["spec"]})
    }

    /// Creates a resource without storing it.
    fn try_create(&self, resource: &Value) -> Reply {
        self.cluster.send("POST", &format!("{}?dryRun=All", self.path), &self.object("tried", resource))
    }

    /// Stores `old`, and replaces it with `new`.
    fn try_update(&self, old: &Value, new: &Value) -> Reply {
        let mut stored = self.cluster.send("POST", &self.path, &self.object("updated", old)).ok();
        stored["spec"] = new["spec"].clone();
        let path = format!("{}/updated", self.path);
        let reply = self.cluster.send("PUT", &path, &stored);
        self.cluster.send("DELETE", &path, &json!({})).ok();
        reply
    }

    fn apply(&self, resource: &Value, query: &str) -> Reply {
        let path = format!("{}/applied?fieldManager=test&fieldValidation=Strict{query}", self.path);
        self.cluster.request(
            "PATCH",
            &path,
            "application/apply-patch+yaml",
            self.object("applied", resource).to_string(),
        )
    }

    #[track_caller]
    fn assert_stores(&self, good: &Value, context: &str) {
        for reply in [self.try_create(good), self.apply(good, "&dryRun=All")] {
            assert!(reply.is_success() && survives(good, &reply.body), "{context}: {good} gave {}", reply.body);
        }
    }
}

#[test]
fn each_case_takes_its_good_values_and_refuses_the_others() {
    let cases = cases::all();
    for cluster in [Cluster::shared(), &Cluster::start_version("1.29")] {
        for (case, kind) in
            cases.iter().zip(install(cluster, cases.iter().map(|case| (case.name.into(), &case.subject))))
        {
            case.good.iter().for_each(|good| kind.assert_stores(good, case.name));
            for bad in case.refused.iter().chain(&case.ruled_out) {
                assert_eq!(kind.try_create(bad).status, 422, "{}: {bad}", case.name);
                assert!(!kind.apply(bad, "&dryRun=All").is_success(), "{}: applied {bad}", case.name);
            }
            for (updates, status) in [(&case.updates, 200), (&case.refused_updates, 422)] {
                for (old, new) in updates {
                    let reply = kind.try_update(old, new);
                    assert_eq!(reply.status, status, "{}: {old} to {new} gave {}", case.name, reply.body);
                }
            }
        }
    }
}

#[test]
fn kubectl_explains_optional_enums_and_timestamps_as_strings() {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    enum Pull {
        Always,
        Never,
    }
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Explained {
        pull: Option<Pull>,
        at: Time,
        until: Option<Time>,
    }
    install(Cluster::shared(), [("explaineds".to_owned(), &Subject::of::<Explained>())]);
    let explain = || Cluster::shared().kubectl(&["explain", "explaineds.spec.value"]).run();
    wait_until("the schema to be published", || explain().succeeded());
    explain().says("pull <string>").says("at <string>").says("until <string>");
}

/// `SHAPES=1000` tries more.
#[test]
fn randomly_nested_types_lose_nothing_and_store_nothing_unreadable() {
    let mut random = Rng::with_seed(3);
    let count = std::env::var("SHAPES").map_or(40, |count| count.parse().expect("a number"));
    let types: Vec<_> = (0..count).map(|n| Type::random(&mut random, 1 + n % 3)).collect();
    let subjects: Vec<Subject> = types.iter().map(Type::subject).collect();
    let kinds =
        install(Cluster::shared(), subjects.iter().enumerate().map(|(n, subject)| (format!("random{n}s"), subject)));
    let mut refused = 0;
    for ((random_type, subject), kind) in types.iter().zip(&subjects).zip(kinds) {
        for good in random_type.good(subject, &mut random, 4) {
            kind.assert_stores(&good, &random_type.name);
            for _ in 0..if subject.notes.is_empty() { 4 } else { 0 } {
                let reply = kind.try_create(&spoiled(&good, &mut random));
                refused += usize::from(!reply.is_success());
                assert!(!reply.is_success() || random_type.reads(&reply.body), "{}: {}", random_type.name, reply.body);
            }
        }
    }
    assert!(refused > count, "only {refused} refusals");
}

/// Typed, the map would keep a removed field and the tree would crash the provider.
#[test]
fn terraform_manages_typeless_values_and_lists_of_pods() {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Route {
        receiver: Option<String>,
        routes: Option<Vec<Route>>,
    }
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Awkward {
        #[schemars(transform = field::typeless)]
        routes: BTreeMap<String, Route>,
        #[schemars(transform = field::typeless)]
        tree: Route,
        pools: Vec<PodTemplateSpec>,
        named: BTreeMap<String, Volume>,
        #[serde(default)]
        volumes: Vec<Volume>,
    }
    let (cluster, subject) = (Cluster::start(), Subject::of::<Awkward>());
    let kind = &install(&cluster, [("awkwards".to_owned(), &subject)])[0];
    let terraform = Terraform::new(&cluster);
    let volumes = json!([{"name": "a", "configMap": {"name": "a"}}, {"name": "b", "secret": {"secretName": "b"}}]);
    let container = json!({"name": "a", "ports": [{"containerPort": 80}], "resources": {"limits": {"cpu": "500m"}}});
    let pod = json!({"spec": {"containers": [container], "volumes": volumes}});
    for route in [json!({"receiver": "a", "routes": []}), json!({"routes": []})] {
        let wanted = resource(&json!({
            "routes": {"one": route},
            "tree": {"routes": [{"routes": [{"receiver": "a"}, {"receiver": "b"}]}]},
            "pools": [pod],
            "named": {"a": volumes[0], "b": volumes[1]},
        }));
        terraform.manifest("awkward", kind.object("awkward", &wanted).to_string()).converges();
        let stored = cluster.get(&format!("{}/awkward", kind.path)).ok();
        assert!(survives(&wanted, &stored), "{stored}");
        assert_eq!(stored["spec"]["value"]["routes"]["one"], route);
    }
}

/// Providers up to 2.32 destroy and recreate a resource when a value without a type changes.
#[test]
fn an_old_provider_edits_in_place() {
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Pool {
        replicas: u8,
    }
    #[derive(serde::Deserialize, schemars::JsonSchema)]
    struct Workload {
        size: Quantity,
        pools: BTreeMap<String, Pool>,
        template: PodTemplateSpec,
    }
    let (cluster, subject) = (Cluster::start(), Subject::of::<Workload>());
    let kind = &install(&cluster, [("workloads".to_owned(), &subject)])[0];
    let terraform = Terraform::with_old_provider(&cluster);
    let [created, edited] = [("1Gi", 1, "500m"), ("2Gi", 2, "750m")].map(|(size, replicas, cpu)| {
        let container = json!({"name": "a", "resources": {"limits": {"cpu": cpu}}});
        let template = json!({"spec": {"containers": [container]}});
        let wanted = resource(&json!({"size": size, "pools": {"a": {"replicas": replicas}}, "template": template}));
        terraform.manifest("workload", kind.object("workload", &wanted).to_string()).converges();
        let stored = cluster.get(&format!("{}/workload", kind.path)).ok();
        assert!(survives(&wanted, &stored), "{stored}");
        stored["metadata"].clone()
    });
    assert_eq!((&edited["uid"], &edited["generation"]), (&created["uid"], &json!(2)));
}
