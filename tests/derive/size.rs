//! `crd()` fits client-side apply.

use crdgen_core::crd::size::{APPLY_LIMIT, apply_bytes};
use k8s_openapi::api::core::v1::{PodTemplateSpec, ResourceRequirements};

use crate::{crd, resource, schema};

#[test]
fn three_pod_templates_fit_with_the_authors_words() {
    resource!(
        "Cluster",
        /// Three tiers. Each has its own pods.
        struct ClusterSpec {
            /// Takes the writes. There is one.
            leader: PodTemplateSpec,
            follower: Option<PodTemplateSpec>,
            workers: Vec<PodTemplateSpec>,
        }
    );
    let bytes = apply_bytes(&crd::<Cluster>());
    assert!((APPLY_LIMIT - 4096..=APPLY_LIMIT).contains(&bytes), "{bytes}");
    let spec = &schema::<Cluster>()["properties"]["spec"];
    assert_eq!(spec["description"], "Three tiers. Each has its own pods.");
    assert_eq!(spec["properties"]["leader"]["description"], "Takes the writes. There is one.");
    let pod = &spec["properties"]["leader"]["properties"]["spec"]["properties"];
    assert!(pod["containers"]["description"].is_string());
    assert_eq!(pod["containers"]["items"]["properties"]["image"]["type"], "string");
}

#[test]
fn a_small_crd_keeps_all_its_text() {
    resource!(
        "Small",
        struct SmallSpec {
            resources: ResourceRequirements,
        }
    );
    let limits = &schema::<Small>()["properties"]["spec"]["properties"]["resources"]["properties"]["limits"];
    assert!(limits["description"].as_str().unwrap().contains("More info"));
}
