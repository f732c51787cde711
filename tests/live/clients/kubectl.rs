//! kubectl agrees with its profile: on bad files, on the size limit to the byte, and on printer columns.

use crdgen_core::crd::size::{APPLY_LIMIT, apply_bytes};
use crdgen_engine::document::to_yaml;
use crdgen_engine::lint::{Options, lint_bytes};
use crdgen_tests::{Cluster, Folder, Program, Run, crdgen, tool};
use serde_json::{Value, json};

use super::cases::{CASES, Trial};

fn apply(file: impl Into<Vec<u8>>, flags: &[&str]) -> Run {
    Cluster::shared().kubectl(&["apply", "-f", "-"]).args(flags).stdin(file).run()
}

fn lint(crd: &Value) -> Run {
    crdgen!("lint", "-", "--profile=kubectl", "--format=json").stdin(crd.to_string()).run()
}

fn crd(group: &str, versions: Vec<Value>) -> Value {
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("widgets.{group}")},
        "spec": {"group": group, "scope": "Cluster", "names": {"kind": "Widget", "plural": "widgets"}, "versions": versions},
    })
}

fn version(number: usize, spec: &Value) -> Value {
    let schema = json!({"openAPIV3Schema": {"type": "object", "properties": {"spec": spec}}});
    json!({"name": format!("v{number}"), "served": true, "storage": number == 1, "schema": schema})
}

#[test]
fn bad_files_fail_and_repaired_ones_converge() {
    for case in CASES {
        let Trial::Kubectl(flags) = case.trial else { continue };
        apply(case.bad(), flags).fails_with(case.error);
        let repaired = case.repaired();
        apply(repaired.clone(), &[]).ok();
        apply(repaired.clone(), &[]).ok().says("unchanged");
        apply(repaired, &["--server-side", "--dry-run=server"]).ok();
    }
}

#[test]
fn the_apply_limit_is_right_to_the_byte() {
    let padded = |padding: usize| {
        let description = "<é>&\"\n\u{2028}\u{8}\u{1}😀".to_owned() + &"a".repeat(padding);
        let spec =
            json!({"type": "number", "description": description, "minimum": 1e-7, "maximum": 2.0, "example": 1e21});
        let mut crd = crd("size.example.com", vec![version(1, &spec)]);
        crd["metadata"]["annotations"] =
            json!({"owner": "<us>", "kubectl.kubernetes.io/last-applied-configuration": "{}"});
        crd["metadata"]["namespace"] = json!("ignored");
        crd["metadata"]["creationTimestamp"] = Value::Null;
        crd
    };
    let room = APPLY_LIMIT - apply_bytes(&padded(0));
    lint(&padded(room)).ok();
    apply(padded(room).to_string(), &["--dry-run=server"]).ok();
    lint(&padded(room + 1)).fails_with("apply-too-large");
    apply(padded(room + 1).to_string(), &["--dry-run=server"]).fails_with("Too long");
}

#[rustfmt::skip]
const COLUMNS: &[(&str, &str)] = &[
    ("string", ".spec.text"), ("string", ".spec.missing"), ("string", ".spec.text.inner"), ("string", ".spec"),
    ("integer", ".spec.text"), ("integer", ".spec.count"), ("number", ".spec.count"), ("boolean", ".spec.count"),
    ("date", ".spec.count"), ("integer", ".spec.list"), ("string", ".spec.open.any[0]"), ("string", ".spec.text "),
    ("date", ".metadata.creationTimestamp"), ("integer", ".metadata.name"), ("string", ".metadata.age"), ("string", ".kind"),
    ("string", r".spec.map.a\.b"), ("string", r".spec.map['a\.b']"), ("string", ".spec.map['a.b']"), ("string", ".spec['text']"),
    ("string", ".spec[\"text\"]"), ("string", ".spec.map.*"), ("string", "..text"), ("string", ".spec.text,.spec.count"),
    ("string", ".spec.list.key"), ("string", ".spec.list[0].key"), ("string", ".spec.list.[0].key"), ("string", ".spec.list[-1:].key"),
    ("string", ".spec.list[*].key"), ("string", ".spec.list[0,1].key"), ("string", ".spec.list[].key"), ("string", ".spec.list[0"),
    ("string", ".spec.list[first]"), ("string", ".spec.map[0]"), ("string", ".spec.list.length"), ("string", ".spec.text."),
    ("string", ".spec.list[?(@.key=='a')].key"), ("string", ".spec.list[?(@.key == \"a\")].key"), ("string", ".spec.list[?(@.key=a)].key"),
    ("string", ".spec.list[?(@.key==a)].key"), ("string", ".spec.list[?(@.key==true)].key"), ("string", ".spec.list[?(@.key)].key"),
    ("string", ".spec.list[?(@.kye=='a')].key"), ("string", ".spec.list[?(@.size>0)].key"), ("string", ".spec.list[?(@.size=='1')].key"),
    ("string", ".spec.list[?(@.key=~'a')].key"), ("string", ".spec.list[?(@.key=='a' || @.key=='b')].key"),
    ("string", ".spec.list[?(@.key!='b')].key"), ("string", ".spec.list[?@.key=='a'].key"), ("string", ".spec.text | length"),
    ("string", ".spec.list[?(@.size>0.5)].key"), ("string", ".spec.list[?(key=='a')].key"), ("string", ".spec.text}"),
];

/// Each column is in a version of its own, since one that does not parse takes the later ones with it.
#[test]
fn a_column_is_reported_exactly_when_kubectl_shows_nothing_in_it() {
    let (text, whole) = (json!({"type": "string"}), json!({"type": "integer"}));
    let spec = json!({"type": "object", "properties": {
        "text": text,
        "count": whole,
        "map": {"type": "object", "additionalProperties": text},
        "open": {"type": "object", "x-kubernetes-preserve-unknown-fields": true},
        "list": {"type": "array", "items": {"type": "object", "properties": {"key": text, "size": whole}}},
    }});
    let mut versions: Vec<Value> = (1..=COLUMNS.len()).map(|number| version(number, &spec)).collect();
    for (version, (kind, path)) in versions.iter_mut().zip(COLUMNS) {
        version["additionalPrinterColumns"] = json!([{"name": "Probe", "type": kind, "jsonPath": path}]);
    }
    let (cluster, crd) = (Cluster::shared(), crd("columns.example.com", versions));
    let list = json!([{"key": "a", "size": 1}, {"key": "b", "size": 2}]);
    let spec = json!({"text": "x", "count": 1, "map": {"a.b": "x"}, "open": {"any": ["x"]}, "list": list});
    let widget =
        json!({"apiVersion": "columns.example.com/v1", "kind": "Widget", "metadata": {"name": "one"}, "spec": spec});
    cluster.send("POST", &cluster.install(&crd), &widget).ok();

    let findings = lint(&crd).ok().findings();
    let mut disagreements = Vec::new();
    for (index, column) in COLUMNS.iter().enumerate() {
        let resource = format!("widgets.v{}.columns.example.com", index + 1);
        let table = cluster.kubectl(&["get", &resource]).run().ok().stdout;
        let seen = match table.split_whitespace().collect::<Vec<&str>>()[..] {
            ["NAME", "one"] => Some("column-path-syntax"),
            ["NAME", "PROBE", "one"] => Some("blank-column"),
            _ => None,
        };
        let place = format!("spec.versions[{index}].");
        let finding = findings.iter().find(|finding| finding["path"].as_str().unwrap().starts_with(&place));
        if finding.and_then(|finding| finding["rule"].as_str()) != seen {
            disagreements.push(format!("{column:?}: kubectl shows {table:?}, and lint says {finding:?}"));
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}

#[rustfmt::skip]
const SPELLINGS: &[&str] = &[
    "a:\tb", "a: b\t", "a: [1,\t2]", "a: [\n\t1,\n]", "a: \"x\n\ty\"", "a: 1\n\t\nb: 2", "a: 1\n \t\nb: 2", "a: '1'\n \t\nb: 2",
    "a: 1\n\t# c\nb: 2", "a: 1\n  \t# c\nb: 2", "a: 1 # c\n  \t\nb: 2", "a:\n  b: 1\n  \t\n  c: 2", "a:\n  b: 1\n   \t\n  c: 2",
    "a:\n \t\n  b: 1", "a:\n-\tb", "a:\n- \tb", "a:\n- b\n \t\n- c", "a:\n- b\n-\tc", "a: |\n  \tx\n  y", "a: |2\n  \tx\n  y",
    "a: |\n  x\n  \ty", "a: |\n  x\n  -\ty", "a: |\n  x\n  \t\nb: 1", "a: |\n  x\n\t\nb: 1", "a: x\n  \ty", "a: {}\n\t\nb: 1",
    "a: 1\n---\t", "a: b?", "a: {b: c?}", "a: {b?: c}", "a: ['b?']", "a: [b:c]", "a: [+, -]", "a: \"it\\'s\"", "a: \"b\"#c",
    "a: [b]#c", "a: 1\n---#c", "a: \"\\d\"",
];

/// Each spelling follows a whole CRD. The fields that it adds are unknown, which only the server would mind.
#[test]
fn a_spelling_is_refused_exactly_when_kubectl_cannot_read_it() {
    let head = to_yaml(&crd("example.com", vec![version(1, &json!({"type": "string"}))]));
    let folder = Folder::new();
    let mut disagreements = Vec::new();
    for spelling in SPELLINGS {
        let file = format!("{head}{spelling}\n");
        let kubectl = Program::new(tool("bin/kubectl")).env("KUBECONFIG", folder.write("kubeconfig", ""));
        let read = kubectl.args(["label", "--local", "-f", "-", "a=b"]).stdin(file.clone()).run();
        let findings = lint_bytes(file.as_bytes(), &Options::default()).findings;
        let refusal = findings.iter().find(|it| ["invalid-syntax", "unreadable-yaml"].contains(&it.rule.name));
        if read.succeeded() == refusal.is_some() {
            disagreements.push(format!("{spelling:?}: kubectl says {:?}, and lint {refusal:?}", read.stderr));
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}
