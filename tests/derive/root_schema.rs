//! The schema of the whole object: `schema = ...`, `no_spec`, and the root type's own `JsonSchema`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema, schema_for};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::{crd, resource, schema};

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type")]
enum Target {
    Disk { path: String },
    Bucket { url: String },
}

resource!(
    "Backup",
    struct BackupSpec {
        target: Target,
        window: (u8, u8),
    }
);

#[test]
fn the_root_types_json_schema_is_the_crds() {
    let mut own = schema_for!(Backup).to_value();
    own.as_object_mut().unwrap().remove("$schema");
    assert_eq!(own["properties"]["spec"]["properties"]["window"]["items"]["type"], "integer");
    let as_typed: k8s_openapi::apiextensions_apiserver::pkg::apis::apiextensions::v1::JSONSchemaProps =
        serde_json::from_value(own).unwrap();
    assert_eq!(json!(as_typed), schema::<Backup>());
}

#[test]
fn a_root_type_in_a_field_is_an_embedded_resource() {
    resource!(
        "Plan",
        struct PlanSpec {
            template: Backup,
            fallback: Option<Box<Plan>>,
        }
    );
    let fields = &schema::<Plan>()["properties"]["spec"]["properties"];
    for embedded in [&fields["template"], &fields["fallback"]] {
        assert_eq!(embedded["x-kubernetes-embedded-resource"], true);
        assert_eq!(embedded["properties"]["metadata"]["type"], "object");
        assert_eq!(embedded["properties"]["kind"]["type"], "string");
    }
    assert_eq!(fields["template"]["required"], json!(["metadata", "spec"]));
    assert_eq!(schema_for!(Plan).get("x-kubernetes-embedded-resource"), None);
}

#[test]
fn no_spec_puts_the_fields_at_the_root() {
    resource!(
        "Flat",
        #[kube(no_spec)]
        struct FlatSpec {
            #[serde(flatten)]
            target: Target,
            #[serde(flatten)]
            rest: BTreeMap<String, String>,
        }
    );
    let schema = schema::<Flat>();
    assert_eq!(schema["type"], "object");
    assert_eq!(schema["properties"]["path"]["type"], "string");
    assert_eq!(schema["x-kubernetes-preserve-unknown-fields"], true);
    assert_eq!((schema.get("additionalProperties"), schema["properties"].get("spec")), (None, None));
    let object = Flat::new("a", FlatSpec { target: Target::Disk { path: "/".into() }, rest: BTreeMap::new() });
    assert_eq!(json!(object)["path"], "/");
}

#[test]
fn the_root_has_no_junctor_beside_a_status() {
    resource!(
        "Flat",
        #[kube(no_spec, status = "String")]
        struct FlatSpec {
            #[serde(flatten)]
            target: Target,
        }
    );
    let schema = schema::<Flat>();
    assert_eq!(schema["required"], json!(["type"]));
    assert_eq!(["allOf", "anyOf", "oneOf"].map(|junctor| schema.get(junctor)), [None; 3]);
}

#[test]
fn a_manual_schema_is_made_safe() {
    resource!(
        "Manual",
        #[kube(schema = "manual", validation = "has(self.spec)")]
        struct ManualSpec {}
    );
    impl JsonSchema for Manual {
        fn schema_name() -> Cow<'static, str> {
            "Manual".into()
        }

        fn json_schema(generator: &mut SchemaGenerator) -> Schema {
            let metadata = generator.subschema_for::<kube::core::ObjectMeta>();
            let spec = generator.subschema_for::<BackupSpec>();
            json_schema!({"type": "object", "properties": {"metadata": metadata, "spec": spec}})
        }
    }
    let manual = schema::<Manual>();
    assert_eq!(manual["properties"]["spec"], schema::<Backup>()["properties"]["spec"]);
    assert_eq!(manual["properties"]["metadata"]["properties"].get("labels"), None);
    assert_eq!(manual["x-kubernetes-validations"], json!([{"rule": "has(self.spec)"}]));
}

#[test]
fn a_disabled_schema_keeps_everything() {
    #[derive(crdgen_core::SafeCrd, Clone, Debug, Serialize, Deserialize)]
    #[kube(group = "example.com", version = "v1", kind = "Open", schema = "disabled")]
    struct WithoutJsonSchema(Value);

    let schema = schema::<Open>();
    assert_eq!(schema["type"], "object");
    assert_eq!(schema["properties"]["spec"], json!({"nullable": true, "x-kubernetes-preserve-unknown-fields": true}));
}

#[test]
fn a_keyword_of_the_wrong_type_is_no_panic() {
    resource!(
        "Wrong",
        struct WrongSpec {
            #[schemars(extend("x-kubernetes-validations" = [{"rule": "true", "message": 1}]))]
            name: String,
        }
    );
    assert_eq!(crd::<Wrong>()["metadata"]["name"], "wrongs.example.com");
    let schema = schema::<Wrong>();
    assert!(schema["description"].as_str().unwrap().starts_with("This schema is invalid"), "{schema}");
    assert_eq!(schema.get("type"), None);
}
