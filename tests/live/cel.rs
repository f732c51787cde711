//! Generated CEL against the real server: the same verdict, the same cost and the same value.
//!
//! For a longer run, set `CEL_CASES`, `CEL_SEED` and `CEL_VERSIONS` (such as `1.29,1.34`).

mod generate;

use std::collections::HashMap;

use crdgen_core::crd::{KubeVersion, Located, SchemaNodes};
use crdgen_core::server::cel::{self, Fault};
use crdgen_tests::{Cluster, cel_cases};
use generate::Generator;
use serde_json::{Value, json};

const BUDGET: u64 = 10_000_000;

fn setting(name: &str, default: &str) -> String {
    std::env::var(name).unwrap_or_else(|_| default.to_owned())
}

#[test]
fn rules_get_the_servers_verdicts_costs_and_values() {
    let (count, seed): (_, u64) =
        (setting("CEL_CASES", "200").parse().unwrap(), setting("CEL_SEED", "1").parse().unwrap());
    let mut misses = Vec::new();
    for minor in setting("CEL_VERSIONS", "1.29,1.34").split(',') {
        let version: KubeVersion = minor.parse().unwrap();
        let own = (version != KubeVersion::default()).then(|| Cluster::start_version(minor));
        let server = Server { cluster: own.as_ref().unwrap_or_else(|| Cluster::shared()), version };
        let mut generator = Generator::new(seed + u64::from(version.0));
        misses.extend(server.confirm_table());
        misses.extend(server.compare_costs(&mut generator, count));
        misses.extend(server.compare_values(&mut generator, count));
        misses.extend(server.compare_running_costs(&mut generator, count / 8));
    }
    assert!(misses.is_empty(), "{} misses:\n{}", misses.len(), misses.join("\n"));
}

struct Server<'c> {
    cluster: &'c Cluster,
    version: KubeVersion,
}

impl Server<'_> {
    /// The table that the offline tests hold crdgen to must be the server's too.
    fn confirm_table(&self) -> Vec<String> {
        let wrong = cel_cases::all().into_iter().filter_map(|case| {
            let reply = self.cluster.dry_run(&case.crd);
            let is_wrong = reply.is_success() != (case.verdict(self.version) == "ok");
            is_wrong
                .then(|| format!("{} table of {:.200}\n  theirs: {:.600}", self.version, case.line, reply.message()))
        });
        wrong.collect()
    }

    /// What the server says of each schema, as a property of one CRD among others; empty if it accepts it.
    fn complaints(&self, schemas: &[Value]) -> Vec<String> {
        if schemas.len() > 25 {
            return schemas.chunks(25).flat_map(|batch| self.complaints(batch)).collect();
        }
        let properties: HashMap<_, _> =
            schemas.iter().enumerate().map(|(n, schema)| (format!("case{n}"), schema)).collect();
        let reply = self.cluster.dry_run(&cel_cases::crd(&json!({"type": "object", "properties": properties})));
        match (reply.status, schemas) {
            (201 | 422, _) => {}
            (status, [_]) => return vec![format!("status {status}")],
            // One rule has made the server panic.
            _ => return schemas.chunks(1).flat_map(|one| self.complaints(one)).collect(),
        }
        let causes = reply.body["details"]["causes"].as_array().map_or(&[][..], Vec::as_slice);
        let about = |n| {
            let own = causes
                .iter()
                .filter(|cause| cause["field"].as_str().is_some_and(|at| at.contains(&format!("[case{n}]"))));
            let messages = own.filter_map(|cause| cause["message"].as_str());
            messages.filter(|message| !message.contains("contributed to")).collect()
        };
        (0..schemas.len()).map(about).collect()
    }

    /// The cost of the one rule in `schema`, or why it does not compile.
    fn cost(&self, schema: &Value) -> Result<u64, String> {
        let root = json!({"type": "object", "properties": {"case": schema}});
        let costs = cel::costs(&SchemaNodes::new([Located::root(&root)]), self.version);
        costs
            .first()
            .map(|(_, cost)| *cost)
            .ok_or_else(|| format!("{:?}", self.problems(schema).first().map(|it| &it.message)))
    }

    fn problems(&self, schema: &Value) -> Vec<cel::Problem> {
        let root = json!({"type": "object", "properties": {"case": schema}});
        cel::check(&SchemaNodes::new([Located::root(&root)]), self.version)
    }

    /// The server tells a cost to six decimals when it is a little over the budget. So each rule goes in a map
    /// with as many entries as take it there, by our estimate.
    fn compare_costs(&self, generator: &mut Generator, count: usize) -> Vec<String> {
        let (mut rules, mut schemas) = (Vec::new(), Vec::new());
        for number in 0..count {
            let mut rule = generator.expression("bool");
            if number % 8 == 0 {
                rule = generator.damage(&rule);
            }
            let mut schema = generator.schema(&rule);
            schema["x-kubernetes-validations"] = json!([{"rule": rule}]);
            let entries = self.cost(&schema).map_or(1, |cost| BUDGET / cost.max(1) + 1);
            let mut map = json!({"type": "object", "additionalProperties": schema});
            if number % 10 > 0 {
                map["maxProperties"] = entries.into();
            }
            rules.push(rule);
            schemas.push(map);
        }
        let (mut misses, mut compiled) = (Vec::new(), 0);
        for ((rule, schema), theirs) in rules.iter().zip(&schemas).zip(self.complaints(&schemas)) {
            let ours = self.cost(schema);
            compiled += usize::from(ours.is_ok());
            let agrees = match ours.as_ref().map(|cost| *cost as f64 / BUDGET as f64) {
                Err(_) => !theirs.is_empty() && !theirs.contains("exceeds budget"),
                Ok(..=1.0) => theirs.is_empty(),
                Ok(factor @ ..1.5) => theirs.contains(&format!("factor of {factor:.6}x")),
                Ok(factor @ ..=100.0) => theirs.contains(&format!("factor of {factor:.1}x")),
                Ok(_) => theirs.contains("more than 100x"),
            };
            if !agrees {
                misses.push(format!(
                    "{} cost of {rule}\n  ours: {ours:?}\n  theirs: {theirs}\n  schema: {schema}",
                    self.version
                ));
            }
        }
        println!("{}: {count} rules, {compiled} compile, {} misses", self.version, misses.len());
        assert!(compiled > count / 4, "too few rules compile to compare their costs");
        misses
    }

    /// The server tells a value by putting it in the message for a default that fails. Ours must then equal it.
    fn compare_values(&self, generator: &mut Generator, count: usize) -> Vec<String> {
        let with_rule = |schema: &Value, rule: Value| {
            let mut schema = schema.clone();
            schema["x-kubernetes-validations"] = json!([rule]);
            schema
        };
        let (mut cases, mut questions) = (Vec::new(), Vec::new());
        while cases.len() < count {
            let kind = generator.pick(&["bool", "bool", "int", "string", "string", "double", "duration", "timestamp"]);
            let text = format!("'<<' + string({}) + '>>'", generator.expression(kind).replace("oldSelf", "self"));
            let mut schema = generator.schema(&text);
            schema["default"] = generator.value(&schema);
            if self.cost(&with_rule(&schema, json!({"rule": format!("{text} != ''")}))).is_ok() {
                questions.push(with_rule(&schema, json!({"rule": "false", "messageExpression": text})));
                cases.push((text, schema));
            }
        }
        let (mut misses, mut valued) = (Vec::new(), 0);
        for ((text, schema), theirs) in cases.iter().zip(self.complaints(&questions)) {
            let value = theirs.find("<<").filter(|_| theirs.ends_with(">>")).map(|start| &theirs[start..]);
            let rule = format!("{text} == {}", json!(value.unwrap_or_default()));
            let problems = self.problems(&with_rule(schema, json!({"rule": rule})));
            let ours = problems.iter().find(|problem| problem.fault != Fault::Cost).map(|problem| &problem.message);
            valued += usize::from(value.is_some());
            let agrees = ours.map_or(value.is_some(), |message| value.is_none() && message.starts_with("the rule"));
            if !agrees {
                let default = &schema["default"];
                misses.push(format!(
                    "{} value of {text}\n  ours: {ours:?}\n  theirs: {theirs}\n  self: {default}",
                    self.version
                ));
            }
        }
        println!("{}: {count} expressions, {valued} have a value, {} misses", self.version, misses.len());
        assert!(valued > count / 4, "too few expressions have a value");
        misses
    }

    /// The server tells only whether a run costs more than 1,000,000. So each rule first spends as much as takes it
    /// exactly there by our count, and then one more.
    fn compare_running_costs(&self, generator: &mut Generator, count: usize) -> Vec<String> {
        let (mut misses, mut compared) = (Vec::new(), 0);
        while compared < count {
            let rule = generator.expression("bool");
            let mut schema = generator.schema(&rule);
            schema["default"] = generator.value(&schema);
            let padded = |padding: usize| {
                let spend = format!("'«9990×a»'.contains('«10000×a»') || '«{}×a»'.startsWith('b')", 10 * padding);
                let mut schema = schema.clone();
                let rule = format!("{} || ({rule}) || true", cel_cases::repeated(&spend));
                schema["x-kubernetes-validations"] = json!([{"rule": rule}]);
                schema
            };
            if !self.problems(&padded(0)).is_empty() {
                continue;
            }
            compared += 1;
            let paddings: Vec<usize> = (0..=1001).collect();
            let too_much = paddings.partition_point(|padding| self.problems(&padded(*padding)).is_empty());
            let [at_limit, past_it] =
                [too_much - 1, too_much].map(|padding| self.complaints(&[padded(padding)]).remove(0));
            if !at_limit.is_empty() || !past_it.contains("cost limit exceeded") {
                let side = if at_limit.is_empty() { "less" } else { "more" };
                let (ours, default) = (1001 - too_much, &schema["default"]);
                misses.push(format!(
                    "{} running {rule}\n  ours: {ours}, theirs: {side}\n  self: {default}",
                    self.version
                ));
            }
        }
        println!("{}: {count} runs, {} misses", self.version, misses.len());
        misses
    }
}
