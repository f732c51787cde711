//! `#[crd(...)]`.

use serde_json::json;

use crate::{crd, resource, schema};

#[test]
fn a_webhook_behind_a_service() {
    resource!(
        "Hooked",
        #[crd(conversion_webhook(service = "op", namespace = "system", path = "/convert", port = 8443))]
        struct HookedSpec {}
    );
    let service = json!({"name": "op", "namespace": "system", "path": "/convert", "port": 8443});
    let webhook = json!({"clientConfig": {"service": service}, "conversionReviewVersions": ["v1"]});
    assert_eq!(crd::<Hooked>()["spec"]["conversion"], json!({"strategy": "Webhook", "webhook": webhook}));
}

#[test]
fn a_webhook_at_a_url() {
    resource!(
        "Hooked",
        #[crd(conversion_webhook(url = "https://example.com/c", ca_bundle = "cGVt", review_version = "v1beta1"))]
        struct HookedSpec {}
    );
    let client = json!({"url": "https://example.com/c", "caBundle": "cGVt"});
    let webhook = json!({"clientConfig": client, "conversionReviewVersions": ["v1beta1"]});
    assert_eq!(crd::<Hooked>()["spec"]["conversion"]["webhook"], webhook);
}

#[test]
fn annotations_and_labels_go_on_the_crd_alone() {
    resource!(
        "Marked",
        #[kube(annotation("both", "1"))]
        #[crd(annotation("crd", "\"2\""), label("tier", "data"))]
        struct MarkedSpec {}
    );
    let metadata = &crd::<Marked>()["metadata"];
    assert_eq!(metadata["annotations"], json!({"both": "1", "crd": "\"2\""}));
    assert_eq!(metadata["labels"], json!({"tier": "data"}));
    assert_eq!(json!(Marked::new("a", MarkedSpec {}).metadata), json!({"name": "a", "annotations": {"both": "1"}}));
}

#[test]
fn descriptions_can_be_kept_to_the_authors_or_left_out() {
    resource!(
        "Own",
        #[crd(descriptions = "own")]
        struct OwnSpec {
            /// Mine.
            secret: k8s_openapi::api::core::v1::SecretKeySelector,
        }
    );
    let secret = &schema::<Own>()["properties"]["spec"]["properties"]["secret"];
    assert_eq!((&secret["description"], secret["properties"]["key"].get("description")), (&json!("Mine."), None));

    resource!(
        "Bare",
        #[crd(descriptions = "none")]
        struct BareSpec {
            /// Mine.
            size: u8,
        }
    );
    assert!(!schema::<Bare>().to_string().contains("description"));
}

#[test]
fn a_doc_attribute_of_the_root_continues_its_description() {
    resource!(
        "Told",
        #[kube(doc = "First.", attr = "doc = \"Second.\"", attr = "doc = concat!(\"Thi\", \"rd.\")")]
        struct ToldSpec {}
    );
    assert_eq!(schema::<Told>()["description"], "First.\nSecond.\nThird.");
}
