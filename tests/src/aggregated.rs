//! A stand-in for an aggregated API server, whose OpenAPI definitions the real server merges into its own.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};

use serde_json::{Map, Value, json};

use crate::{Cluster, Folder, Program, Run, Terraform, tool, wait_until};

const SERVICES: &str = "/api/v1/namespaces/default/services";
const REGISTRY: &str = "/apis/apiregistration.k8s.io/v1/apiservices";

/// An API on loopback. Its definitions can break clients for a whole cluster, so give it one that is not shared. They
/// leave the cluster's `/openapi/v2` when it is dropped.
pub struct AggregatedApi<'a> {
    cluster: &'a Cluster,
    group: String,
    stub: Child,
    _folder: Folder,
}

impl<'a> AggregatedApi<'a> {
    /// Registers `GROUP/v1` with `definitions`, a map from name to schema, and waits until they are published.
    #[track_caller]
    pub fn serve(cluster: &'a Cluster, group: &str, definitions: &Value) -> Self {
        let folder = Folder::new();
        folder.write("pages.json", pages(group, definitions).to_string());
        let certify = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -subj /CN=stub \
                       -config /dev/null -keyout stub.key -out stub.crt";
        Program::new(tool("bin/openssl")).dir(&folder).args(certify.split_whitespace()).run().ok();
        // The aggregator speaks only TLS, which Python's library has and Rust's lacks.
        let mut python = Command::new(tool("bin/python3"));
        python.args(["-c", include_str!("aggregated.py")]).current_dir(&folder);
        let stub = python.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn();
        let mut stub = stub.expect("Python starts");
        let line = BufReader::new(stub.stdout.take().expect("a piped output")).lines().next();
        let port: u16 = line.and_then(|line| line.ok()?.parse().ok()).expect("the stub prints its port");

        let api = Self { cluster, group: group.to_owned(), stub, _folder: folder };
        let service = json!({"type": "ExternalName", "externalName": "localhost"});
        cluster.send("POST", SERVICES, &json!({"metadata": {"name": api.service()}, "spec": service})).ok();
        let spec = json!({
            "group": group, "version": "v1", "groupPriorityMinimum": 100, "versionPriority": 100,
            "insecureSkipTLSVerify": true, "service": {"namespace": "default", "name": api.service(), "port": port},
        });
        cluster.send("POST", REGISTRY, &json!({"metadata": {"name": format!("v1.{group}")}, "spec": spec})).ok();
        cluster.wait_for_openapi(group, true);
        api
    }

    fn service(&self) -> String {
        self.group.replace('.', "-")
    }
}

impl Drop for AggregatedApi<'_> {
    fn drop(&mut self) {
        if !std::thread::panicking() {
            self.cluster.send("DELETE", &format!("{REGISTRY}/v1.{}", self.group), &json!({})).ok();
            self.cluster.send("DELETE", &format!("{SERVICES}/{}", self.service()), &json!({})).ok();
            self.cluster.wait_for_openapi(&self.group, false);
        }
        // Waiting closes the stub's input first.
        drop(self.stub.wait());
    }
}

/// What the stub answers at each path. The aggregator keeps a definition for as long as a path refers to it.
fn pages(group: &str, definitions: &Value) -> Value {
    let names = definitions.as_object().expect("a map of definitions").keys().enumerate();
    let path = |(index, name): (usize, &String)| {
        let found = json!({"description": "found", "schema": {"$ref": format!("#/definitions/{name}")}});
        (format!("/apis/{group}/v1/probes/{index}"), json!({"get": {"responses": {"200": found}}}))
    };
    let paths: Map<String, Value> = names.map(path).collect();
    let probes =
        json!({"name": "probes", "singularName": "probe", "kind": "Probe", "namespaced": false, "verbs": ["get"]});
    json!({
        "/openapi/v2": {"swagger": "2.0", "info": {"title": group, "version": "1"}, "paths": paths, "definitions": definitions},
        format!("/apis/{group}/v1"): {
            "apiVersion": "v1", "kind": "APIResourceList", "groupVersion": format!("{group}/v1"), "resources": [probes],
        },
    })
}

/// What shows whether a published schema harms objects that have nothing to do with it.
impl Cluster {
    /// What `kubectl get --raw /openapi/v2` prints.
    #[track_caller]
    pub fn openapi(&self) -> String {
        self.kubectl(&["get", "--raw", "/openapi/v2"]).run().ok().stdout
    }

    /// Waits until the paths of `group` are in `/openapi/v2`, or until they are not.
    #[track_caller]
    pub fn wait_for_openapi(&self, group: &str, is_present: bool) {
        let path = format!("\"/apis/{group}/");
        wait_until(&format!("/openapi/v2 to follow {group}"), || self.openapi().contains(&path) == is_present);
    }

    /// Plans an unrelated ConfigMap with Terraform.
    pub fn plan_bystander(&self) -> Run {
        Terraform::new(self).manifest("bystander", bystander().to_string()).command("plan").run()
    }

    /// Applies a `List` of an unrelated ConfigMap, as a dry run. For a `List`, kubectl reads `/openapi/v2`.
    pub fn apply_bystander(&self) -> Run {
        let (cache, list) = (Folder::new(), json!({"apiVersion": "v1", "kind": "List", "items": [bystander()]}));
        let apply = self.kubectl(&["apply", "--dry-run=server", "-f", "-", "--cache-dir"]).arg(cache.path());
        apply.stdin(list.to_string()).run()
    }
}

fn bystander() -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "bystander", "namespace": "default"}})
}
