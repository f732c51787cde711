//! CEL rules: verdicts by version, advice, and limits.

use crdgen_core::crd::{KubeVersion, Located, SchemaNodes};
use crdgen_core::server::cel::{self, Fault};
use crdgen_engine::finding::{Finding, Level};
use crdgen_engine::lint::{Options, lint_bytes};
use crdgen_tests::cel_cases::{self, repeated};
use crdgen_tests::crdgen;
use serde_json::{Value, json};

fn errors(crd: &Value, kube_version: KubeVersion) -> Vec<Finding> {
    let lint = || {
        lint_bytes(crd.to_string().as_bytes(), &Options { profiles: Vec::new(), kube_version, ..Options::default() })
            .findings
    };
    let findings = std::thread::scope(|scope| {
        let thread = std::thread::Builder::new().stack_size(crdgen_engine::document::limits::STACK_BYTES);
        thread.spawn_scoped(scope, lint).unwrap().join().unwrap()
    });
    findings.into_iter().filter(|finding| finding.level == Level::Error).collect()
}

#[test]
fn the_table_of_cases_holds_on_every_version() {
    let mut misses = Vec::new();
    for case in cel_cases::all() {
        // Rules at the limits are slow without optimisation, and the limits are the same on every version.
        let minors = if case.line.contains('«') { 34..=34 } else { KubeVersion::OLDEST.0..=KubeVersion::NEWEST.0 };
        let mut said = String::new();
        for version in minors.map(KubeVersion) {
            let found = errors(&case.crd, version);
            said.extend(found.iter().map(|it| format!("{}; {}\n", it.message, it.help.as_deref().unwrap_or_default())));
            let verdict = found.first().map_or("ok", |finding| finding.rule.name.trim_start_matches("cel-"));
            if verdict != case.verdict(version) {
                misses.push(format!("{version} gives {verdict}: {}\n{said:.300}", case.line));
                break;
            }
        }
        if !said.contains(case.words) {
            misses.push(format!("other words: {}\n{said:.300}", case.line));
        }
    }
    assert!(misses.is_empty(), "{}", misses.join("\n"));
}

fn problems(schema: &Value) -> Vec<cel::Problem> {
    cel::check(&SchemaNodes::new([Located::root(schema)]), KubeVersion::default())
}

#[test]
fn the_advised_bound_is_the_largest_that_fits() {
    let rules = [
        "self.all(a, self.exists_one(b, a == b))",
        "self.all(a, a.matches('^a+$'))",
        "self.join(',').contains(self[0])",
    ];
    for rule in rules {
        let bounded = |bound: Option<u64>| {
            let items = json!({"type": "string", "maxLength": bound});
            let list = json!({"type": "array", "maxItems": bound, "items": items, "x-kubernetes-validations": [{"rule": rule}]});
            problems(&json!({"type": "object", "properties": {"hosts": list}}))
        };
        let help = bounded(None).remove(0).help.unwrap();
        let bound: u64 = help.split([':', '`']).find_map(|part| part.trim().parse().ok()).unwrap();
        assert!(help.contains("on `hosts`") && help.contains("on `hosts[*]`"), "{help}");
        assert!(bounded(Some(bound)).is_empty() && !bounded(Some(bound + 1)).is_empty(), "{rule}: {help}");
    }
}

#[test]
fn hostile_rules_get_a_finding_rather_than_a_crash() {
    let cases = [
        ("«40000×(»", "250 levels"),
        ("self«45000×.a»", "250 levels"),
        ("«20000×a?b:»c", "250 levels"),
        ("«200×(»1«200×)»«24000×.f()»", "250 levels"),
        ("«99001×!»1", "does not apply"),
        ("«3000000×a»", "longer than"),
        ("optional.of(1)«100×.optMap(x, x)».hasValue()", "expand too far"),
        ("[1]«100×.map(x, {x: x})» == []", "too large to check"),
        ("[dyn(1)]«100×.map(x, dyn([x, x]))».all(x, x == x)", "too much work"),
        ("size(['«100×a»']«9×.map(x, x.replace('', x))») > 0", "too much work"),
        ("size(['a']«100×.map(x, x + x)») > 0", "more than the server allows"),
    ];
    for (rule, words) in cases {
        let spec = json!({"type": "string", "default": "a", "x-kubernetes-validations": [{"rule": repeated(rule)}]});
        let crd = cel_cases::crd(&json!({"type": "object", "properties": {"spec": spec}}));
        crdgen!("lint", "-v", "--profile", "apiserver", "-").stdin(crd.to_string()).run().says(words);
    }
}

#[test]
fn the_rules_of_a_file_share_one_bound_on_work() {
    let with_rules = |rule: &str, count| {
        let rules = vec![json!({"rule": repeated(rule)}); count];
        json!({"type": "string", "default": "a", "x-kubernetes-validations": rules})
    };
    let check = |schema: &Value, allowance: &cel::Allowance| {
        cel::check_within(&SchemaNodes::new([Located::root(schema)]), KubeVersion::default(), allowance)
    };

    let problems = check(&with_rules("[1]«20×.map(x, {x: x})» == []", 5000), &Default::default());
    assert!(problems.len() < 100 && problems.last().unwrap().message.contains("crdgen stopped here"));

    let (allowance, plain) = (cel::Allowance::default(), with_rules("self == 'a'", 1));
    assert!(check(&plain, &allowance).is_empty());
    check(&with_rules("size(['«100×a»']«9×.map(x, x.replace('', x))») > 0", 1), &allowance);
    assert_eq!(check(&plain, &allowance)[0].fault, Fault::Unchecked);
}

/// Rules cut from the table and spliced together, so that they reach every stage.
#[test]
fn spliced_rules_never_panic_and_point_into_their_text() {
    let lines = cel_cases::all().into_iter().filter_map(|case| case.line.split(" ;; ").nth(1));
    let rules: Vec<Vec<&str>> = lines
        .filter(|rule| !rule.contains('«'))
        .map(|rule| rule.split_inclusive([' ', '(', ')', '.', '\'']).collect())
        .collect();
    let mut random = fastrand::Rng::with_seed(std::env::var("CEL_SEED").map_or(7, |seed| seed.parse().unwrap()));
    let mut spec = json!({"type": "object", "default": {"num": 1, "text": "é", "tags": ["a"], "port": "5%"}, "properties": {
        "num": {"type": "integer"},
        "text": {"type": "string"},
        "tags": {"type": "array", "items": {"type": "string"}},
        "port": {"x-kubernetes-int-or-string": true},
    }});
    let mut faults = Vec::new();
    for _ in 0..std::env::var("CEL_CASES").map_or(3000, |count| count.parse().unwrap()) {
        let mut parts = random.choice(&rules).unwrap().clone();
        for _ in 0..random.usize(1..3) {
            let (at, other) = (random.usize(..=parts.len()), random.choice(&rules).unwrap());
            let end = (at + random.usize(..2)).min(parts.len());
            parts.splice(at..end, other.iter().copied().skip(random.usize(..other.len())).take(random.usize(..3)));
        }
        let rule = parts.concat();
        spec["x-kubernetes-validations"] = json!([{"rule": rule}]);
        for problem in problems(&spec) {
            assert!(problem.span.is_none_or(|span| rule.is_char_boundary(span.start)), "{rule}");
            faults.push(problem.fault);
        }
    }
    assert!([Fault::Syntax, Fault::Type, Fault::Cost, Fault::Default].iter().all(|fault| faults.contains(fault)));
}

/// Each request would take the server's whole budget, and a search makes thousands.
#[test]
fn costly_rules_end_the_search_for_an_example() {
    let numbers = format!("{:?}", Vec::from_iter(0..30));
    let crd = |otherwise: &str| {
        let rule = format!("{numbers}.all(x, {numbers}.all(y, {numbers}.all(z, x + y + z >= 0))) ? true : {otherwise}");
        let text = json!({"type": "string", "maxLength": 5});
        let object = json!({"type": "object", "properties": {"a": text, "b": text}, "x-kubernetes-validations": [{"rule": rule}]});
        let properties: Value = (0..40).map(|number| (format!("o{number}"), object.clone())).collect();
        crdgen_tests::widget_crd("example.com", properties)
    };
    let (old, new) = (crd("self.a == self.b"), crd("self.a != self.b"));
    assert_eq!(errors(&old, KubeVersion::default()).len(), 0);
    let changes = crdgen_engine::diff::diff(&[&old], &[&new], KubeVersion::default());
    assert_eq!(changes.iter().filter(|change| change.rule.name == "rule-tightened").count(), 40);
}
