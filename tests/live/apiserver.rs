//! The apiserver profile against real servers.
//!
//! For a longer or different comparison, set `CRDGEN_MUTANTS` (a count), `CRDGEN_SEED`, and `CRDGEN_SERVERS` (minor
//! versions in the tools folder, such as `1.30,1.33`).

mod accepted;
mod mutants;

use crdgen_core::crd::{KubeVersion, Schema};
use crdgen_core::server::Validator;
use crdgen_engine::document::{Source, to_yaml};
use crdgen_engine::finding::{Level, Profile, Rule};
use crdgen_engine::lint;
use crdgen_tests::{CRDS, Cluster, Folder, crdgen, kites, lint_for_server, repository};
use mutants::Mutants;
use serde_json::{Value, json};

/// A CRD in the group `<name>.apiserver.example.com`, with `schema` as its `spec`.
fn crd_with(name: &str, schema: Value) -> Value {
    kites(&format!("{name}.apiserver.example.com"), json!({"type": "object", "properties": {"spec": schema}}))
}

fn first_error(crd: &Value, version: KubeVersion) -> Option<String> {
    let findings = lint_for_server(crd, version).findings;
    findings.into_iter().find(|finding| finding.level == Level::Error).map(|error| error.message)
}

fn setting<T: std::str::FromStr<Err: std::fmt::Debug>>(name: &str, default: &str) -> T {
    std::env::var(name).as_deref().unwrap_or(default).parse().unwrap()
}

/// Runs `compare` on each server, and fails with all the disagreements that it returns.
fn on_each_server(compare: impl Fn(&Cluster, KubeVersion, Mutants, usize) -> Vec<String>) {
    let mut misses = Vec::new();
    for minor in setting::<String>("CRDGEN_SERVERS", "1.34,1.31,1.29").split(',') {
        let version: KubeVersion = minor.parse().unwrap();
        let own = (version != KubeVersion::default()).then(|| Cluster::start_version(minor));
        let cluster = own.as_ref().unwrap_or_else(|| Cluster::shared());
        let mutants = Mutants::new(setting::<u64>("CRDGEN_SEED", "0") * 100 + u64::from(version.0));
        let found = compare(cluster, version, mutants, setting("CRDGEN_MUTANTS", "400"));
        misses.extend(found.into_iter().map(|miss| format!("{version} {miss}")));
    }
    assert!(misses.is_empty(), "{} disagreements:\n{}", misses.len(), misses.join("\n"));
}

#[test]
fn mutated_crds_and_values_get_the_servers_verdict() {
    on_each_server(|cluster, version, mut mutants, count| {
        [compare_crds(cluster, version, &mut mutants, count), compare_values(cluster, version, &mut mutants, count / 2)]
            .concat()
    });
}

fn compare_crds(cluster: &Cluster, version: KubeVersion, mutants: &mut Mutants, count: usize) -> Vec<String> {
    let (mut misses, mut accepted) = (Vec::new(), 0);
    for crd in (0..count).map(|_| mutants.crd()) {
        let (reply, findings) = (cluster.dry_run(&crd), lint_for_server(&crd, version).findings);
        let error = findings.iter().find(|finding| finding.level == Level::Error);
        let we_warn =
            findings.iter().any(|finding| finding.rule.name == "unknown-format" && finding.level == Level::Warning);
        let it_warns = reply.warnings.iter().any(|warning| warning.contains("unrecognized format"));
        accepted += usize::from(reply.is_success());
        if reply.is_success() == error.is_some() || (reply.is_success() && we_warn != it_warns) {
            misses.push(format!(
                "ours: {:?}; server: {:?} {:?}; {crd}",
                error.map(|it| &it.message),
                reply.message(),
                reply.warnings
            ));
        }
    }
    assert!((count / 4..count * 3 / 4).contains(&accepted), "{accepted} of {count} accepted is too one-sided");
    misses
}

/// Installs many schemas as the fields of one CRD, and sends a value for each.
fn compare_values(cluster: &Cluster, version: KubeVersion, mutants: &mut Mutants, count: usize) -> Vec<String> {
    let usable = |(schema, _): &(Value, Value)| {
        schema["default"].is_null() && first_error(&crd_with("values", schema.clone()), version).is_none()
    };
    let cases: Vec<(Value, Value)> =
        std::iter::repeat_with(|| mutants.schema_and_value()).filter(usable).take(count).collect();
    let mut misses = Vec::new();
    for (batch, cases) in cases.chunks(200).enumerate() {
        let fields = cases.iter().enumerate().map(|(index, (schema, _))| (format!("f{index}"), schema.clone()));
        let spec = json!({"type": "object", "properties": Value::from_iter(fields)});
        let crd = crd_with(&format!("values{batch}"), spec.clone());
        let url = format!("{}?dryRun=All", cluster.install(&crd));
        let validator = Validator::new(Schema::new(&spec), version);
        for (index, (schema, value)) in cases.iter().enumerate() {
            let (api_version, sent) =
                (format!("{}/v1", crd["spec"]["group"].as_str().unwrap()), json!({format!("f{index}"): value}));
            let resource = json!({"apiVersion": api_version, "kind": "Kite", "metadata": {"name": "a"}, "spec": sent});
            let (reply, ours) = (cluster.send("POST", &url, &resource), validator.admit(&sent));
            let stored = reply.is_success().then(|| as_doubles(&reply.body["spec"]));
            if stored != ours.stored().map(as_doubles) {
                misses.push(format!("ours: {ours:?}; server: {:?} {stored:?}; {value} at {schema}", reply.message()));
            }
        }
    }
    misses
}

/// The server answers `1` for `1.0`.
fn as_doubles(value: &Value) -> Value {
    match value {
        Value::Number(number) => json!(number.as_f64()),
        Value::Array(items) => items.iter().map(as_doubles).collect(),
        Value::Object(members) => members.iter().map(|(name, member)| (name.clone(), as_doubles(member))).collect(),
        other => other.clone(),
    }
}

#[test]
fn the_server_refuses_the_fixture_of_each_error_and_accepts_that_of_each_warning() {
    // The first needs etcd, and the second an older server. The server stores the others, and they fail later.
    const TRIED_ELSEWHERE: [&str; 4] = ["too-large-to-store", "cel-too-new", "lossy-versions", "name-clash"];
    let is_ours = |rule: &&Rule| rule.profiles == [Profile::Apiserver];
    for rule in lint::rules().filter(is_ours).filter(|rule| !TRIED_ELSEWHERE.contains(&rule.name)) {
        let text = std::fs::read(repository().join(format!("tests/fixtures/rules/{}.yaml", rule.name))).unwrap();
        let reply = Cluster::shared().dry_run(&Source::read(&text).unwrap().documents[0].value);
        assert_eq!(reply.is_success(), rule.level != Level::Error, "{}: {}", rule.name, reply.message());
    }
}

/// `lint` and the real kubectl both fail on `bad` and pass `good`, which then stores `value`.
fn fails_then_works(rule: &str, refusal: &str, bad: &Value, good: &Value, value: &Value) {
    let (cluster, folder) = (Cluster::shared(), Folder::new());
    let lint = |crd: &Value| crdgen!("lint", "--format", "json", folder.write("crd.json", crd.to_string())).run();
    let apply = |object: &Value| cluster.kubectl(&["apply", "-f", "-"]).stdin(object.to_string()).run();
    assert!(lint(bad).exits(1).rules().contains(&rule.to_owned()));
    apply(bad).fails_with(refusal);
    lint(good).ok();
    apply(good).ok();

    let api_version = format!("{}/v1", good["spec"]["group"].as_str().unwrap());
    let resource = json!({"apiVersion": api_version, "kind": "Kite", "metadata": {"name": "a"}, "spec": value});
    assert_eq!(&cluster.send("POST", &cluster.served(good), &resource).ok()["spec"], value);
}

#[test]
fn a_tuple_installs_only_with_one_items_schema() {
    let bad = json!({"type": "array", "items": [{"type": "string"}, {"type": "integer"}]});
    let good = json!({"x-kubernetes-preserve-unknown-fields": true, "minItems": 2, "maxItems": 2});
    let refusal = "items must be a schema object and not an array";
    fails_then_works("tuple-items", refusal, &crd_with("tuple", bad), &crd_with("tuple", good), &json!(["a", 1]));
}

#[test]
fn a_set_of_claims_installs_once_it_is_keyed() {
    let fields = json!({"name": {"type": "string"}, "request": {"type": "string"}});
    let items = json!({"type": "object", "required": ["name"], "properties": fields});
    let claims = json!({"type": "array", "x-kubernetes-list-type": "set", "items": items});
    let bad = crd_with("claims", json!({"type": "object", "properties": {"claims": claims}}));
    let folder = Folder::new();
    crdgen!("fix", "--in-place", folder.write("crd.yaml", to_yaml(&bad))).run().ok();
    let good = &Source::read(folder.read("crd.yaml").as_bytes()).unwrap().documents[0].value;
    let refusal = "must be atomic as item of a list with x-kubernetes-list-type=set";
    fails_then_works("non-atomic-set", refusal, &bad, good, &json!({"claims": [{"name": "a"}, {"name": "b"}]}));
}

#[test]
fn the_size_limit_is_where_etcd_has_it() {
    // The server publishes each schema, so these would slow the other tests on a shared one.
    let cluster = Cluster::start();
    for (name, versions, bytes, fits) in [
        ("under", 1, 1_571_500, true),
        ("over", 1, 1_572_500, false),
        ("twice", 2, 1_500_000, true),
        ("thrice", 3, 1_100_000, false),
    ] {
        let mut crd = crd_with(name, json!({"type": "string", "description": "x".repeat(bytes)}));
        for number in 2..=versions {
            let mut version = crd["spec"]["versions"][0].clone();
            (version["name"], version["storage"]) = (json!(format!("v{number}")), json!(false));
            crd["spec"]["versions"].as_array_mut().unwrap().push(version);
        }
        let reply = cluster.send("POST", CRDS, &crd);
        assert_eq!(reply.is_success(), fits, "{name}: {}", reply.message());
        assert_eq!(first_error(&crd, KubeVersion::default()).is_none(), fits, "{name}");
    }
}
