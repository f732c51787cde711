//! `validate`: beside a real server, and as its input grows.

use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use crdgen_engine::document::{Source, to_yaml};
use crdgen_tests::{Cluster, Folder, Program};
use serde_json::{Value, json};

use crate::lint::files;
use crate::measure::{once, side_by_side};

/// Gateway API's HTTPRoute has some ninety CEL rules, so it is about the dearest kind to validate.
fn route_crd(corpus: &Path) -> PathBuf {
    let is_route = |path: &PathBuf| path.to_string_lossy().ends_with("httproutes.yaml");
    files(corpus).into_iter().find(is_route).expect("a file of the folder is named …httproutes.yaml")
}

fn route(number: usize) -> Value {
    let backend = |name: &str, weight: u32| json!({"name": format!("{name}-{number}"), "port": 8080, "weight": weight});
    let header =
        json!({"type": "RequestHeaderModifier", "requestHeaderModifier": {"add": [{"name": "x-route", "value": "a"}]}});
    json!({
        "apiVersion": "gateway.networking.k8s.io/v1",
        "kind": "HTTPRoute",
        "metadata": {"name": format!("route-{number}"), "namespace": "default"},
        "spec": {
            "parentRefs": [{"name": "edge", "sectionName": "https"}],
            "hostnames": [format!("app-{number}.example.com")],
            "rules": [
                {
                    "matches": [{"path": {"type": "PathPrefix", "value": format!("/api/{number}")}, "method": "GET"}],
                    "filters": [header],
                    "backendRefs": [backend("stable", 90), backend("canary", 10)],
                },
                {"backendRefs": [backend("site", 1)]},
            ],
        },
    })
}

/// Written as it is made, because a child's peak memory starts at its parent's.
fn routes(folder: &Folder, count: usize) -> PathBuf {
    let path = folder.join(&format!("{count}.yaml"));
    let mut file = BufWriter::new(File::create(&path).expect("a writable folder"));
    (0..count).for_each(|number| write!(file, "---\n{}", to_yaml(&route(number))).expect("a writable file"));
    path
}

pub fn against_kubectl(binary: &Path, corpus: &Path) {
    let (folder, crd) = (Folder::new(), route_crd(corpus));
    let [few, many] = [5_000, 50_000].map(|count| routes(&folder, count));
    let validate = |routes: &Path| {
        once(Program::new(binary).arg("validate").arg(routes).arg("--crds").arg(&crd).dir(&folder), &[0])
    };
    let [small, large] = side_by_side(3, || validate(&few), || validate(&many));
    println!("validate, 5,000 HTTPRoutes: {small}");
    println!("validate, 50,000: {large}; {:.1} times as long", large.seconds / small.seconds);

    let cluster = Cluster::start();
    let source = Source::read(&fs::read(&crd).expect("the CRD's file")).expect("the CRD parses");
    cluster.install(source.crds().next().expect("a CRD").value);
    let theirs = once(cluster.kubectl(&["create", "--dry-run=server", "--filename"]).arg(&few), &[0]);
    println!("kubectl create --dry-run=server, 5,000: {theirs}; {:.1} times as long", theirs.seconds / small.seconds);
}
