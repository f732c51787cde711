//! What a resource is called.

use crdgen_core::crd::Crd;
use serde_json::Value;

/// What tells a resource from every other in a cluster.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Identity {
    crd: String,
    namespace: String,
    name: String,
}

impl Identity {
    /// That of `resource`, which belongs to `crd`. One that names no namespace is in `default`, as kubectl has it.
    pub fn of(resource: &Value, crd: Crd<'_>) -> Self {
        let namespace = match text(&resource["metadata"]["namespace"]) {
            _ if !crd.is_namespaced() => "",
            "" => "default",
            named => named,
        };
        let name = text(&resource["metadata"]["name"]);
        Self { crd: crd.name().to_owned(), namespace: namespace.to_owned(), name: name.to_owned() }
    }
}

/// The group and the version in the `apiVersion` of `resource`. Kubernetes' core kinds have an empty group.
pub fn group_and_version(resource: &Value) -> (&str, &str) {
    let api_version = text(&resource["apiVersion"]);
    api_version.split_once('/').unwrap_or(("", api_version))
}

/// The `kind` of `resource`, which is empty if it has none.
pub fn kind(resource: &Value) -> &str {
    text(&resource["kind"])
}

/// Whether `object` has the type and the name that every resource needs.
pub fn is_whole_resource(object: &Value) -> bool {
    !text(&object["apiVersion"]).is_empty() && !kind(object).is_empty() && !name(object).is_empty()
}

/// What findings call `resource`: `Backup team/nightly`.
pub fn describe(resource: &Value) -> String {
    let kind = if kind(resource).is_empty() { "resource" } else { kind(resource) };
    match (text(&resource["metadata"]["namespace"]), name(resource)) {
        (_, "") => format!("an unnamed {kind}"),
        ("", name) => format!("{kind} {name}"),
        (namespace, name) => format!("{kind} {namespace}/{name}"),
    }
}

fn name(resource: &Value) -> &str {
    match text(&resource["metadata"]["name"]) {
        "" => text(&resource["metadata"]["generateName"]),
        name => name,
    }
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
