//! Values that have no single JSON type.

use std::collections::BTreeMap;

use crdgen_core::field::{self, rule};
use k8s_openapi::api::core::v1::ResourceRequirements;
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::{Case, case};

#[derive(Deserialize, JsonSchema)]
enum Issuer {
    SelfSigned,
    Acme { email: String },
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type", content = "value")]
enum Trigger {
    Manual,
    Every(u64),
    When(bool),
}

#[derive(Deserialize, JsonSchema)]
#[schemars(transform = rule("!self.tls || has(self.issuer)"))]
#[schemars(transform = rule("!has(self.issuer) || self.tls || self.issuer != 'SelfSigned'"))]
struct Certificate {
    tls: bool,
    issuer: Option<Issuer>,
    trigger: Option<Trigger>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
enum Probe {
    Path(String),
    Few { path: String, a: Option<u8>, b: Option<u8>, c: Option<u8>, d: Option<u8>, e: Option<u8> },
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged, deny_unknown_fields)]
enum WideProbe {
    Path(String),
    Many { a: Option<u8>, b: Option<u8>, c: Option<u8>, d: Option<u8>, e: Option<u8>, f: Option<u8>, g: Option<u8> },
}

#[derive(Deserialize, JsonSchema)]
struct Pool {
    size: u8,
}

#[derive(Deserialize, JsonSchema)]
struct Chosen {
    #[schemars(transform = field::typeless)]
    pools: BTreeMap<String, Pool>,
    #[schemars(transform = field::typeless)]
    resources: Option<ResourceRequirements>,
}

pub fn all() -> Vec<Case> {
    vec![
        case::<Issuer>("issuers", json!({"good": ["SelfSigned", {"Acme": {"email": "e"}}], "refused": [null, {}]})),
        case::<Certificate>(
            "certificates",
            json!({
                "good": [{"tls": true, "issuer": "SelfSigned"}, {"tls": false, "issuer": {"Acme": {"email": "e"}}, "trigger": {"type": "Manual"}}],
                "refused": [{"tls": false, "trigger": {"type": "Every", "value": null}}],
                "ruled out": [{"tls": true}, {"tls": true, "issuer": null}, {"tls": false, "issuer": "SelfSigned"}],
            }),
        ),
        case::<Probe>(
            "probes",
            json!({"good": ["/", {"path": "/", "e": null}], "refused": [{"path": "/", "x": 1}, {"path": "/", "x": 1, "y": 1}]}),
        ),
        case::<WideProbe>(
            "wideprobes",
            json!({
                "good": ["/", {}, {"g": 1}, {"a": 1, "d": null}, {"a": 1, "b": 1, "c": 1, "d": 1, "e": 1, "f": 1, "g": 1}],
                "refused": [{"x": 1}, {"a": 1, "x": 1}, {"a": 1, "f": 1, "x": 1}],
            }),
        ),
        case::<Chosen>(
            "chosens",
            json!({
                "good": [{"pools": {"a": {"size": 1}}, "resources": {"limits": {"cpu": 0.5}}}],
                "refused": [{"pools": null}, {"pools": []}, {"pools": {"a": {}}}, {"pools": {}, "resources": {"limits": {"cpu": "lots"}}}],
            }),
        ),
    ]
}
