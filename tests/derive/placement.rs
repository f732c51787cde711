//! The derive works wherever a type can be, and whatever its crates and neighbours are called.

use crate::{crd, schema};

/// A framework that re-exports everything.
mod framework {
    pub(crate) use {crdgen_core as crds, k8s_openapi as api, kube as client, serde as wire};
}

macro_rules! through {
    ($module:ident, $crates:meta, $($import:item)?) => {
        mod $module {
            $($import)?
            #[derive(crdgen_core::SafeCrd, Clone, Debug, serde::Serialize, serde::Deserialize, schemars::JsonSchema)]
            #[kube(group = "example.com", version = "v1", kind = "Probe", validation = "true", $crates)]
            #[crd(crate = "super::framework::crds")]
            pub(super) struct ProbeSpec {}
        }
    };
}
through!(absolute, crates(kube_core = "::kube::core"),);
through!(from_root, crates(kube_core = "crate::placement::framework::client::core"),);
through!(from_parent, crates(kube = "super::framework::client", k8s_openapi = "super::framework::api"),);
through!(
    imported,
    crates(kube_core = "self::fw::client::core", k8s_openapi = fw::api, serde = "fw::wire"),
    use super::framework as fw;
);

#[test]
fn crates_may_have_other_names() {
    for renamed in [crd::<from_root::Probe>(), crd::<from_parent::Probe>(), crd::<imported::Probe>()] {
        assert_eq!(renamed, crd::<absolute::Probe>());
    }
}

mod crowded {
    use schemars::JsonSchema;
    use serde::{Deserialize, Serialize};

    #[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
    pub(super) struct Resource(bool);

    #[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
    pub(super) struct Rule(String);

    #[derive(crdgen_core::SafeCrd, Clone, Debug, Serialize, Deserialize, JsonSchema)]
    #[kube(group = "example.com", version = "v1", kind = "Definition", status = "Rule", validation = "true")]
    #[serde(rename_all = "camelCase")]
    pub(super) enum Schema {
        Resource(Resource),
    }
}

#[test]
fn the_users_names_meet_none_of_ours() {
    let properties = &schema::<crowded::Definition>()["properties"];
    assert_eq!(properties["spec"]["properties"]["resource"]["type"], "boolean");
    assert_eq!(properties["status"]["type"], "string");
}
