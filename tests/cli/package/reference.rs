//! What the API reference says of particular schemas.

use crdgen_core::SafeCrd;
use crdgen_engine::package::{PackageKind, Release, build};
use crdgen_tests::widget_crd;
use k8s_openapi::api::core::v1 as core;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1 as meta;
use kube::CustomResourceExt;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

fn page(crd: Value) -> String {
    let files = build(PackageKind::Docs, &[crd], &Release::new("a", "1.0.0").unwrap()).unwrap();
    String::from_utf8(files.into_iter().find(|file| file.path != "index.md").unwrap().contents).unwrap()
}

fn row<'a>(page: &'a str, field: &str) -> &'a str {
    page.lines().find(|line| line.starts_with(&format!("| `{field}`"))).unwrap_or_else(|| panic!("no {field}:\n{page}"))
}

#[derive(SafeCrd, Serialize, Deserialize, JsonSchema, Clone, Debug)]
#[kube(group = "example.com", version = "v1", kind = "Runner")]
struct RunnerSpec {
    template: Option<core::PodTemplateSpec>,
    tolerations: Option<Vec<core::Toleration>>,
    selector: Option<meta::LabelSelector>,
    resources: Option<core::ResourceRequirements>,
    secret: Option<core::SecretKeySelector>,
    extended: Option<Extended>,
    lookalike: Option<Lookalike>,
    target: Option<Target>,
    size: Option<Quantity>,
    /// How hard to try.
    effort: Option<Effort>,
    efforts: Option<Vec<Effort>>,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Extended {
    #[serde(flatten)]
    affinity: core::Affinity,
    zone: String,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Lookalike {
    /// Which vault.
    name: String,
    /// Which entry.
    key: String,
    /// Whether to go on without it.
    optional: bool,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
struct Target {
    name: String,
    selector: meta::LabelSelector,
}

#[derive(Serialize, Deserialize, JsonSchema, Clone, Debug)]
enum Effort {
    /// Give up early.
    Low,
    /// Never give up.
    High,
}

#[test]
fn kubernetes_types_are_links_and_the_authors_are_described() {
    let page = page(serde_json::to_value(Runner::crd()).unwrap());
    for (field, anchor) in [
        ("template", "#podtemplatespec-v1-core)"),
        ("tolerations", "#toleration-v1-core)"),
        ("selector", "#labelselector-v1-meta)"),
        ("resources", "#resourcerequirements-v1-core)"),
        ("secret", "#secretkeyselector-v1-core)"),
        ("podAntiAffinity", "#podantiaffinity-v1-core)"),
    ] {
        assert!(row(&page, field).contains(anchor), "{}", row(&page, field));
    }
    let headings: Vec<&str> = page.lines().filter(|line| line.starts_with("### ")).collect();
    assert_eq!(headings, ["### `spec`", "### `spec.extended`", "### `spec.lookalike`", "### `spec.target`"]);

    let size = row(&page, "size");
    assert!(size.contains("[quantity](") && size.contains("`500m`") && !size.contains("Must match"), "{size}");
    for field in ["effort", "efforts"] {
        assert_eq!(row(&page, field).matches("`High`").count(), 1, "{}", row(&page, field));
    }
}

#[test]
fn every_link_within_a_page_has_its_anchor() {
    let object = |name: &str| json!({"type": "object", "properties": {name: {"type": "string"}}});
    let page = page(widget_crd("example.com", json!({"a-b": object("x"), "a.b": object("y"), "A b": object("x")})));
    let links: Vec<&str> = page.split("](#").skip(1).map(|rest| rest.split_once(')').unwrap().0).collect();
    assert_eq!(links.len(), 4);
    for link in links {
        assert_eq!(page.matches(&format!("<a id=\"{link}\">")).count(), 1, "{link}");
    }
}
