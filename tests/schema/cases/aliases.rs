//! Rules and defaults hold under every name that serde reads.

use std::collections::BTreeMap;

use crdgen_core::field::{self, rule};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::{Case, case, eighty};

#[derive(Deserialize, JsonSchema)]
#[schemars(transform = rule("!has(self.replicas) || self.replicas <= 5"))]
#[schemars(transform = rule("self.port > self.floor"))]
#[schemars(transform = rule("self.?replicas.orValue(0) != 3"))]
struct Scalars {
    #[serde(alias = "size", alias = "count")]
    replicas: Option<u8>,
    #[serde(default = "eighty", alias = "listen")]
    port: u16,
    floor: u16,
}

#[derive(Deserialize, Serialize, JsonSchema)]
struct Tls {
    #[serde(alias = "cert")]
    #[schemars(length(max = 20))]
    secret: String,
    verify: Option<bool>,
}

fn localhost() -> Vec<String> {
    vec!["localhost".into()]
}

#[derive(Deserialize, JsonSchema)]
#[schemars(transform = rule("!has(self.tls) || has(self.tls.verify) && self.tls.secret.startsWith('tls-')"))]
#[schemars(transform = rule("size(self.hosts) == 1 && self.hosts.all(host, host.contains('o'))"))]
#[schemars(transform = rule("!has(self.peers) || self.peers.all(peer, peer.secret != 'root')"))]
#[schemars(transform = rule("!has(self.zones) || self.zones.all(zone, self.zones[zone].secret != 'root')"))]
struct Compounds {
    #[serde(alias = "ssl")]
    tls: Option<Tls>,
    #[serde(default = "localhost", alias = "names")]
    hosts: Vec<String>,
    #[schemars(length(max = 8))]
    peers: Option<Vec<Tls>>,
    #[schemars(transform = field::length(..=8))]
    zones: Option<BTreeMap<String, Tls>>,
}

#[derive(Deserialize, JsonSchema)]
enum Role {
    #[serde(alias = "Root")]
    Admin,
    Guest,
}

#[derive(Deserialize, JsonSchema)]
enum Source {
    #[serde(alias = "Vcs")]
    Git {
        url: String,
    },
    Image(String),
}

#[derive(Deserialize, JsonSchema)]
#[schemars(transform = rule("!has(self.role) || self.role != 'Admin'"))]
#[schemars(transform = rule("!has(self.roles) || !('Admin' in self.roles)"))]
#[schemars(transform = rule("!has(self.source) || !has(self.source.Git) || self.source.Git.url == 'u'"))]
struct Variants {
    role: Option<Role>,
    roles: Option<Vec<Role>>,
    source: Option<Source>,
}

#[derive(Deserialize, JsonSchema)]
struct Volume {
    #[schemars(transform = field::immutable)]
    class: Option<String>,
    size: Option<u8>,
}

#[derive(Deserialize, JsonSchema)]
struct Named {
    name: String,
    #[schemars(transform = field::immutable)]
    id: u8,
}

#[derive(Deserialize, JsonSchema)]
struct Frozen {
    #[serde(alias = "flavor")]
    #[schemars(transform = field::immutable)]
    engine: Option<String>,
    #[serde(default = "eighty", alias = "listen")]
    #[schemars(transform = field::immutable)]
    port: u16,
    #[serde(alias = "disk")]
    volume: Option<Volume>,
    #[schemars(transform = field::immutable)]
    role: Option<Role>,
    #[serde(alias = "people")]
    #[schemars(length(max = 8), transform = field::keyed(["name"]))]
    users: Option<Vec<Named>>,
}

#[derive(Deserialize, JsonSchema)]
#[schemars(transform = field::exactly_one_of(["url", "secret"]))]
struct Either {
    #[serde(alias = "uri")]
    url: Option<String>,
    secret: Option<String>,
}

pub fn all() -> Vec<Case> {
    vec![
        case::<Scalars>(
            "aliasscalars",
            json!({
                "good": [{"size": 5, "floor": 79}, {"count": null, "listen": 90, "floor": 80}],
                "ruled out": [
                    {"replicas": 6, "floor": 0}, {"size": 50, "floor": 0}, {"count": 6, "floor": 0}, {"size": 3, "floor": 0},
                    {"floor": 80}, {"listen": 1, "floor": 1},
                ],
            }),
        ),
        case::<Compounds>(
            "aliascompounds",
            json!({
                "good": [{}, {"ssl": {"cert": "tls-a", "verify": true}, "names": ["o"], "peers": [{"cert": "a"}], "zones": {"a": {"cert": "a"}}}],
                "ruled out": [
                    {"ssl": {"secret": "tls-a"}}, {"ssl": {"cert": "a", "verify": true}}, {"tls": {"cert": "a", "verify": true}},
                    {"names": []}, {"names": ["a"]}, {"peers": [{"cert": "root"}]}, {"zones": {"a": {"cert": "root"}}},
                ],
            }),
        ),
        case::<Variants>(
            "aliasvariants",
            json!({
                "good": [{"role": "Guest", "roles": ["Guest"], "source": {"Vcs": {"url": "u"}}}],
                "ruled out": [{"role": "Admin"}, {"role": "Root"}, {"roles": ["Root"]}, {"source": {"Vcs": {"url": "x"}}}],
            }),
        ),
        case::<Frozen>(
            "aliasfrozens",
            json!({
                "updates": [
                    [{"flavor": "a"}, {"engine": "a"}],
                    [{}, {"listen": 80, "flavor": "a"}],
                    [{"port": 80}, {}],
                    [{"disk": {"class": "a"}}, {"volume": {"class": "a", "size": 1}}],
                    [{"disk": {"size": 1}}, {}],
                    [{"role": "Root"}, {"role": "Admin"}],
                    [{"people": [{"name": "a", "id": 1}]}, {"users": [{"name": "a", "id": 1}]}],
                ],
                "refused updates": [
                    [{"flavor": "a"}, {"engine": "b"}],
                    [{"flavor": "a"}, {}],
                    [{}, {"listen": 81}],
                    [{"listen": 81}, {}],
                    [{"disk": {"class": "a"}}, {"volume": {"class": "b"}}],
                    [{"disk": {"class": "a"}}, {"volume": {}}],
                    [{"disk": {"class": "a"}}, {}],
                    [{"role": "Root"}, {"role": "Guest"}],
                    [{"people": [{"name": "a", "id": 1}]}, {"users": [{"name": "a", "id": 2}]}],
                ],
            }),
        ),
        case::<Either>("aliaseithers", json!({"good": [{"uri": "u"}], "refused": [{"uri": "u", "secret": "s"}]})),
    ]
}
