//! What the conversion webhook does. Nothing is lost in either direction.

use kube::Resource;
use serde::de::Error;
use serde_json::{Value, from_value, to_value};

use super::{v1, v1alpha1};

/// `object`, a `Database` of either version, as one of `api_version`.
pub fn convert(object: Value, api_version: &str) -> serde_json::Result<Value> {
    if object["apiVersion"] == api_version {
        Ok(object)
    } else if api_version == v1::Database::api_version(&()) {
        let v1alpha1::Database { metadata, spec, status } = from_value(object)?;
        to_value(v1::Database { metadata, spec: spec.into(), status })
    } else if api_version == v1alpha1::Database::api_version(&()) {
        let v1::Database { metadata, spec, status } = from_value(object)?;
        to_value(v1alpha1::Database { metadata, spec: spec.into(), status })
    } else {
        Err(Error::custom(format!("there is no version {api_version}")))
    }
}

impl From<v1alpha1::DatabaseSpec> for v1::DatabaseSpec {
    fn from(old: v1alpha1::DatabaseSpec) -> Self {
        Self {
            engine: old.engine,
            replicas: old.standbys.saturating_add(1),
            storage: v1::Storage { size: old.disk_size, class_name: old.disk_class },
            resources: old.resources,
            backup: old.backup,
        }
    }
}

impl From<v1::DatabaseSpec> for v1alpha1::DatabaseSpec {
    fn from(new: v1::DatabaseSpec) -> Self {
        Self {
            engine: new.engine,
            standbys: new.replicas.saturating_sub(1),
            disk_size: new.storage.size,
            disk_class: new.storage.class_name,
            resources: new.resources,
            backup: new.backup,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_round_trip_loses_nothing() {
        let spec = json!({"engine": "Postgres", "replicas": 3, "storage": {"size": "1Gi", "className": "ssd"}});
        let new = json!({"apiVersion": "example.com/v1", "kind": "Database", "metadata": {"name": "a"}, "spec": spec});
        let old = convert(new.clone(), "example.com/v1alpha1").unwrap();
        assert_eq!(old["spec"]["standbys"], 2);
        assert_eq!(convert(old, "example.com/v1").unwrap(), new);
    }
}
