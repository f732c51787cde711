//! Faults that the server accepts, and that show only when parts meet: versions, names, a status, a certificate.

use crdgen_core::crd::KubeVersion;
use crdgen_engine::document::Source;
use crdgen_engine::finding::{Finding, Level};
use crdgen_engine::lint::{Options, lint_crd, lint_set};
use crdgen_tests::{Folder, crdgen, kites};
use k8s_openapi::ByteString;
use serde_json::{Value, json};

use super::reported;

/// A schema in flow style. `ANY` stands for the marker that preserves unknown fields, and `TEXT` for a string.
fn schema(text: &str) -> Value {
    let text = text.replace("ANY", "x-kubernetes-preserve-unknown-fields: true").replace("TEXT", "{type: string}");
    Source::read(text.as_bytes()).unwrap().documents.remove(0).value
}

/// A CRD that stores `v1` and also serves `v2`, each with that `spec`.
fn two_versions(stored: &str, served: &str) -> Value {
    let root = |spec: &str| json!({"type": "object", "properties": {"spec": schema(spec)}});
    let mut crd = kites("example.com", root(stored));
    let second = json!({"name": "v2", "served": true, "storage": false, "schema": {"openAPIV3Schema": root(served)}});
    crd["spec"]["versions"].as_array_mut().unwrap().push(second);
    crd
}

fn server() -> Options {
    Options::for_server(KubeVersion::default())
}

/// The version and the field of each finding of `rule`.
fn places(crd: &Value, rule: &str) -> String {
    let place = |finding: &Finding| {
        let path = finding.path.as_ref().unwrap();
        format!("v{} {}", path.version_index().unwrap() + 1, path.child("type").field())
    };
    let findings = lint_crd(crd, &server());
    findings.iter().filter(|finding| finding.rule.name == rule).map(place).collect::<Vec<String>>().join(", ")
}

#[rustfmt::skip]
const PRUNING: &[(&str, &str, &str)] = &[
    ("{type: object, properties: {a: TEXT}}", "{type: object, properties: {b: TEXT}}", "v2 spec.b, v1 spec.a"),
    ("{type: object, properties: {a: TEXT}}", "{type: object, properties: {a: {type: string, maxLength: 1}}}", ""),
    ("{type: object, additionalProperties: true}", "{type: object, ANY}", "v2 spec"),
    ("{type: object, ANY}", "{ANY}", ""),
    ("{type: object, ANY}", "{type: object, ANY, properties: {a: TEXT}}", ""),
    ("{type: object, ANY}", "{type: object, ANY, properties: {a: {type: object, properties: {b: TEXT}}}}", "v1 spec"),
    ("{type: object, ANY}", "{type: object, additionalProperties: {ANY}}", ""),
    ("{type: object, additionalProperties: TEXT}", "{type: object, properties: {a: TEXT}}", "v1 spec"),
    ("{type: object, additionalProperties: TEXT}", "{type: object, additionalProperties: true}", ""),
    ("{type: object, additionalProperties: {type: object, properties: {a: TEXT}}}", "{type: object, additionalProperties: true}", "v1 spec.*.a"),
    ("{type: array, ANY, items: {type: object}}", "{type: array, ANY, items: {type: object, properties: {a: TEXT}}}", ""),
    ("{type: array, items: {type: object}}", "{type: array, items: {type: object, properties: {a: TEXT}}}", "v2 spec[*].a"),
    ("{type: array, items: {type: object}}", "{type: array, ANY, items: {type: object}}", "v2 spec[*]"),
    ("{type: object, x-kubernetes-embedded-resource: true, properties: {a: TEXT}}", "{type: object, x-kubernetes-embedded-resource: true, properties: {a: TEXT, kind: TEXT}}", ""),
    ("{type: object, properties: {a: TEXT}}", "{type: object, x-kubernetes-embedded-resource: true, properties: {a: TEXT}}", "v2 spec.apiVersion, v2 spec.kind, v2 spec.metadata"),
];

#[test]
fn versions_lose_exactly_what_the_other_prunes() {
    for (stored, served, expected) in PRUNING {
        assert_eq!(places(&two_versions(stored, served), "lossy-versions"), *expected, "{stored} and {served}");
    }
}

#[test]
fn pruning_between_versions_is_an_error_only_when_generated_and_with_no_webhook() {
    let mut crd = two_versions("{type: object}", "{type: object, properties: {a: TEXT}}");
    assert_eq!(reported(&crd, 34), ["warning lossy-versions"]);
    let generated = lint_crd(&crd, &server().for_generated());
    assert_eq!(generated[0].level, Level::Error);
    assert!(generated[0].help.as_ref().unwrap().contains("#[crd(conversion_webhook"));

    crd["spec"]["conversion"] = webhook("");
    assert_eq!(reported(&crd, 34), [""; 0]);
}

#[test]
fn a_version_is_stricter_unless_a_default_fills_the_field_in() {
    let optional = "{type: object, properties: {a: TEXT}}";
    let required = "{type: object, required: [a], properties: {a: TEXT}}";
    let defaulted = "{type: object, properties: {a: {type: string, default: d}}}";
    let in_list = |items: &str| format!("{{type: array, items: {items}}}");
    let in_map = |values: &str| format!("{{type: object, additionalProperties: {values}}}");
    for (stored, served, expected) in [
        (optional, required, "v2 spec.a"),
        (required, optional, "v1 spec.a"),
        (defaulted, required, ""),
        (optional, "{type: object, required: [a], properties: {a: {type: string, default: d}}}", ""),
        ("{type: object, ANY}", required, "v2 spec.a"),
        (&in_list(optional), &in_list(required), "v2 spec[*].a"),
        (&in_map(optional), &in_map(required), "v2 spec.*.a"),
        ("{type: integer}", "{type: number}", "v1 spec"),
    ] {
        assert_eq!(places(&two_versions(stored, served), "stricter-version"), expected, "{stored} and {served}");
    }
}

#[test]
fn a_status_is_pruned_unless_the_schema_keeps_something_of_it() {
    for (root, is_pruned) in [
        ("{type: object}", true),
        ("{type: object, properties: {status: {type: object}}}", true),
        ("{type: object, properties: {spec: {type: object, properties: {status: TEXT}}}}", true),
        ("{type: object, ANY}", false),
        ("{type: object, properties: {status: {type: object, ANY}}}", false),
        ("{type: object, properties: {status: {type: object, additionalProperties: TEXT}}}", false),
        ("{type: object, properties: {status: TEXT}}", false),
    ] {
        let mut crd = kites("example.com", schema(root));
        assert_eq!(reported(&crd, 34), [""; 0]);
        crd["spec"]["versions"][0]["subresources"] = json!({"status": {}});
        assert_eq!(reported(&crd, 34), Vec::from_iter(is_pruned.then_some("warning pruned-status")), "{root}");
    }
}

fn base64(text: &str) -> String {
    json!(ByteString(text.into())).as_str().unwrap().to_owned()
}

fn webhook(pem: &str) -> Value {
    let client = json!({"service": {"name": "a", "namespace": "b"}, "caBundle": base64(pem)});
    json!({"strategy": "Webhook", "webhook": {"conversionReviewVersions": ["v1"], "clientConfig": client}})
}

#[test]
fn a_bundle_needs_one_whole_certificate() {
    let pem = include_str!("../../fixtures/apiserver/certificate.pem");
    for (bundle, is_valid) in [
        (pem.to_owned(), true),
        (pem.replace('\n', "\r\n"), true),
        (format!("a comment\n{}{pem}", pem.replace("CERTIFICATE", "PUBLIC KEY")), true),
        ("\n".to_owned(), false),
        (base64(pem), false),
        (pem.replace("CERTIFICATE", "PUBLIC KEY"), false),
        (pem.replace('\n', " "), false),
        (format!("{}\n-----END CERTIFICATE-----\n", &pem[..157]), false),
    ] {
        let mut crd = kites("example.com", json!({"type": "object"}));
        crd["spec"]["conversion"] = webhook(&bundle);
        assert_eq!(reported(&crd, 34).is_empty(), is_valid, "{bundle}");
    }
}

#[test]
fn names_clash_between_the_files_of_one_folder() {
    let (kite, kit) = include_str!("../../fixtures/rules/name-clash.yaml").split_once("---\n").unwrap();
    let folder = Folder::new();
    folder.write("v1/a.yaml", kite);
    folder.write("v2/b.yaml", kit);
    crdgen!("lint", ".").dir(&folder).run().ok();
    folder.write("v1/b.yaml", kit);
    crdgen!("lint", ".").dir(&folder).run().exits(1).says("error[name-clash]").says("v1/b.yaml:7:").says("1 error");
}

#[test]
fn names_clash_only_within_a_group_and_among_names_of_their_sort() {
    let named = |group: &str, names: Value| {
        let mut crd = kites(group, json!({"type": "object"}));
        crd["metadata"]["name"] = json!(format!("{}.{group}", names["plural"].as_str().unwrap()));
        crd["spec"]["names"] = names;
        crd
    };
    let first =
        named("example.com", json!({"kind": "Kite", "plural": "kites", "shortNames": ["kt"], "categories": ["toys"]}));
    for (group, names, expected) in [
        ("example.com", json!({"kind": "Kit", "plural": "kits", "shortNames": ["kt"]}), "spec.names.shortNames[0]"),
        (
            "example.com",
            json!({"kind": "Kit", "plural": "kits", "shortNames": ["k", "kite"]}),
            "spec.names.shortNames[1]",
        ),
        ("example.com", json!({"kind": "KiteList", "plural": "kitelists"}), "spec.names.kind"),
        ("example.com", json!({"kind": "KITE", "plural": "others"}), "spec.names.singular"),
        ("example.com", json!({"kind": "Toy", "plural": "toys", "categories": ["kt"]}), ""),
        ("example.org", first["spec"]["names"].clone(), ""),
        ("example.com", first["spec"]["names"].clone(), ""),
    ] {
        let findings = lint_set(&[&first, &named(group, names.clone())], &server());
        let paths: Vec<String> = findings.iter().map(|finding| finding.path.as_ref().unwrap().to_string()).collect();
        assert_eq!(paths.join(", "), expected, "{names}");
    }
}
