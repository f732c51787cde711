//! The model of admission: verdicts by version, stored objects, and bad input.

use crdgen_core::crd::{Crd, KubeVersion};
use crdgen_core::server::{Admission, Cause, Verdict};
use crdgen_tests::admission_cases::{self, Suite};
use serde_json::{Value, json};

/// As the table spells it.
fn spelled(verdict: &Verdict) -> String {
    let Some(first) = verdict.violations().first() else { return "ok".to_owned() };
    let cause = format!("{:?}", first.cause);
    format!("{}@{}", cause.split(' ').next().unwrap(), first.path)
}

#[test]
fn the_table_of_cases_holds_on_every_version() {
    let mut misses = Vec::new();
    for Suite { crd, cases } in admission_cases::all() {
        for version in [29, 30, 32, 33, 34, KubeVersion::NEWEST.0].map(KubeVersion) {
            let admission = Admission::new(Crd::new(&crd), version);
            // Cases at the limits are slow without optimisation, and the limits are the same on every version.
            for case in cases.iter().filter(|case| version.0 == 34 || !case.line.contains('«')) {
                let verdict = case.respond(&admission).verdict;
                let is_as_described = match &verdict {
                    Verdict::Stored(stored) => stored == case.stored.as_ref().unwrap_or(&case.new),
                    other => other.violations()[0].message.contains(case.words),
                };
                if spelled(&verdict) != case.verdict(version) || !is_as_described {
                    misses.push(format!("{version}: {}\n  {:.400}", case.line, format!("{verdict:?}")));
                }
            }
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

#[test]
fn what_is_stored_reads_back_the_same_and_can_be_written_again() {
    let mut random = fastrand::Rng::with_seed(12);
    let mut stored_count = 0;
    // `read` takes an object to be stored in the version that it names.
    for suite in admission_cases::all().into_iter().filter(|suite| Crd::new(&suite.crd).versions().len() == 1) {
        let admission = Admission::new(Crd::new(&suite.crd), KubeVersion::default());
        for mutant in suite.mutants(80, &mut |below| random.usize(..below)) {
            let Verdict::Stored(stored) = mutant.respond(&admission).verdict else { continue };
            stored_count += 1;
            assert_eq!(admission.read(&stored), (stored.clone(), Vec::new()), "{}", mutant.line);
            // Only what is never ratcheted can stand in the way: some rules, and the checks of scale.
            for violation in admission.update(&stored, &stored).verdict.violations() {
                let is_by_a_rule = violation.schema(admission.crd()).is_some_and(|schema| schema.has("rule"));
                assert!(is_by_a_rule || violation.cause == Cause::Scale, "{violation} in {stored}");
            }
        }
    }
    assert!(stored_count > 100);
}

#[test]
fn no_json_makes_it_panic() {
    let odd = [json!(null), json!(1), json!("a"), json!([]), json!([null]), json!({}), json!({"metadata": 1})];
    let Suite { crd, cases } = admission_cases::all().remove(0);
    let mut resources = vec![cases[0].new.clone()];
    for value in &odd {
        resources.push(value.clone());
        for field in ["apiVersion", "kind", "metadata", "spec", "status"] {
            let mut resource = cases[0].new.clone();
            resource[field] = value.clone();
            resources.push(resource);
        }
    }
    let mut crds = vec![crd.clone()];
    for value in &odd {
        for pointer in
            ["", "/spec/versions", "/spec/versions/0", "/spec/versions/0/schema/openAPIV3Schema/properties/spec"]
        {
            let mut broken = crd.clone();
            *broken.pointer_mut(pointer).unwrap() = value.clone();
            crds.push(broken);
        }
    }
    for crd in &crds {
        let admission = Admission::new(Crd::new(crd), KubeVersion::default());
        for (old, new) in
            resources.iter().zip(resources.iter().rev()).chain(resources.iter().map(|old| (old, &resources[0])))
        {
            admission.read(old);
            for response in [admission.create(old), admission.update(old, new), admission.update_status(old, new)] {
                assert!(response.verdict.stored().is_none_or(Value::is_object));
            }
        }
    }
}

/// A CRD of the table with another schema for `spec`, and a resource of it.
fn with_spec(schema: Value, spec: Value) -> (Value, Value) {
    let Suite { mut crd, mut cases } = admission_cases::all().remove(0);
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"] = schema;
    cases[0].new["spec"] = spec;
    (crd, cases.remove(0).new)
}

#[test]
fn what_cannot_be_checked_is_undecided() {
    let ruled = |rule: &str| json!({"type": "string", "x-kubernetes-validations": [{"rule": rule}]});
    for (schema, cause) in [
        (ruled("self >"), Cause::InvalidCrd),
        (json!({"type": "string", "not": {"pattern": "("}}), Cause::InvalidCrd),
        (ruled("quantity(self).isInteger() || true"), Cause::GaveUp),
        (ruled(&format!("['{}']{} == []", "a".repeat(500), ".map(x, x.replace('', x))".repeat(2))), Cause::GaveUp),
    ] {
        let (crd, resource) = with_spec(schema, json!("1e99"));
        let verdict = Admission::new(Crd::new(&crd), KubeVersion::default()).create(&resource).verdict;
        assert!(matches!(&verdict, Verdict::Undecided(reason) if reason.cause == cause), "{verdict:?}");
    }
}

#[test]
fn a_failed_junctor_says_why_each_branch_fails() {
    let branches = json!([{"required": ["a"]}, {"required": ["b", "c"]}]);
    let (crd, resource) = with_spec(json!({"type": "object", "oneOf": branches}), json!({}));
    let verdict = Admission::new(Crd::new(&crd), KubeVersion::default()).create(&resource).verdict;
    let violation = &verdict.violations()[0];
    let Cause::NoBranch { branches } = &violation.cause else { panic!("{violation:?}") };
    let missing: Vec<Vec<String>> =
        branches.iter().map(|why| why.iter().map(|it| it.path.to_string()).collect()).collect();
    assert_eq!(missing, [vec!["spec.a"], vec!["spec.b", "spec.c"]]);
    assert_eq!(violation.schema(Crd::new(&crd)).unwrap().one_of().len(), 2);
}

#[test]
fn the_version_decides_the_endpoint_and_the_warnings() {
    let (mut crd, mut resource) = with_spec(json!({"type": "integer", "maximum": 1}), json!(2));
    crd["spec"]["versions"][0]["deprecated"] = json!(true);
    resource["metadata"]["finalizers"] = json!(["plain"]);
    let admission = Admission::new(Crd::new(&crd), KubeVersion::default());
    assert_eq!(admission.create(&resource).warnings.len(), 2);
    let unchanged = admission.update(&resource, &resource);
    assert_eq!(
        (unchanged.warnings.len(), unchanged.ratcheted[0].to_string().as_str()),
        (1, "`spec` must be at most 1")
    );
    assert_eq!(spelled(&admission.update_status(&resource, &resource).verdict), "NoStatusSubresource@");

    let mut unserved = crd.clone();
    unserved["spec"]["versions"][0]["served"] = json!(false);
    let mut renamed = crd.clone();
    renamed["spec"]["versions"][0]["name"] = json!("v2");
    for (crd, expected) in [(unserved, "UnservedVersion@apiVersion"), (renamed, "UnknownVersion@apiVersion")] {
        assert_eq!(
            spelled(&Admission::new(Crd::new(&crd), KubeVersion::default()).create(&resource).verdict),
            expected
        );
    }
}
