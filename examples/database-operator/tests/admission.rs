//! What the apiserver does with a `Database`, with no cluster.

use crdgen_core::testing::{Cause, Error, KubeVersion, Server};
use database_operator::v1::{Database, DatabaseStatus, Engine};
use kube::CustomResourceExt;
use serde_json::{Value, json};

/// A database as a user writes it.
fn manifest() -> Value {
    json!({
        "apiVersion": "example.com/v1",
        "kind": "Database",
        "metadata": {"name": "orders"},
        "spec": {"engine": "Postgres", "storage": {"size": "20Gi"}},
    })
}

fn orders() -> Database {
    serde_json::from_value(manifest()).unwrap()
}

#[test]
fn there_is_one_replica_by_default() -> Result<(), Error> {
    let stored = Server::new(&Database::crd())?.create(&manifest())?;
    assert_eq!(stored["spec"]["replicas"], 1);
    Ok(())
}

#[test]
fn the_engine_cannot_be_changed() -> Result<(), Error> {
    let server = Server::new(&Database::crd())?;
    let stored: Database = server.create(&orders())?;

    let mut changed = stored.clone();
    changed.spec.replicas = 3;
    assert_eq!(server.update(&stored, &changed)?.spec.replicas, 3);

    changed.spec.engine = Engine::MariaDB;
    let refusal = server.update(&stored, &changed).unwrap_err();
    assert_eq!(refusal.violations()[0].cause, Cause::RuleFailed { message: "the engine cannot be changed".into() });
    Ok(())
}

#[test]
fn only_the_status_subresource_writes_the_status() -> Result<(), Error> {
    let server = Server::new(&Database::crd())?;
    let status = Some(DatabaseStatus { ready_replicas: Some(1), conditions: Vec::new() });
    let ready = Database { status: status.clone(), ..orders() };

    let stored = server.create(&ready)?;
    assert_eq!(stored.status, None);
    assert_eq!(server.update_status(&stored, &ready)?.status, status);
    Ok(())
}

#[test]
fn an_oversized_database_can_be_edited_from_kubernetes_1_30() -> Result<(), Error> {
    let mut stored = orders();
    stored.spec.replicas = 12;
    let mut edited = stored.clone();
    edited.spec.storage.class_name = Some("fast".into());

    Server::with_version(&Database::crd(), KubeVersion(30))?.update(&stored, &edited)?;
    let refusal = Server::with_version(&Database::crd(), KubeVersion(29))?.update(&stored, &edited).unwrap_err();
    assert_eq!(refusal.violations()[0].path.to_string(), "spec.replicas");
    Ok(())
}
