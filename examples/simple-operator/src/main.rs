//! The smallest use of crdgen: a binary with a private CRD type. `cargo crdgen` writes `crds/`.
//!
//! In place of a controller loop, it reads one `Greeting` and prints the `ConfigMap` that it stands for:
//!
//! ```sh
//! kubectl get greeting hello -o json | simple-operator | kubectl apply -f -
//! ```

use crdgen_core::SafeCrd;
use k8s_openapi::api::core::v1::ConfigMap;
use kube::Resource;
use kube::core::ObjectMeta;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// Who is greeted, and how.
#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Greeting", namespaced, shortname = "hi")]
#[kube(doc = "A greeting, kept in a ConfigMap of the same name.")]
#[kube(printcolumn = r#"{"name": "Recipient", "type": "string", "jsonPath": ".spec.recipient"}"#)]
struct GreetingSpec {
    /// The name to greet.
    #[schemars(length(min = 1, max = 63))]
    recipient: String,
    /// The language of the greeting. English when unset.
    language: Option<Language>,
    /// The first and last hour of the day in which to show it.
    hours: Option<(u8, u8)>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Copy, Debug)]
enum Language {
    English,
    Norwegian,
}

fn config_map(greeting: &Greeting) -> ConfigMap {
    let word = match greeting.spec.language {
        Some(Language::English) | None => "Hello",
        Some(Language::Norwegian) => "Hei",
    };
    let (first, last) = greeting.spec.hours.unwrap_or((0, 23));
    let data = [("text", format!("{word}, {}!", greeting.spec.recipient)), ("hours", format!("{first}-{last}"))];
    ConfigMap {
        metadata: ObjectMeta {
            name: greeting.metadata.name.clone(),
            namespace: greeting.metadata.namespace.clone(),
            owner_references: greeting.controller_owner_ref(&()).map(|owner| vec![owner]),
            ..ObjectMeta::default()
        },
        data: Some(data.into_iter().map(|(key, value)| (key.to_owned(), value)).collect()),
        ..ConfigMap::default()
    }
}

fn main() -> serde_json::Result<()> {
    let greeting: Greeting = serde_json::from_reader(std::io::stdin().lock())?;
    serde_json::to_writer_pretty(std::io::stdout().lock(), &config_map(&greeting))
}
