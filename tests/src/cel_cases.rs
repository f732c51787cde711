//! The table of CEL rules and their verdicts in `fixtures/cel-cases.txt`, whose first lines give its format.

use crdgen_core::crd::KubeVersion;
use crdgen_engine::document::Source;
use serde_json::{Value, json};

pub struct Case {
    pub line: &'static str,
    pub crd: Value,
    /// What a finding on some version must say.
    pub words: &'static str,
    verdicts: &'static str,
}

impl Case {
    /// `ok`, or the name of the lint rule that reports it, without `cel-`.
    pub fn verdict(&self, version: KubeVersion) -> &'static str {
        verdict_on(self.verdicts, version)
    }
}

/// The one of `verdicts` that holds on `version`. In `a 31:b`, that is `a` before 1.31 and then `b`.
pub fn verdict_on(verdicts: &'static str, version: KubeVersion) -> &'static str {
    let mut latest_first = verdicts.rsplit(' ').map(|part| part.split_once(':').unwrap_or(("0", part)));
    let holds = |(minor, _): &(&str, &str)| minor.parse().is_ok_and(|minor| version >= KubeVersion(minor));
    latest_first.find(holds).expect("a verdict").1
}

/// A value that is written in YAML on one line.
pub fn yaml(text: &str) -> Value {
    let source = Source::read(format!("value: {text}").as_bytes()).unwrap_or_else(|_| panic!("not YAML: {text}"));
    source.documents[0].value["value"].clone()
}

pub fn all() -> Vec<Case> {
    let (mut cases, mut schema) = (Vec::new(), String::new());
    for line in
        include_str!("../fixtures/cel-cases.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        if let Some(root) = line.strip_prefix("root ") {
            root.clone_into(&mut schema);
        } else if let Some(spec) = line.strip_prefix("spec ") {
            schema = format!("{{type: object, properties: {{spec: {spec}}}}}");
        } else {
            let mut columns = line.split(" ;; ");
            let [verdicts, rule, words] = [(); 3].map(|()| columns.next().unwrap_or_default());
            let entry =
                rule.strip_prefix("entry ").map_or_else(|| json!({"rule": repeated(rule)}).to_string(), str::to_owned);
            let text = schema.replace("RULE", &format!("x-kubernetes-validations: [{entry}]"));
            cases.push(Case { line, crd: crd(&yaml(&text)), words, verdicts });
        }
    }
    cases
}

/// Spells out each `«3×text»`.
pub fn repeated(rule: &str) -> String {
    let spell = |(position, part): (usize, &str)| match part.split_once('×') {
        Some((count, text)) if position % 2 == 1 => text.repeat(count.parse().expect("a count")),
        _ => part.to_owned(),
    };
    rule.split(['«', '»']).enumerate().map(spell).collect()
}

/// A CRD with that schema.
pub fn crd(schema: &Value) -> Value {
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": "rules.cel.example.com"},
        "spec": {
            "group": "cel.example.com",
            "scope": "Cluster",
            "names": {"plural": "rules", "kind": "Rule"},
            "versions": [{"name": "v1", "served": true, "storage": true, "schema": {"openAPIV3Schema": schema}}],
        },
    })
}
