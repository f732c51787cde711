//! The table of writes and their verdicts in `fixtures/admission-cases.txt`, whose first lines give its format.

use std::mem::discriminant;

use crdgen_core::crd::KubeVersion;
use crdgen_core::server::{Admission, Response};
use serde_json::{Value, json};

use crate::cel_cases::{repeated, verdict_on, yaml};

/// A CRD and some writes to it.
pub struct Suite {
    pub crd: Value,
    pub cases: Vec<Case>,
}

#[derive(Clone)]
pub struct Case {
    pub line: &'static str,
    /// The object that the write replaces.
    pub old: Option<Value>,
    pub new: Value,
    pub is_status: bool,
    /// What is stored, if that is not `new`.
    pub stored: Option<Value>,
    /// What the first violation must say.
    pub words: &'static str,
    verdicts: &'static str,
}

impl Case {
    /// `ok`, or the cause and the field of the first violation, as in `Required@spec.size`.
    pub fn verdict(&self, version: KubeVersion) -> &'static str {
        verdict_on(self.verdicts, version)
    }

    pub fn respond(&self, admission: &Admission<'_>) -> Response {
        match &self.old {
            None => admission.create(&self.new),
            Some(old) if self.is_status => admission.update_status(old, &self.new),
            Some(old) => admission.update(old, &self.new),
        }
    }
}

/// Gives a random number below its argument.
pub type Dice<'d> = &'d mut dyn FnMut(usize) -> usize;

impl Suite {
    /// Random changes to the cases that are small: creates, updates, and updates of an object that has changed too.
    pub fn mutants(&self, count: usize, random: Dice<'_>) -> Vec<Case> {
        let seeds: Vec<&Case> = self.cases.iter().filter(|case| !case.line.contains('«')).collect();
        let mut parts = vec![
            json!(null),
            json!(""),
            json!("é a"),
            json!(-1),
            json!(1.5),
            json!(2.0),
            json!(true),
            json!([]),
            json!({}),
        ];
        for case in &seeds {
            parts.extend(pointers(&case.new).iter().filter_map(|pointer| case.new.pointer(pointer).cloned()));
        }
        let mut mutants = Vec::new();
        for _ in 0..if seeds.is_empty() { 0 } else { count } {
            let mut case = seeds[random(seeds.len())].clone();
            if random(2) == 0 && case.new["metadata"]["name"] == "kite" {
                if random(2) == 0 {
                    mutate(&mut case.new, &parts, random);
                }
                // The old object has to be stored, and any server checks its metadata.
                let metadata = case.old.take().map_or_else(|| json!({"name": "kite"}), |old| old["metadata"].clone());
                case.old.insert(case.new.clone())["metadata"] = metadata;
            }
            mutate(&mut case.new, &parts, random);
            mutants.push(case);
        }
        mutants
    }
}

/// Where each part of `spec` and `status` is.
fn pointers(resource: &Value) -> Vec<String> {
    let mut found: Vec<String> =
        ["/spec", "/status"].into_iter().filter(|top| resource.pointer(top).is_some()).map(String::from).collect();
    let mut next = 0;
    while let Some(pointer) = found.get(next).cloned() {
        match resource.pointer(&pointer) {
            Some(Value::Array(items)) => found.extend((0..items.len()).map(|index| format!("{pointer}/{index}"))),
            Some(Value::Object(members)) => found.extend(members.keys().map(|name| format!("{pointer}/{name}"))),
            _ => {}
        }
        next += 1;
    }
    found
}

fn mutate(resource: &mut Value, parts: &[Value], random: Dice<'_>) {
    let pointers = pointers(resource);
    let pointer = pointers.get(random(pointers.len().max(1)));
    let Some(part) = pointer.and_then(|pointer| resource.pointer_mut(pointer)) else { return };
    let alike = parts.iter().filter(|other| discriminant(*other) == discriminant(part)).collect::<Vec<_>>();
    let other = alike[random(alike.len())].clone();
    match (random(5), part, other) {
        (0, Value::Array(items), _) => items.reverse(),
        (1, Value::Array(items), _) => items.extend(items.first().cloned()),
        (0, Value::Object(members), _) => members.retain(|_, _| random(2) == 0),
        (1 | 2, Value::Object(members), Value::Object(more)) => members.extend(more),
        (4, part, _) => *part = parts[random(parts.len())].clone(),
        (_, part, other) => *part = other,
    }
}

pub fn all() -> Vec<Suite> {
    let mut suites: Vec<Suite> = Vec::new();
    let lines = include_str!("../fixtures/admission-cases.txt").lines();
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let number = suites.len();
        match line.split_once(' ') {
            Some(("spec", spec)) => {
                suites.push(suite(number, json!({"type": "object", "properties": {"spec": read(spec)}})))
            }
            Some(("root", root)) => suites.push(suite(number, read(root))),
            Some(("version", settings)) => {
                let version = &mut suites[number - 1].crd["spec"]["versions"][0];
                overlay(version, read(settings));
            }
            Some(("stored-as", root)) => {
                let versions = suites[number - 1].crd["spec"]["versions"].as_array_mut().expect("a list");
                versions[0]["storage"] = json!(false);
                versions.push(
                    json!({"name": "v2", "served": true, "storage": true, "schema": {"openAPIV3Schema": read(root)}}),
                );
            }
            _ => {
                let case = case(line, &suites[number - 1].crd);
                suites[number - 1].cases.push(case);
            }
        }
    }
    suites
}

fn suite(number: usize, schema: Value) -> Suite {
    let mut crd = crate::kites::kites(&format!("suite{number}.admission.example.com"), schema);
    crd["spec"]["scope"] = "Cluster".into();
    Suite { crd, cases: Vec::new() }
}

fn case(line: &'static str, crd: &Value) -> Case {
    let mut columns = line.split(" ;; ");
    let [verdicts, write, outcome] = [(); 3].map(|()| columns.next().unwrap_or_default());
    let resource = |text: &str| {
        let api_version = format!("{}/v1", crd["spec"]["group"].as_str().expect("a group"));
        let mut resource = json!({"apiVersion": api_version, "kind": "Kite", "metadata": {"name": "kite"}});
        match text.strip_prefix("whole ") {
            Some(members) => overlay(&mut resource, read(members)),
            None => resource["spec"] = read(text),
        }
        resource
    };
    let sides = write.split_once(" -> ").or(write.split_once(" -status-> "));
    let stored = outcome.strip_prefix("= ").map(resource);
    Case {
        line,
        old: sides.map(|(old, _)| resource(old)),
        new: resource(sides.map_or(write, |(_, new)| new)),
        is_status: write.contains(" -status-> "),
        words: if stored.is_some() { "" } else { outcome },
        stored,
        verdicts,
    }
}

/// JSON keeps the difference between `2` and `2.0`, which YAML may not.
fn read(text: &str) -> Value {
    let text = repeated(text);
    serde_json::from_str(&text).unwrap_or_else(|_| yaml(&text.replace("RULES", "x-kubernetes-validations")))
}

fn overlay(object: &mut Value, members: Value) {
    let Value::Object(members) = members else { panic!("{members} is no object") };
    object.as_object_mut().expect("an object").extend(members);
}
