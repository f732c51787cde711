//! What a refusal says, and where it points.

use crdgen_tests::{Folder, crdgen, repository};
use serde_json::json;

use super::{kite, outline, validate, validate_text};

#[test]
fn a_refusal_points_at_the_line_and_names_the_resource() {
    let text = kite("a", "spec:\n  colour: Red\n  tails:\n  - 1\n  - 9");
    assert_eq!(outline(&validate_text(&text, &[]).exits(1)), ["error refused-resource spec.tails[1]:8"]);
    let run = validate(&Folder::new(), &["-"]).stdin(text).run();
    run.exits(1)
        .says("<stdin>:8:5")
        .says("field `spec.tails[1]` of Kite a")
        .says("Checked 1 resource in 1 file: 1 error");
}

#[test]
fn help_names_the_likely_slip() {
    let cases = [
        ("{colour: Red, lineLenght: 1}", "did you mean `lineLength`?"),
        ("{colour: Red, line_length: 1}", "did you mean `lineLength`?"),
        ("{colour: Red, bucket: abc}", "did you mean to indent it under `store`?"),
        ("{colour: Red, wingspan: 1}", "remove it, or declare it in the CRD"),
        ("{colour: green}", "did you mean `Green`?"),
        ("{colour: Red, label: no}", "put it in quotes"),
        ("{colour: Red, lineLength: '3'}", "take the quotes off"),
        ("{colour: Red, tails: 3}", "write it as a list, with `- ` before each item"),
    ];
    for (spec, help) in cases {
        let findings = validate_text(&kite("a", &format!("spec: {spec}")), &[]).exits(1).findings();
        assert_eq!(findings[0]["help"], help, "{spec}");
    }
}

#[test]
fn a_failed_variant_is_worded_as_the_enum_has_it() {
    let cases = [
        ("store: {type: S3}", "`type: S3` needs `bucket`"),
        ("store: {type: Volume, claim: a, bucket: abc}", "`type: Volume` does not take `bucket`"),
        ("store: {type: S3, bucket: a}", "with `type: S3`, `spec.store.bucket` must have at least 3"),
        ("frame: {}", "`spec.frame` needs `diamond`, or `box`"),
        ("frame: {diamond: {}, box: {}}", "`spec.frame` takes only one of `diamond` and `box`"),
    ];
    for (field, message) in cases {
        let findings = validate_text(&kite("a", &format!("spec: {{colour: Red, {field}}}")), &[]).exits(1).findings();
        assert!(findings.len() == 1 && findings[0]["message"].as_str().unwrap().starts_with(message), "{findings:?}");
    }
    let unknown = validate_text(&kite("a", "spec: {colour: Red, store: {type: S4}}"), &[]).exits(1);
    assert_eq!(outline(&unknown), ["error refused-resource spec.store.type:4"]);
}

#[test]
fn so_is_a_variant_of_a_generated_crd() {
    let example = repository().join("examples/database-operator");
    let sample = std::fs::read_to_string(example.join("sample.yaml")).unwrap().replace("bucket:", "claimName:");
    let run = crdgen!("validate", "-", "--crds", example.join("crds")).stdin(sample).dir(Folder::new().path()).run();
    assert!(!run.exits(1).says("`type: S3` needs `bucket`").printed("anyOf"));
}

#[test]
fn a_kind_or_version_that_the_group_lacks_is_an_error() {
    let changed = |from: &str, to: &str| validate_text(&kite("a", "spec: {colour: Red}").replace(from, to), &[]);
    let kind = changed("Kite", "Kites").exits(1);
    assert_eq!(
        (outline(&kind), &kind.findings()[0]["help"]),
        (vec!["error unknown-kind kind:2".to_owned()], &json!("did you mean `Kite`?"))
    );
    for api_version in ["example.com/v2", "example.com/v1alpha1", "example.com"] {
        assert_eq!(outline(&changed("example.com/v1", api_version).exits(1)), ["error unknown-kind apiVersion:1"]);
    }
    assert_eq!(outline(&changed("example.com", "exmaple.com").ok()), ["warning unknown-kind apiVersion:1"]);
    assert_eq!(changed("/v1", "/v1beta1").ok().rules(), ["resource-warning"]);
}
