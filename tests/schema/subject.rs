//! A type as the one field of a resource's spec, with the schema that crdgen gives it.

use crdgen_core::schema::{self, Note};
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

#[derive(Deserialize, JsonSchema)]
struct Resource<T> {
    spec: Spec<T>,
}

#[derive(Deserialize, JsonSchema)]
struct Spec<T> {
    value: T,
}

pub struct Subject {
    /// What schemars says of the resource.
    pub raw: Value,
    /// What crdgen makes of that.
    pub schema: Value,
    pub notes: Vec<Note>,
}

impl Subject {
    pub fn of<T: JsonSchema + DeserializeOwned>() -> Self {
        let mut generator = schema::generator();
        let mut raw = Resource::<T>::json_schema(&mut generator).to_value();
        raw["$defs"] = generator.take_definitions(false).into();
        let mut generator = schema::generator();
        let root =
            schema::corrected(&mut generator, Resource::<T>::json_schema, schema::Reading::of::<Resource<T>>(""));
        let schema::Structural { schema, notes, .. } = schema::structural(&mut generator, root);
        Self { raw, schema, notes }
    }

    /// The schema of the type itself.
    pub fn own(&self) -> &Value {
        &self.schema["properties"]["spec"]["properties"]["value"]
    }

    /// A CRD whose plural is `name`, a word in lower case.
    pub fn crd(&self, name: &str) -> Value {
        json!({
            "apiVersion": "apiextensions.k8s.io/v1",
            "kind": "CustomResourceDefinition",
            "metadata": {"name": format!("{name}.shapes.example.com")},
            "spec": {
                "group": "shapes.example.com",
                "names": {"kind": format!("K{name}"), "plural": name},
                "scope": "Cluster",
                "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": self.schema}}],
            },
        })
    }
}

/// The resource that holds `value`, without its type and metadata.
pub fn resource(value: &Value) -> Value {
    json!({"spec": {"value": value}})
}

/// Whether a client reads `resource` as holding a `T`.
pub fn reads<T: DeserializeOwned>(resource: &Value) -> bool {
    serde_json::from_str::<Resource<T>>(&resource.to_string()).is_ok()
}

/// Whether all of `sent` is in `stored`. A default may have been added.
pub fn survives(sent: &Value, stored: &Value) -> bool {
    match (sent, stored) {
        (Value::Object(sent), Value::Object(stored)) => {
            sent.iter().all(|(name, sent)| stored.get(name).is_some_and(|stored| survives(sent, stored)))
        }
        (Value::Array(sent), Value::Array(stored)) => {
            sent.len() == stored.len() && sent.iter().zip(stored).all(|(sent, stored)| survives(sent, stored))
        }
        _ => sent == stored,
    }
}
