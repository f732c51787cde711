//! Where the client rules draw their lines: each fault in its other spellings, and the harmless shapes beside it.

mod help_in_rust;

use crdgen_engine::document::to_yaml;
use crdgen_engine::finding::Profile;
use crdgen_engine::lint::{Options, lint_bytes};
use crdgen_tests::crdgen;
use serde_json::{Value, json};

/// `schema` in flow style as the field `spec.v`. `ANY` stands for the marker that preserves unknown fields.
fn crd(schema: &str) -> String {
    let schema = schema.replace("ANY", "x-kubernetes-preserve-unknown-fields: true");
    format!(
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {{name: ws.example.com}}\n\
         spec:\n  group: example.com\n  names: {{kind: W, plural: ws}}\n  scope: Cluster\n  versions:\n  - name: v1\n    \
         served: true\n    storage: true\n    schema:\n      openAPIV3Schema:\n        type: object\n        \
         properties: {{spec: {{type: object, properties: {{v: {schema}}}}}}}\n"
    )
}

/// The level and rule of each finding of a client rule.
fn findings(file: &str, profiles: &[Profile]) -> String {
    let mut options = Options::default();
    options.name_profiles(profiles.to_vec());
    let outcome = lint_bytes(file.as_bytes(), &options);
    let of_clients = outcome.findings.iter().filter(|finding| finding.profile != Some(Profile::Apiserver));
    // Each `ANY` gets this note, which has a test of its own.
    let of_clients = of_clients.filter(|finding| finding.rule.name != "forced-replacement");
    of_clients.map(|finding| format!("{} {}", finding.level, finding.rule.name)).collect::<Vec<String>>().join(", ")
}

#[rustfmt::skip]
const SCHEMAS: &[(&str, &str)] = &[
    ("{type: string, default: '', minLength: 0, title: t, example: a}", ""),
    ("{type: string, not: {}, externalDocs: {}, anyOf: [{}, {enum: [a]}]}", ""),
    ("{type: object, properties: {nullable: {type: boolean, default: no}}, default: {}}", ""),
    ("{type: string, allOf: [{title: ''}]}", "error dropped-value"),
    ("{type: string, x-kubernetes-validations: [{rule: 'true', fieldPath: ''}]}", "error dropped-value"),
    ("{type: array, items: {type: string}, example: [null]}", "error null-in-value"),

    ("{type: integer, minimum: -9007199254740992, maximum: 9223372036854775000, default: 9007199254740993}", ""),
    ("{type: number, maximum: 0.500000000000000000, minimum: 1.0e-9, multipleOf: 0.01}", ""),
    ("{type: integer, minimum: -9223372036854775808}", "warning always-configured"),
    ("{type: integer, multipleOf: 9007199254740993}", "error inexact-number"),
    ("{type: number, maximum: 0.10000000000000001}", "error inexact-number"),
    ("{type: number, enum: [1.0e+19]}", "error inexact-number"),

    ("{type: string, enum: ['on', !!str 12, =, 1:30, 1Gi, 2024-01-02T03:04:05Z, 2024-13-01]}", ""),
    ("{type: object, properties: {1: {type: string, maxLength: 0x10}, true: {type: string, maxLength: 07}}}", ""),
    ("{type: string, allOf: [{enum: [Off]}]}", "warning retyped-scalar"),
    ("{type: array, items: {type: string}, default: [0777]}", "warning retyped-scalar"),
    ("{type: object, required: [y]}", "warning retyped-scalar"),
    ("{type: string, default: .inf}", "error retyped-scalar"),
    ("{type: string, default: 2024-01-02T03:04:05.5Z}", "warning plain-date"),
    ("{type: string, default: !secret a}", "error unsupported-yaml"),
    (r#"{type: string, description: "a\\/b \0 \e \u2028 \uFEFF"}"#, ""),
    (r#"{type: string, default: "\uFFFE"}"#, "error control-character"),
    (r#"{type: string, description: "e\u0301"}"#, "note text-not-nfc"),

    ("{type: array, items: {type: object, properties: {a: {ANY}}}}", ""),
    ("{ANY, items: {type: array, items: {type: array, items: {ANY}}}}", ""),
    ("{ANY, additionalProperties: {type: object, properties: {a: {ANY}}}}", ""),
    ("{type: object, additionalProperties: {type: object, required: [a], properties: {a: {type: string}}}}", ""),
    ("{type: object, additionalProperties: {type: object, additionalProperties: {type: string}}}", "note map-of-objects"),
    ("{type: object, additionalProperties: {type: array, items: {type: object}}}", "warning untyped-in-map"),
    ("{type: array, items: {type: object, properties: {a: {type: string, default: d}}}}", ""),
    ("{type: object, properties: {a: {type: string, default: d}}, default: {a: d}}", ""),
    ("{type: object, required: [a], properties: {a: {type: string}}, default: {a: d}}", ""),
    ("{type: object, required: [a], properties: {a: {type: object, properties: {b: {type: string, default: d}}}}}", "warning default-in-optional-object"),
    ("{type: object, x-kubernetes-map-type: atomic, additionalProperties: {type: string}, default: {a: d}}", ""),
    ("{type: object, x-kubernetes-map-type: atomic, properties: {a: {type: string}}, default: {a: d}}", "warning merged-default"),
    ("{ANY, items: {type: object, properties: {a: {type: string, default: d}}}}", "warning default-in-untyped"),
    ("{type: array, default: [], items: {type: object, properties: {managedFields: {type: object}}}}", "warning default-in-untyped"),
    ("{type: object, x-kubernetes-embedded-resource: true, properties: {kind: {type: string}}}", "warning undeclared-fields"),
    ("{type: object, x-kubernetes-embedded-resource: true, ANY}", ""),
    ("{type: integer, x-kubernetes-int-or-string: true}", "warning int-or-string-type"),
];

#[test]
fn each_schema_gets_its_findings() {
    let results =
        SCHEMAS.iter().map(|(schema, expected)| (schema, expected, findings(&crd(schema), &Profile::DEFAULT)));
    let wrong: Vec<_> = results.filter(|(_, expected, found)| *expected != found).collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn a_fault_has_the_level_of_the_client_that_was_asked_for() {
    let json = |text: &str| {
        serde_json::to_string(&crdgen_engine::document::Source::read(text.as_bytes()).unwrap().documents[0].value)
            .unwrap()
    };
    let slashed = json(&crd("{type: string}")).replace('/', "\\/");
    for (file, kubectl, terraform) in [
        (crd("{type: string, format: ''}"), "warning always-configured", "error dropped-value"),
        (crd(r#"{type: string, title: "a\Nb"}"#), "warning control-character", "error control-character"),
        (format!("%YAML 1.1\n---\n{}", crd("{type: string}")), "error yaml-directive", ""),
        (format!("%TAG ! tag:x:\n# tags\n---\n{}", crd("{type: string}")), "error yaml-directive", ""),
        (slashed, "", "error json-only-escape"),
    ] {
        assert_eq!(findings(&file, &[Profile::Kubectl]), kubectl, "{file}");
        assert_eq!(findings(&file, &[Profile::Terraform]), terraform, "{file}");
    }
}

#[test]
fn faults_that_every_conventional_crd_meets_are_notes_until_terraform_is_named() {
    for schema in [
        "{type: object, properties: {a: {type: string, default: d}}}",
        "{type: object, additionalProperties: {type: object, properties: {a: {type: string}}}}",
    ] {
        let lint = || crdgen!("lint", "-", "--deny-warnings").stdin(crd(schema));
        lint().run().ok().says("1 note");
        lint().arg("--profile=terraform").run().exits(1).says("1 warning");
    }
}

#[test]
fn each_preserved_node_that_an_old_provider_replaces_for_gets_a_note() {
    for (schema, fields) in [
        ("{ANY}", &["spec.v"][..]),
        ("{type: string, ANY}", &["spec.v"]),
        ("{type: array, items: {type: object, properties: {a: {ANY}}}}", &["spec.v[*].a"]),
        ("{ANY, properties: {a: {ANY}}}", &["spec.v"]),
        ("{type: object, additionalProperties: {ANY}}", &[]),
        ("{type: object, additionalProperties: true}", &[]),
        ("{x-kubernetes-int-or-string: true}", &[]),
    ] {
        let findings = lint_bytes(crd(schema).as_bytes(), &Options::default()).findings;
        let notes = findings.iter().filter(|finding| finding.rule.name == "forced-replacement");
        assert_eq!(notes.map(|note| note.field().unwrap().to_string()).collect::<Vec<String>>(), fields, "{schema}");
    }
}

#[test]
fn flux_is_judged_by_what_its_substitution_does_to_the_text() {
    for (schema, expected) in [
        ("{type: string, pattern: '^a$|^b$', default: a, description: '$HOME and $(HOME)'}", ""),
        ("{type: string, description: 'Write $$(NAME), or $${NAME}.'}", "note flux-substitution"),
        ("{type: string, default: 'pa$$word'}", "warning flux-substitution"),
        ("{type: string, description: 'As in ${HOME:=/root}.'}", "warning flux-substitution"),
        ("{type: object, properties: {'${A}': {type: string}}}", "warning flux-substitution"),
        ("{type: string, description: '$$ or ${HOME} or ${user.name}'}", "error flux-substitution"),
    ] {
        assert_eq!(findings(&crd(schema), &[Profile::Flux]), expected, "{schema}");
        assert_eq!(findings(&crd(schema), &Profile::DEFAULT), "", "{schema}");
        for map in ["labels", "annotations"] {
            let exempt = format!("metadata: {{{map}: {{kustomize.toolkit.fluxcd.io/substitute: disabled}}, ");
            assert_eq!(findings(&crd(schema).replace("metadata: {", &exempt), &[Profile::Flux]), "", "{schema}");
        }
    }
}

#[test]
fn what_terraform_never_writes_cannot_upset_it() {
    let shape = crd("{type: object, additionalProperties: {ANY}}");
    assert_eq!(findings(&shape, &Profile::DEFAULT), "warning untyped-in-map");
    assert_eq!(findings(&shape.replace("{spec:", "{status:"), &Profile::DEFAULT), "");
    assert_eq!(findings(&shape.replace("served: true", "served: false"), &Profile::DEFAULT), "");
}

#[test]
fn other_kinds_are_skipped_however_they_are_written_unless_they_are_in_a_list() {
    let config_map = "apiVersion: v1\nkind: ConfigMap\ndata: {on: 2024-01-02}\nstatus: {}\n";
    assert_eq!(findings(&format!("{config_map}---\n{config_map}"), &Profile::DEFAULT), "");
    assert_eq!(findings("apiVersion: v1\nkind: ConfigMapList\nitems: []\n", &Profile::DEFAULT), "error list-wrapper");
}

#[test]
fn an_openapi_document_is_checked_wherever_it_has_a_schema() {
    let document = |definition: &Value, inline: &Value| {
        let paths = json!({"/apis/a/v1": {"get": {"responses": {"200": {"description": "found", "schema": inline}}}}});
        to_yaml(&json!({"swagger": "2.0", "paths": paths, "definitions": {"A": definition}}))
    };
    for (schema, as_definition, inline) in [
        (json!({"allOf": [{"$ref": "#/definitions/A"}], "additionalProperties": false, "x-any": 1}), "", ""),
        (json!({"items": [{}]}), "error openapi-tuple-items", "error openapi-tuple-items"),
        (json!({"properties": {"a": true}}), "error openapi-value-type", "error openapi-value-type"),
        (json!({"allOf": [{"maxItems": -1}]}), "error negative-limit", "error negative-limit"),
        (json!({"not": {"const": 1}}), "error openapi-unknown-keyword", "error openapi-unknown-keyword"),
        (json!({"properties": {"a": {"$ref": "#/definitions/B"}}}), "error openapi-invalid-model", ""),
    ] {
        assert_eq!(findings(&document(&schema, &json!({})), &Profile::DEFAULT), as_definition, "{schema}");
        assert_eq!(findings(&document(&json!({}), &schema), &Profile::DEFAULT), inline, "{schema}");
    }
}
