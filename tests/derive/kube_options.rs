//! Every `#[kube]` option means what it means to `CustomResource`.

use kube::{CustomResourceExt, Resource};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{crd, resource, schema};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
struct Status {
    replicas: i32,
}

macro_rules! with_every_option {
    ($module:ident, $derive:path) => {
        mod $module {
            use serde::{Deserialize, Serialize};

            #[derive($derive, Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize, kube::KubeSchema)]
            #[kube(group = "example.com", version = "v1beta1", kind = "Octopus", root = "Root", namespaced)]
            #[kube(plural = "octopi", singular = "octo", shortname = "o", shortname = "oc", category = "sea")]
            #[kube(doc = "Eight arms.", status = "super::Status", derive = "Default", derive = "PartialEq")]
            #[kube(attr = "non_exhaustive", storage = false, served = false, deprecated = "Use v1.")]
            #[kube(annotation("a", "1"), label("l", "2"), selectable = ".spec.sea")]
            #[kube(printcolumn(name = "Sea", type_ = "string", json_path = ".spec.sea", priority = 1))]
            #[kube(printcolumn = r#"{"name": "Arms", "type": "integer", "jsonPath": ".spec.arms"}"#)]
            #[kube(scale(spec_replicas_path = ".spec.arms", status_replicas_path = ".status.replicas"))]
            #[kube(validation = "self.metadata.name != 'squid'")]
            #[kube(validation = Rule::new("has(self.spec)").message("no spec").reason(Reason::FieldValueRequired))]
            #[x_kube(validation = "self.arms <= 8")]
            pub(super) struct Spec {
                arms: i32,
                #[x_kube(validation = ("self == oldSelf", "cannot move"))]
                sea: String,
                #[x_kube(merge_strategy = ListMerge::Set)]
                prey: Vec<String>,
            }
        }
    };
}
with_every_option!(ours, crdgen_core::SafeCrd);
with_every_option!(kubes, kube::CustomResource);

#[test]
fn the_envelope_is_kubes() {
    let [ours, kubes] = [crd::<ours::Root>(), crd::<kubes::Root>()].map(|mut crd| {
        crd["spec"]["versions"][0]["schema"].take();
        crd
    });
    assert_eq!(ours, kubes);
}

#[test]
fn rules_and_merge_strategies_are_kubes() {
    let (ours, kubes) = (schema::<ours::Root>(), schema::<kubes::Root>());
    for pointer in [
        "/description",
        "/required",
        "/x-kubernetes-validations",
        "/properties/spec/x-kubernetes-validations",
        "/properties/spec/properties/sea/x-kubernetes-validations",
        "/properties/spec/properties/prey/x-kubernetes-list-type",
    ] {
        assert_eq!(ours.pointer(pointer), Some(kubes.pointer(pointer).unwrap()), "{pointer}");
    }
}

#[test]
fn the_root_type_is_kubes() {
    let object = ours::Root::new("paul", ours::Spec::default());
    assert_eq!(json!(object), json!(kubes::Root::new("paul", kubes::Spec::default())));
    assert_ne!(object, ours::Root::default());
    assert_eq!(ours::Root::api_resource(), kubes::Root::api_resource());
    assert_eq!(ours::Root::crd_name(), "octopi.example.com");
    assert_eq!(ours::Root::shortnames(), ["o", "oc"]);
    assert_eq!(ours::Root::url_path(&(), Some("deep")), "/apis/example.com/v1beta1/namespaces/deep/octopi");
}

#[test]
fn scale_survives_without_a_status() {
    resource!(
        "Herd",
        #[kube(scale = r#"{"specReplicasPath": ".spec.size", "statusReplicasPath": ".status.size"}"#)]
        struct HerdSpec {
            size: i32,
        }
    );
    let scale = json!({"specReplicasPath": ".spec.size", "statusReplicasPath": ".status.size"});
    assert_eq!(crd::<Herd>()["spec"]["versions"][0]["subresources"], json!({"scale": scale}));
}

#[test]
fn nothing_that_the_server_drops_is_written() {
    resource!(
        "Bare",
        #[kube(printcolumn(name = "A", type_ = "string", json_path = ".spec", priority = 0, description = ""))]
        struct BareSpec {}
    );
    let mut crd = crd::<Bare>();
    crd["spec"]["versions"][0]["schema"].take();
    let column = json!({"name": "A", "type": "string", "jsonPath": ".spec"});
    let version =
        json!({"name": "v1", "served": true, "storage": true, "schema": null, "additionalPrinterColumns": [column]});
    let names = json!({"kind": "Bare", "plural": "bares", "singular": "bare"});
    let expected = json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "bares.example.com"},
        "spec": {"group": "example.com", "names": names, "scope": "Cluster", "versions": [version]},
    });
    assert_eq!(crd, expected);
}

#[test]
fn cel_checks_an_object_against_crdgens_schema() {
    resource!(
        "Gate",
        #[kube(cel, validation = "self.spec.hours[0] < self.spec.hours[1]")]
        #[kube(validation = "self.spec.hours[0] == oldSelf.spec.hours[0]")]
        struct GateSpec {
            hours: (u8, u8),
        }
    );
    let gate = |hours| Gate::new("a", GateSpec { hours });
    assert!(gate((1, 2)).validate_cel().is_ok());
    assert!(gate((2, 1)).validate_cel().is_err());
    assert!(gate((1, 3)).validate_cel_update(&gate((1, 2))).is_ok());
    assert!(gate((0, 3)).validate_cel_update(&gate((1, 2))).is_err());
}
