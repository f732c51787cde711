//! What an author declares takes effect.

use std::collections::BTreeMap;

use crdgen_core::field::{self, rule};
use k8s_openapi::api::core::v1::{Container, SecretKeySelector};
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use k8s_openapi::apimachinery::pkg::runtime::RawExtension;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Case, case};

#[derive(Deserialize, JsonSchema)]
struct Name(String);

#[derive(Deserialize, JsonSchema)]
struct Count(u8);

#[derive(Deserialize, JsonSchema)]
struct Words(Vec<String>);

#[derive(Deserialize, JsonSchema)]
struct Inner {
    #[schemars(range(max = 3))]
    count: Count,
}

#[derive(Deserialize, JsonSchema)]
struct Bounds {
    #[schemars(length(max = 2), regex(pattern = "^a"))]
    short: Option<Name>,
    long: Option<Name>,
    #[schemars(inner(length(min = 1)))]
    names: Option<Vec<Name>>,
    #[schemars(length(max = 1), inner(length(max = 1)))]
    words: Option<Words>,
    inner: Option<Inner>,
    #[schemars(transform = field::length(1..3))]
    labels: Option<BTreeMap<String, String>>,
}

#[derive(Deserialize, JsonSchema)]
struct Disk {
    #[schemars(transform = field::immutable)]
    class: String,
}

#[derive(Deserialize, JsonSchema)]
struct Storage {
    disk: Option<Disk>,
    size: Option<u8>,
}

#[derive(Deserialize, JsonSchema)]
enum Backend {
    Volume(Disk),
    Memory {},
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type")]
enum Target {
    Bucket {
        #[schemars(transform = field::immutable)]
        name: Option<String>,
    },
    Queue {
        name: Option<String>,
    },
}

#[derive(Deserialize, JsonSchema)]
struct Immutables {
    storage: Option<Storage>,
    backend: Option<Backend>,
    target: Option<Target>,
    #[schemars(transform = field::length(..=4))]
    disks: Option<BTreeMap<String, Disk>>,
}

#[derive(Deserialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
enum Tier {
    Hot,
    Cold,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(transform = rule("!has(self.sizes) || 'Hot' in self.sizes && self.sizes['Hot'] > 0"))]
#[schemars(transform = rule("!has(self.plain) || has(self.plain.Hot)"))]
struct EnumKeys {
    #[schemars(transform = rule("self.all(k, self[k] <= 100)"))]
    weights: Option<BTreeMap<Tier, u32>>,
    sizes: Option<BTreeMap<Tier, u32>>,
    plain: Option<BTreeMap<Tier, u32>>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(transform = rule("!has(self.primary) || !has(self.backup) || self.primary != self.backup"))]
struct Route {
    primary: Option<Tier>,
    backup: Option<Tier>,
}

#[derive(Deserialize, JsonSchema)]
struct Routes(#[schemars(length(max = 1000))] Vec<Route>);

#[derive(Default, Deserialize, Serialize, JsonSchema)]
#[schemars(transform = rule("has(self.token) != has(self.secret)"))]
struct Auth {
    token: Option<String>,
    secret: Option<String>,
}

fn five_minutes() -> String {
    "5m".into()
}

#[derive(Deserialize, JsonSchema)]
#[schemars(transform = rule("duration(self.timeout) < duration(self.every)"))]
struct Defaults {
    #[serde(default)]
    auth: Auth,
    #[serde(default = "five_minutes")]
    #[schemars(length(max = 8), transform = rule("duration(self) >= duration('1m')"))]
    every: String,
    #[schemars(length(max = 8))]
    timeout: String,
    #[serde(default = "five_minutes")]
    #[schemars(regex(pattern = "^[a-z]+$"))]
    name: String,
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
struct Unset {
    size: Quantity,
    raw: RawExtension,
    secret: SecretKeySelector,
    container: Container,
}

#[derive(Deserialize, JsonSchema)]
struct Repeats {
    conditions: Option<Vec<Condition>>,
    history: Option<Vec<Condition>>,
    keyed: Option<Container>,
    #[schemars(transform = field::atomic_lists)]
    atomic: Option<Vec<Container>>,
}

pub fn all() -> Vec<Case> {
    let time = "2024-02-29T12:00:00Z";
    let ready = json!({"type": "Ready", "status": "True", "reason": "R", "message": "", "lastTransitionTime": time});
    let repeating = json!({"name": "a", "env": [{"name": "A"}, {"name": "A"}], "ports": [{"containerPort": 1}, {"containerPort": 1}]});
    vec![
        case::<Bounds>(
            "bounds",
            json!({
                "good": [{"short": "ab", "long": "long", "names": ["a"], "words": ["a"], "inner": {"count": 3}, "labels": {"a": ""}}],
                "refused": [
                    {"short": "abc"}, {"short": "b"}, {"names": [""]}, {"words": ["a", "b"]}, {"words": ["ab"]},
                    {"inner": {"count": 4}}, {"labels": {}}, {"labels": {"a": "", "b": "", "c": ""}},
                ],
            }),
        ),
        case::<Immutables>(
            "immutables",
            json!({
                "updates": [
                    [{}, {"storage": {"disk": {"class": "a"}}}],
                    [{"storage": {"size": 1}}, {}],
                    [{"backend": {"Memory": {}}}, {"backend": {"Volume": {"class": "a"}}}],
                    [{"target": {"type": "Queue", "name": "a"}}, {"target": {"type": "Queue", "name": "b"}}],
                    [{"target": {"type": "Queue", "name": "a"}}, {}],
                    [{"target": {"type": "Bucket"}}, {"target": {"type": "Queue"}}],
                    [{"disks": {"a": {"class": "a"}}}, {}],
                ],
                "refused updates": [
                    [{"storage": {"disk": {"class": "a"}}}, {}],
                    [{"storage": {"disk": {"class": "a"}}}, {"storage": null}],
                    [{"storage": {"disk": {"class": "a"}}}, {"storage": {"size": 1}}],
                    [{"backend": {"Volume": {"class": "a"}}}, {"backend": {"Memory": {}}}],
                    [{"target": {"type": "Bucket", "name": "a"}}, {"target": {"type": "Bucket", "name": "b"}}],
                    [{"target": {"type": "Bucket", "name": "a"}}, {"target": {"type": "Bucket"}}],
                    [{"target": {"type": "Bucket", "name": "a"}}, {"target": {"type": "Queue", "name": "a"}}],
                    [{"target": {"type": "Bucket", "name": "a"}}, {}],
                    [{"disks": {"a": {"class": "a"}}}, {"disks": {"a": {"class": "b"}}}],
                ],
            }),
        ),
        case::<EnumKeys>(
            "enumkeys",
            json!({
                "good": [{"weights": {"Hot": 100, "Cold": 0}, "sizes": {"Hot": 1}, "plain": {"Hot": 1}}],
                "ruled out": [{"weights": {"Hot": 101}}, {"weights": {"Warm": 1}}, {"sizes": {"Cold": 1}}, {"plain": {"Cold": 1}}],
            }),
        ),
        case::<Routes>(
            "routes",
            json!({
                "good": [[{"primary": "Hot", "backup": null}]],
                "refused": [[{"primary": "Wet"}]],
                "ruled out": [[{"primary": "Hot", "backup": "Hot"}]],
            }),
        ),
        case::<Defaults>(
            "defaults",
            json!({
                "good": [{"timeout": "1m"}, {"timeout": "9m", "every": "10m", "auth": {"token": "t"}}],
                "ruled out": [{"timeout": "6m"}, {"timeout": "1s", "every": "2s"}, {"timeout": "1m", "auth": {}}],
            }),
        ),
        case::<Unset>("unsets", json!({"good": [Unset::default()]})),
        case::<Repeats>(
            "repeats",
            json!({
                "good": [{"history": [ready, ready], "atomic": [repeating]}],
                "refused": [{"conditions": [ready, ready]}, {"keyed": repeating}],
            }),
        ),
    ]
}
