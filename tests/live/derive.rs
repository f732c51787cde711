//! What `crd()` returns installs, with each option that changes the root or the envelope, and at any size.

use std::collections::BTreeMap;

use crdgen_core::SafeCrd;
use crdgen_tests::{Cluster, Folder, Terraform};
use k8s_openapi::api::core::v1::PodTemplateSpec;
use kube::CustomResourceExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type")]
enum Target {
    Disk { path: String },
    Bucket { url: String },
}

#[derive(SafeCrd, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(group = "derive.example.com", version = "v1", kind = "Flat", no_spec, status = "Target")]
struct FlatSpec {
    #[serde(flatten)]
    target: Target,
    #[serde(flatten)]
    rest: BTreeMap<String, Value>,
}

#[derive(SafeCrd, Clone, Debug, Serialize, Deserialize)]
#[kube(group = "derive.example.com", version = "v1", kind = "Open", schema = "disabled")]
#[kube(validation = "self.metadata.name != 'closed'")]
struct OpenSpec(Value);

#[derive(SafeCrd, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(group = "derive.example.com", version = "v1", kind = "Herd")]
#[kube(scale(spec_replicas_path = ".spec.size", status_replicas_path = ".status.size"))]
#[crd(conversion_webhook(service = "herder", namespace = "default"), label("tier", "data"))]
struct HerdSpec {
    size: i32,
    member: Flat,
}

#[test]
fn unusual_roots_install_and_keep_their_objects() {
    let cluster = Cluster::shared();
    let rest = BTreeMap::from([("more".to_owned(), json!({"a": [1]}))]);
    let mut flat = Flat::new("one", FlatSpec { target: Target::Disk { path: "/".into() }, rest });
    flat.metadata.labels = Some(BTreeMap::from([("kept".to_owned(), "yes".to_owned())]));
    let cases = [
        (json!(Flat::crd()), json!(flat)),
        (json!(Open::crd()), json!(Open::new("one", OpenSpec(json!({"any": ["thing"]}))))),
        (json!(Herd::crd()), json!(Herd::new("one", HerdSpec { size: 2, member: flat }))),
    ];
    let terraform = Terraform::new(cluster);
    for (index, (crd, _)) in cases.iter().enumerate() {
        terraform.manifest(&format!("crd{index}"), crd.to_string());
    }
    terraform.converges();
    for (crd, object) in cases {
        let mut stored =
            cluster.send("POST", &format!("{}?fieldValidation=Strict", cluster.served(&crd)), &object).ok();
        stored["metadata"] = object["metadata"].clone();
        assert_eq!(stored, object);
    }
    assert_eq!(cluster.get("/apis/derive.example.com/v1/herds/one/scale").ok()["spec"]["replicas"], 2);
}

#[test]
fn three_pod_templates_install_with_client_side_apply() {
    #[derive(SafeCrd, Clone, Debug, Serialize, Deserialize, JsonSchema)]
    #[kube(group = "derive.example.com", version = "v1", kind = "Tiered")]
    struct TieredSpec {
        leader: PodTemplateSpec,
        follower: Option<PodTemplateSpec>,
        workers: Vec<PodTemplateSpec>,
    }
    let folder = Folder::new();
    let file = folder.write("crd.json", json!(Tiered::crd()).to_string());
    for outcome in ["created", "unchanged"] {
        let said = Cluster::shared().kubectl(&["apply", "-f"]).arg(&file).run().ok().stdout;
        assert!(said.trim_end().ends_with(outcome), "{said}");
    }
}
