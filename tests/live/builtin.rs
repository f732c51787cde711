//! Kubernetes types merge in a custom resource as they do in a built-in object.

use crdgen_core::SafeCrd;
use crdgen_tests::{Cluster, repository};
use k8s_openapi::api::{apps, certificates, core, flowcontrol, resource};
use k8s_openapi::apimachinery::pkg::apis::meta;
use k8s_openapi::kube_aggregator::pkg::apis::apiregistration;
use kube::CustomResourceExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// The table comes from definitions without defaults, and the script supplies those of keys.
#[test]
fn the_marker_table_has_the_servers_keys_and_their_defaults() {
    let table = std::fs::read_to_string(repository().join("crdgen-core/src/schema/builtin/markers.tsv")).unwrap();
    let schemas = Cluster::shared().get("/openapi/v3/api/v1").ok()["components"]["schemas"].take();
    let mut lists = 0;
    for (id, schema) in schemas.as_object().unwrap() {
        for (name, field) in schema["properties"].as_object().into_iter().flatten() {
            let Some(keys) = field["x-kubernetes-list-map-keys"].as_array() else { continue };
            let reference = field["items"]["allOf"][0]["$ref"].as_str().unwrap();
            let item = &schemas[reference.rsplit('/').next().unwrap()];
            let spell = |key: &Value| {
                let is_required = item["required"].as_array().is_some_and(|required| required.contains(key));
                let key = key.as_str().unwrap();
                let default = item["properties"][key]["default"].as_str().filter(|_| !is_required);
                default.map_or(key.to_owned(), |default| format!("{key}={default}"))
            };
            let row = format!("{id}\t{name}\tlist-map {}", keys.iter().map(spell).collect::<Vec<_>>().join(" "));
            assert!(table.lines().any(|line| line == row), "{row}");
            lists += 1;
        }
    }
    assert!(lists > 20, "only {lists} keyed lists");
}

#[derive(SafeCrd, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(group = "builtin.example.com", version = "v1", kind = "Workload", namespaced, status = "WorkloadStatus")]
struct WorkloadSpec {
    template: core::v1::PodTemplateSpec,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
struct WorkloadStatus {
    conditions: Vec<meta::v1::Condition>,
}

/// Applies each of `bodies` to the object `merged`, as a manager of its own, and returns the object.
fn apply_each(path: &str, (api_version, kind): (&str, &str), bodies: [Value; 2]) -> Value {
    let [_, last] = [0, 1].map(|manager| {
        let mut body = bodies[manager].clone();
        (body["apiVersion"], body["kind"]) = (api_version.into(), kind.into());
        body["metadata"]["name"] = "merged".into();
        let path = format!("{path}?fieldManager=manager{manager}");
        Cluster::shared().request("PATCH", &path, "application/apply-patch+yaml", body.to_string()).ok()
    });
    last
}

#[test]
fn two_managers_merge_as_on_built_in_objects() {
    let cluster = Cluster::shared();
    let custom = format!("{}/merged", cluster.install(&json!(Workload::crd())));
    let workload = ("builtin.example.com/v1", "Workload");

    // The managers share the container `app`, and their ports differ only in protocol, which one leaves to its default.
    let templates = [("a", json!({"containerPort": 53})), ("b", json!({"containerPort": 53, "protocol": "UDP"}))].map(
        |(own, port)| {
            let claims = json!({"claims": [{"name": own}]});
            let app =
                json!({"name": "app", "image": "i", "env": [{"name": own}], "ports": [port], "resources": claims});
            json!({"spec": {
                "containers": [app, {"name": own, "image": "i"}],
                "resourceClaims": [{"name": own, "resourceClaimName": own}],
            }})
        },
    );
    let built_in = templates.clone().map(|template| json!({"template": template}));
    let built_in = apply_each("/api/v1/namespaces/default/podtemplates/merged", ("v1", "PodTemplate"), built_in);
    let ours = apply_each(&custom, workload, templates.map(|template| json!({"spec": {"template": template}})));
    let [built_in, ours] = [&built_in["template"], &ours["spec"]["template"]].map(|template| {
        let containers = template["spec"]["containers"].as_array().unwrap();
        let names: Vec<&Value> = containers.iter().map(|container| &container["name"]).collect();
        json!([names, containers[0]["env"], containers[0]["ports"], containers[0]["resources"]["claims"]])
    });
    assert_eq!(ours, built_in);
    assert_eq!([0, 1, 2, 3].map(|list| ours[list].as_array().unwrap().len()), [3, 2, 2, 2]);

    let statuses = ["Ready", "Synced"].map(|kind| {
        let time = "2024-01-02T03:04:05Z";
        let condition =
            json!({"type": kind, "status": "True", "reason": "R", "message": "m", "lastTransitionTime": time});
        json!({"status": {"conditions": [condition]}})
    });
    let budgets = "/apis/policy/v1/namespaces/default/poddisruptionbudgets";
    cluster.send("POST", budgets, &json!({"metadata": {"name": "merged"}})).ok();
    let budget = ("policy/v1", "PodDisruptionBudget");
    let built_in = apply_each(&format!("{budgets}/merged/status"), budget, statuses.clone());
    let ours = apply_each(&format!("{custom}/status"), workload, statuses);
    assert_eq!(ours["status"]["conditions"], built_in["status"]["conditions"]);
    assert_eq!(ours["status"]["conditions"].as_array().unwrap().len(), 2);
}

#[test]
fn markers_that_a_crd_may_not_have_are_left_out() {
    #[derive(SafeCrd, Clone, Debug, Serialize, Deserialize, JsonSchema)]
    #[kube(group = "builtin.example.com", version = "v1", kind = "Awkward")]
    struct AwkwardSpec {
        account: core::v1::ServiceAccount,
        volume: core::v1::PersistentVolumeSpec,
        service: core::v1::ServiceSpec,
        flow: flowcontrol::v1::FlowSchemaStatus,
        priority: flowcontrol::v1::PriorityLevelConfigurationStatus,
        claim: resource::v1::ResourceClaimStatus,
        request: certificates::v1::CertificateSigningRequest,
        api: apiregistration::v1::APIServiceSpec,
        deployment: apps::v1::DeploymentStatus,
        outcome: meta::v1::Status,
    }
    let reply = Cluster::shared().dry_run(&json!(Awkward::crd()));
    assert!(reply.is_success() && reply.warnings.is_empty(), "{} {:?}", reply.message(), reply.warnings);
}
