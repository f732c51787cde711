//! An aggregated API that publishes crdgen's schemas harms no client, and both can use its objects.

use std::collections::BTreeMap;

use crdgen_core::{SafeCrd, aggregated};
use crdgen_tests::{AggregatedApi, Cluster, Terraform, crdgen};
use k8s_openapi::api::core::v1::{ResourceRequirements, ServicePort};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

/// Has a control character in its text, and each shape that schemars spells in a way that v2 lacks.
#[derive(SafeCrd, Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[kube(group = "aggregated.example.com", version = "v1", kind = "Probe")]
#[doc = "It\u{92}s pasted text."]
struct ProbeSpec {
    pair: (String, u16),
    pairs: Vec<(String, bool)>,
    mode: Option<Mode>,
    target: Target,
    either: Either,
    #[schemars(extend("exclusiveMinimum" = 0))]
    ratio: f64,
    anything: Value,
    by_name: BTreeMap<String, Value>,
    port: ServicePort,
    resources: ResourceRequirements,
    next: Option<Box<Link>>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
enum Mode {
    Fast,
    Slow,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type")]
enum Target {
    Host { name: String },
    Address { octets: [u8; 4] },
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(untagged)]
enum Either {
    Name(String),
    Reference { name: String },
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
struct Link {
    next: Option<Box<Self>>,
}

#[test]
fn both_clients_read_the_published_schema() {
    let group = "aggregated.example.com";
    let definitions = json!({
        "com.example.aggregated.v1.Probe": aggregated::resource::<Probe>(group, "v1", "Probe"),
        "com.example.aggregated.v1.Target": aggregated::schema::<Target>(),
    });
    let cluster = Cluster::start();
    let _api = AggregatedApi::serve(&cluster, group, &definitions);
    assert_eq!(crdgen!("lint", "--format", "json", "-").stdin(cluster.openapi()).run().ok().rules(), [""; 0]);

    let spec = json!({
        "pair": ["a", 1], "pairs": [["a", true], ["b", false]], "mode": "Fast", "either": "name", "ratio": 0.5,
        "target": {"type": "Address", "octets": [127, 0, 0, 1]}, "anything": [{}], "by_name": {"a": 1, "b": [true]},
        "port": {"port": 53, "targetPort": 53}, "resources": {"limits": {"cpu": "1"}}, "next": {"next": {}},
    });
    serde_json::from_value::<ProbeSpec>(spec.clone()).unwrap();
    let mut probe =
        json!({"apiVersion": format!("{group}/v1"), "kind": "Probe", "metadata": {"name": "a"}, "spec": spec});

    // kubectl checks the items of a `List` against `/openapi/v2` itself.
    let validate = |probe: &Value| {
        let list = json!({"apiVersion": "v1", "kind": "List", "items": [probe]});
        cluster.kubectl(&["create", "--dry-run=client", "-f", "-"]).stdin(list.to_string()).run()
    };
    validate(&probe).ok();
    cluster.kubectl(&["explain", "probes.spec.target", "--output=plaintext-openapiv2"]).run().ok().says("octets");
    Terraform::new(&cluster).manifest("probe", probe.to_string()).plan().exits(2).says("1 to add");

    probe["spec"]["target"]["octest"] = json!([]);
    validate(&probe).fails_with("unknown field \"octest\"");
}
