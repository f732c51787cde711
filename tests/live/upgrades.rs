//! What `diff` calls compatible, tried on the real server.

use std::collections::BTreeSet;

use crdgen_core::crd::KubeVersion;
use crdgen_engine::diff::diff;
use crdgen_engine::finding::Level;
use crdgen_tests::{Cluster, field_changes, widget_crd};
use fastrand::Rng;
use serde_json::{Value, json};

/// Whether `after` is `before` with more fields.
fn only_gains(before: &Value, after: &Value) -> bool {
    match (before, after) {
        (Value::Object(fields), _) => {
            fields.iter().all(|(name, field)| after.get(name).is_some_and(|it| only_gains(field, it)))
        }
        (Value::Array(a), Value::Array(b)) => a.len() == b.len() && a.iter().zip(b).all(|(a, b)| only_gains(a, b)),
        _ => before == after,
    }
}

/// The offline suite holds `diff` to the labels of `fixtures/upgrades/fields.yaml`.
#[test]
fn witnesses_and_examples_break_and_nothing_breaks_a_compatible_change() {
    let (cluster, cases) = (Cluster::shared(), field_changes());
    let witnesses: Vec<&Value> = cases.iter().filter_map(|case| case.get("witness")).collect();
    let mut wrong = Vec::new();
    // Each change has a field of its own, inside an object that keeps its default from reaching the other requests.
    let [old, new] = ["old", "new"].map(|side| {
        let holder = |case: &Value| json!({"type": "object", "properties": {"value": case[side]}});
        let fields = cases.iter().enumerate().map(|(index, case)| (format!("f{index}"), holder(case))).collect();
        let group = format!("{side}.upgrades.example.com");
        (cluster.install(&widget_crd(&group, fields)), format!("{group}/v1"))
    });
    let stored = |(path, api_version): &(String, String), validation: &str, spec: &Value| {
        let manifest = json!({"apiVersion": api_version, "kind": "Widget", "metadata": {"name": "a"}, "spec": spec});
        let reply = cluster.send("POST", &format!("{path}?dryRun=All&fieldValidation={validation}"), &manifest);
        reply.is_success().then(|| reply.body["spec"].clone())
    };

    for (index, case) in cases.iter().enumerate() {
        let breaks = |holder: Value| {
            let spec = json!({format!("f{index}"): holder});
            let Some(before) = stored(&old, "Strict", &spec) else { return false };
            let is_kept =
                |after: Value| if case["gains"] == true { only_gains(&before, &after) } else { before == after };
            !stored(&new, "Ignore", &spec).is_some_and(is_kept)
        };
        let [before, after] = ["old", "new"].map(|side| widget_crd("example.com", json!({"value": case[side]})));
        let changes = diff(&[&before], &[&after], KubeVersion::default());
        for example in changes.iter().filter_map(|change| change.example.as_ref()).filter(|it| it.earlier.is_empty()) {
            if !breaks(example.resource["spec"].clone()) {
                wrong.push(format!("the example {} is false for {case}", example.resource["spec"]));
            }
        }
        match case.get("witness") {
            Some(witness) if !breaks(json!({"value": witness})) => wrong.push(format!("not broken: {case}")),
            Some(_) => {}
            None => {
                let holders = witnesses.iter().map(|value| json!({"value": value})).chain([json!({})]);
                wrong.extend(
                    holders.filter(|holder| breaks(holder.clone())).map(|holder| format!("{holder} breaks {case}")),
                );
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// A condition on an object with the number `n`, the nullable string `s` and the list of numbers `l`.
fn condition(rng: &mut Rng, depth: usize) -> String {
    let (k, op) = (rng.u8(..3), ["<", "<=", "==", "!=", ">", ">="][rng.usize(..6)]);
    let field = ["n", "s", "l"][rng.usize(..3)];
    match rng.u8(..if depth < 2 { 20 } else { 12 }) {
        0 | 1 => format!("has(self.{field})"),
        2 => format!("self.n {op} {k}"),
        3 => format!("{k} {op} size(self.{})", ["s", "l"][rng.usize(..2)]),
        4 => format!("self.?n.orValue(1) {op} {k}"),
        5 => format!("self.n {op} size(self.l)"),
        6 => format!("self.s.{}('a')", ["startsWith", "endsWith", "matches"][usize::from(k)]),
        7 => ["self.s == 'a'", "self.s in ['', 'a']", "self.?s.hasValue()"][usize::from(k)].to_owned(),
        8 | 9 => format!("self.l.{}(x, x {op} {k})", ["all", "exists", "exists_one"][rng.usize(..3)]),
        10 => format!("self.l.{}(x, x {op} self.n)", ["all", "exists"][rng.usize(..2)]),
        11 => format!("[has(self.n), has(self.s), has(self.l)].filter(x, x).size() {op} {k}"),
        12 | 13 => format!("!({})", condition(rng, depth + 1)),
        14 => format!("({} ? {} : {})", condition(rng, 2), condition(rng, 2), condition(rng, 2)),
        _ => {
            let joint = ["&&", "||", "||", "=="][rng.usize(..4)];
            format!("(({}) {joint} ({}))", condition(rng, depth + 1), condition(rng, depth + 1))
        }
    }
}

#[test]
fn a_random_rule_that_is_called_implied_refuses_nothing_new() {
    let object = |rule: &str| {
        let list = json!({"type": "array", "maxItems": 4, "items": {"type": "integer"}});
        let properties =
            json!({"n": {"type": "integer"}, "s": {"type": "string", "maxLength": 4, "nullable": true}, "l": list});
        json!({"type": "object", "properties": properties, "x-kubernetes-validations": [{"rule": rule}]})
    };
    let is_compatible = |[old, new]: &[String; 2]| {
        let [old, new] = [old, new].map(|rule| widget_crd("example.com", json!({"f": object(rule)})));
        diff(&[&old], &[&new], KubeVersion::default()).iter().all(|change| change.level != Level::Error)
    };
    let mut rng = Rng::with_seed(1);
    let pairs = std::iter::repeat_with(|| [condition(&mut rng, 0), condition(&mut rng, 0)]);
    let pairs: Vec<[String; 2]> = pairs.take(3000).filter(is_compatible).take(90).collect();
    assert!(pairs.len() > 50, "only {} implied rules", pairs.len());

    // One request tries a value on every rule, as the server names each field that it refuses.
    let cluster = Cluster::shared();
    let refusals = [0, 1].map(|side| {
        let group = format!("side{side}.rules.example.com");
        let fields = pairs.iter().enumerate().map(|(index, pair)| (index.to_string(), object(&pair[side]))).collect();
        let path = cluster.install(&widget_crd(&group, fields));
        move |value: &Value| -> BTreeSet<String> {
            let spec: Value = (0..90).map(|index| (index.to_string(), value.clone())).collect();
            let manifest =
                json!({"apiVersion": format!("{group}/v1"), "kind": "Widget", "metadata": {"name": "a"}, "spec": spec});
            let reply = cluster.send("POST", &format!("{path}?dryRun=All"), &manifest);
            let causes = reply.body["details"]["causes"].as_array().into_iter().flatten();
            causes.map(|cause| cause["field"].as_str().unwrap().to_owned()).collect()
        }
    });
    let mut accepted = 0;
    for _ in 0..150 {
        let choices = [
            ("n", json!([-1, 0, 1, 2, 3])),
            ("s", json!([null, "", "a", "ab", "bba"])),
            ("l", json!([[], [0], [1, 1], [0, 2], [3, 2, 1]])),
        ];
        let value: Value =
            choices.iter().filter_map(|(name, values)| Some((*name, values.get(rng.usize(..7))?.clone()))).collect();
        let (before, after) = (refusals[0](&value), refusals[1](&value));
        let lost: Vec<_> =
            after.difference(&before).map(|field| &pairs[field["spec.".len()..].parse::<usize>().unwrap()]).collect();
        assert!(lost.is_empty(), "{value} is now refused: {lost:#?}");
        accepted += pairs.len() - before.len();
    }
    assert!((1000..150 * pairs.len()).contains(&accepted), "{accepted} values were accepted");
}
