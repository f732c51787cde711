//! Types with values that the server must take, and values that it must refuse. They are tried on the model of the
//! server, and by the live suite on the real one.

mod aliases;
mod declarations;
mod typeless;

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, SocketAddr};

use crdgen_core::field::{self, rule};
use k8s_openapi::ByteString;
use k8s_openapi::api::core::v1::{PersistentVolumeClaim, ResourceRequirements};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{ObjectMeta, Time};
use k8s_openapi::apimachinery::pkg::runtime::RawExtension;
use kube::KubeSchema;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::subject::{Subject, reads, resource};

pub struct Case {
    pub name: &'static str,
    pub subject: Subject,
    pub good: Vec<Value>,
    pub refused: Vec<Value>,
    /// Values that only a CEL rule refuses.
    pub ruled_out: Vec<Value>,
    /// Good values, each with one that it may be updated to.
    pub updates: Vec<(Value, Value)>,
    /// Good values, each with one that it may not be updated to.
    pub refused_updates: Vec<(Value, Value)>,
}

fn case<T: JsonSchema + DeserializeOwned>(name: &'static str, values: Value) -> Case {
    let list = |key: &str| values[key].as_array().into_iter().flatten().map(resource).collect::<Vec<_>>();
    let pairs = |key: &str| {
        values[key].as_array().into_iter().flatten().map(|pair| (resource(&pair[0]), resource(&pair[1]))).collect()
    };
    for good in list("good") {
        assert!(reads::<T>(&good), "{name}: serde does not read {good}");
    }
    Case {
        name,
        subject: Subject::of::<T>(),
        good: list("good"),
        refused: list("refused"),
        ruled_out: list("ruled out"),
        updates: pairs("updates"),
        refused_updates: pairs("refused updates"),
    }
}

fn eighty() -> u16 {
    80
}

#[derive(Deserialize, Serialize, KubeSchema)]
#[x_kube(validation = "self.min <= self.max")]
struct Range {
    min: u16,
    #[serde(default = "eighty")]
    max: u16,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[schemars(transform = rule("self > 0"))]
struct Positive(i32);

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type")]
enum Scaling {
    Off,
    Auto(Range),
    Manual {
        #[schemars(transform = rule("self % 2 == 1"))]
        min: u16,
        max: Option<u16>,
        #[schemars(length(max = 4))]
        steps: Option<Vec<Positive>>,
    },
    Stepped {
        #[schemars(length(max = 4))]
        steps: Vec<i32>,
    },
}

#[derive(Deserialize, JsonSchema)]
struct MaybeScaling {
    #[serde(flatten)]
    scaling: Option<Scaling>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "kind", content = "with")]
enum Limit {
    Strict(Range),
    Loose { min: u16, max: u16 },
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "op")]
enum Matcher {
    Above {
        #[schemars(transform = rule("self > 0"))]
        value: i64,
    },
    Prefix {
        #[schemars(transform = rule("self.startsWith('/')"))]
        value: String,
    },
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Size {
    Named { name: String, min: u16 },
    Range(Range),
}

#[derive(Deserialize, JsonSchema)]
enum Retention {
    Forever,
    #[schemars(transform = field::exactly_one_of(["days", "count"]))]
    Limited {
        days: Option<u8>,
        count: Option<u8>,
    },
}

#[derive(Deserialize, JsonSchema)]
struct Peer {
    name: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Options {
    #[schemars(transform = field::keyed(["name"]))]
    keyed: Option<Vec<Peer>>,
    #[schemars(transform = field::set)]
    set: Option<Vec<String>>,
    #[schemars(transform = field::opaque)]
    opaque: Option<Peer>,
    #[schemars(transform = rule("size(self) < 2"))]
    few: Option<Vec<Retention>>,
    #[schemars(transform = field::immutable)]
    class: Option<String>,
    #[schemars(transform = field::immutable)]
    retention: Option<Retention>,
}

#[derive(Deserialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
enum Role {
    /// Takes writes.
    #[serde(alias = "Main")]
    Primary,
    Standby,
    #[schemars(skip)]
    Hidden,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type")]
enum Endpoint {
    #[serde(alias = "Ip")]
    Socket {
        address: SocketAddr,
        timeout: kube::core::Duration,
    },
    Host {
        address: Option<IpAddr>,
    },
}

#[derive(Deserialize, JsonSchema)]
enum Store {
    #[serde(alias = "Bucket")]
    S3(String),
    Disk(String),
}

#[derive(Deserialize, JsonSchema)]
struct Renamed {
    #[serde(alias = "size", alias = "count")]
    replicas: u8,
    #[serde(default = "eighty", alias = "listen")]
    port: u16,
    #[serde(skip_deserializing)]
    summary: Option<Positive>,
    role: Option<Role>,
    store: Option<Store>,
    per_role: Option<BTreeMap<Role, u8>>,
}

#[derive(Deserialize, JsonSchema)]
struct Settings {
    driver: Option<String>,
    pool: Option<u8>,
    #[serde(flatten)]
    rest: BTreeMap<String, String>,
}

#[derive(Deserialize, JsonSchema)]
enum Switch {
    Off,
    /// With a comment, schemars forgets that a flattened unit variant is a key.
    Auto,
    Level(u8),
}

#[derive(Deserialize, JsonSchema)]
struct Switched {
    #[serde(flatten)]
    switch: Switch,
}

#[derive(Deserialize, JsonSchema)]
struct Builtins {
    #[serde(flatten)]
    resources: ResourceRequirements,
    at: Option<Time>,
    raw: Option<RawExtension>,
    metadata: Option<ObjectMeta>,
    claim: Option<PersistentVolumeClaim>,
    #[schemars(with = "Option<String>", extend("format" = "byte"))]
    bytes: Option<ByteString>,
}

pub fn all() -> Vec<Case> {
    [shapes(), aliases::all(), declarations::all(), typeless::all()].into_iter().flatten().collect()
}

fn shapes() -> Vec<Case> {
    let scalings = json!({
        "good": [
            {"type": "Off"},
            {"type": "Auto", "min": 2},
            {"type": "Manual", "min": 3, "max": 1, "steps": [1]},
            {"type": "Stepped", "steps": [-1]},
        ],
        "ruled out": [
            {"type": "Auto", "min": 2, "max": 1},
            {"type": "Auto", "min": 81},
            {"type": "Manual", "min": 2},
            {"type": "Manual", "min": 1, "steps": [1, -1]},
        ],
    });
    let socket = |address: &str, timeout: &str| json!({"type": "Ip", "address": address, "timeout": timeout});
    vec![
        case::<Scaling>("scalings", scalings),
        case::<MaybeScaling>(
            "maybescalings",
            json!({"good": [{}, {"min": 2}], "ruled out": [{"type": "Manual", "min": 2}]}),
        ),
        case::<BTreeMap<String, Option<Limit>>>(
            "limits",
            json!({
                "good": [{"a": null, "b": {"kind": "Loose", "with": {"min": 2, "max": 1}}}],
                "refused": [{"a": {"kind": "Loose", "with": {"min": 2}}}],
                "ruled out": [{"a": {"kind": "Strict", "with": {"min": 2, "max": 1}}}],
            }),
        ),
        case::<Matcher>(
            "matchers",
            json!({
                "good": [{"op": "Above", "value": 1}, {"op": "Prefix", "value": "/a"}],
                "refused": [{"op": "Above", "value": "/a"}],
                "ruled out": [{"op": "Above", "value": 0}, {"op": "Prefix", "value": "a"}],
            }),
        ),
        case::<Size>("sizes", json!({"good": [{"name": "a", "min": 99}, {"min": 1}], "ruled out": [{"min": 99}]})),
        case::<Retention>(
            "retentions",
            json!({
                "good": ["Forever", {"Limited": {"days": 1, "count": null}}],
                "refused": [{"Limited": {"days": null}}, {"Limited": {"days": 1, "count": 1}}],
            }),
        ),
        case::<Vec<Retention>>("nulls", json!({"good": [["Forever"], []], "ruled out": [["Forever", null]]})),
        case::<Options>(
            "options",
            json!({
                "good": [{"keyed": [{"name": "a"}], "set": ["a", "b"], "opaque": {"any": [1]}, "few": ["Forever"]}, {}],
                "refused": [{"keyed": [{}]}, {"keyed": [{"name": "a"}, {"name": "a"}]}, {"set": ["a", "a"]}, {"opaque": 1}],
                "ruled out": [{"few": ["Forever", "Forever"]}],
                "updates": [[{}, {"class": "a", "retention": "Forever"}], [{"class": "a"}, {"class": "a", "few": []}]],
                "refused updates": [
                    [{"class": "a"}, {"class": "b"}],
                    [{"class": "a"}, {"class": null}],
                    [{"retention": "Forever"}, {"retention": {"Limited": {"days": 1}}}],
                    [{"retention": "Forever"}, {}],
                ],
            }),
        ),
        case::<Renamed>(
            "aliases",
            json!({
                "good": [{"replicas": 1, "listen": 1, "summary": 1}, {"size": 1, "role": "Main", "store": {"Bucket": "b"}, "per_role": {"Main": 1}}],
                "refused": [{}, {"size": 1, "count": 1}, {"size": 256}, {"size": 1, "role": "Hidden"}],
            }),
        ),
        case::<Vec<Endpoint>>(
            "endpoints",
            json!({
                "good": [[socket("[::1]:80", "1h30m"), socket("192.0.2.1:65535", "1.5s"), {"type": "Host", "address": "::1"}]],
                "refused": [
                    [socket("192.0.2.1", "1s")],
                    [socket("192.0.2.1:65536", "1s")],
                    [socket("192.0.2.1:80", "1d")],
                    [{"type": "Host", "address": "192.0.2.1:80"}],
                ],
            }),
        ),
        case::<BTreeMap<i8, BTreeSet<u8>>>(
            "keys",
            json!({"good": [{"-128": [1], "0": []}], "refused": [{"1": [1, 1]}], "ruled out": [{"128": []}, {"01": []}, {"a": []}]}),
        ),
        case::<Vec<(String, u8, i16)>>(
            "tuples",
            json!({"good": [[["a", 255, -1]]], "refused": [[["a", 1]]], "ruled out": [[[1, 1, 1]], [["a", 256, 1]], [["a", -1, 1]]]}),
        ),
        case::<(bool, String)>(
            "flags",
            json!({"good": [[true, "a"]], "refused": [[1, "a"]], "ruled out": [["a", true]]}),
        ),
        case::<Settings>(
            "settings",
            json!({
                "good": [{"driver": null, "pool": 1, "mode": "a"}],
                "refused": [{"pool": "a"}, {"driver": 1}, {"mode": true}],
                "ruled out": [{"mode": 1}, {"mode": null}],
            }),
        ),
        case::<Switched>(
            "switches",
            json!({"good": [{"Off": null}, {"Auto": null}, {"Level": 1}], "refused": [{}, {"Auto": 1}]}),
        ),
        case::<Builtins>(
            "builtins",
            json!({
                "good": [
                    {"limits": {"cpu": "0.5", "memory": "1.5Gi", "gpu": 2, "unset": ""}, "bytes": "", "at": "2024-02-29T12:00:00Z"},
                    {"raw": {"a": {"b": 1}}, "claim": {"metadata": {"name": "a"}}, "bytes": "AA=="},
                    {"metadata": {"labels": {"a": "b"}, "managedFields": [{"fieldsV1": {"f:spec": {}}}]}},
                ],
                "refused": [
                    {"limits": {"cpu": "lots"}},
                    {"limits": {"cpu": 0.5}},
                    {"claims": [{"name": "a"}, {"name": "a"}]},
                    {"at": []},
                    {"at": "2024-02-29T12:00:00+99:99"},
                    {"bytes": "not base64"},
                    {"claim": {"kind": "Pod", "metadata": {}}},
                ],
            }),
        ),
    ]
}
