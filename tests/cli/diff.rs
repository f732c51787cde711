//! `cargo crdgen diff`.

use cargo_crdgen::diff::diff;
use cargo_crdgen::finding::Level;
use crdgen_core::crd::KubeVersion;
use crdgen_tests::{Folder, Program, crdgen, field_changes, widget_crd};
use serde_json::{Value, json};

fn errors(old: &Value, new: &Value) -> Vec<(&'static str, String)> {
    let changes = diff(&[old], &[new], KubeVersion::default());
    let errors = changes.iter().filter(|change| change.level == Level::Error);
    errors.map(|change| (change.rule.name, change.finding().message)).collect()
}

fn rules(old: &Value, new: &Value) -> Vec<&'static str> {
    errors(old, new).into_iter().map(|(rule, _)| rule).collect()
}

fn widget(properties: Value) -> Value {
    widget_crd("example.com", properties)
}

fn compare(folder: &Folder, old: &Value, new: &Value) -> Program {
    folder.write("old.json", format!("{old:#}"));
    folder.write("new.json", format!("{new:#}"));
    crdgen!("diff", "old.json", "new.json").dir(folder)
}

/// Each label in the file was recorded on a real server.
#[test]
fn recorded_upgrades_get_their_label() {
    let mut wrong = Vec::new();
    for line in include_str!("../fixtures/upgrades/pairs.jsonl").lines() {
        let pair: Value = serde_json::from_str(line).unwrap();
        let found = errors(&pair["old"], &pair["new"]);
        if pair["breaking"] == found.is_empty() {
            wrong.push(format!("{}: {} {found:?}", pair["name"], pair["why"]));
        }
        assert!(diff(&[&pair["new"]], &[&pair["new"]], KubeVersion::default()).is_empty());
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn field_changes_are_reported_under_their_rule() {
    let mut wrong = Vec::new();
    for case in field_changes() {
        let found = errors(&widget(json!({"value": case["old"]})), &widget(json!({"value": case["new"]})));
        if !case["rule"].as_str().map_or(found.is_empty(), |rule| found.iter().any(|(name, _)| *name == rule)) {
            wrong.push(format!("{case}: {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// `v1`, which is stored, and `v2`, each with string fields of these names.
fn two_versions(v1: &[&str], v2: &[&str]) -> Value {
    let [mut crd, other] =
        [v1, v2].map(|names| widget(names.iter().map(|name| (*name, json!({"type": "string"}))).collect()));
    let schema = &other["spec"]["versions"][0]["schema"];
    crd["spec"]["versions"]
        .as_array_mut()
        .unwrap()
        .push(json!({"name": "v2", "served": true, "storage": false, "schema": schema}));
    crd
}

fn stored_in_v2(mut crd: Value) -> Value {
    crd["spec"]["versions"][0]["storage"] = false.into();
    crd["spec"]["versions"][1]["storage"] = true.into();
    crd
}

fn with_webhook(mut crd: Value, url: &str) -> Value {
    let webhook = json!({"clientConfig": {"url": url}, "conversionReviewVersions": ["v1"]});
    crd["spec"]["conversion"] = json!({"strategy": "Webhook", "webhook": webhook});
    crd
}

#[test]
fn objects_are_followed_through_storage() {
    let one = widget(json!({"a": {"type": "string"}}));
    let none: [&str; 0] = [];
    assert_eq!(rules(&one, &stored_in_v2(two_versions(&["a"], &["a", "b"]))), none);
    assert_eq!(rules(&one, &stored_in_v2(two_versions(&["a"], &["b"]))), ["storage-changed"]);
    assert_eq!(rules(&two_versions(&["a"], &["a"]), &two_versions(&["a", "b"], &["a", "b"])), none);
    assert_eq!(rules(&two_versions(&["a"], &["a", "b"]), &two_versions(&["a", "b"], &["a", "b"])), ["storage-changed"]);
    assert_eq!(rules(&two_versions(&["a", "b"], &["a"]), &two_versions(&["a", "b"], &["a", "b"])), ["storage-changed"]);

    let mut defaulted = stored_in_v2(two_versions(&["a"], &["a"]));
    defaulted["spec"]["versions"][1]["schema"] =
        widget(json!({"a": {"type": "string", "default": "x"}}))["spec"]["versions"][0]["schema"].take();
    assert_eq!(rules(&one, &defaulted), ["storage-changed"]);
}

#[test]
fn another_conversion_cannot_be_shown_safe() {
    let (one, two) = (widget(json!({"a": {"type": "string"}})), two_versions(&["a"], &["b"]));
    let hooked = with_webhook(two.clone(), "https://a.example.com");
    assert!(errors(&one, &hooked).is_empty(), "requests to the stored version never reach the webhook");
    for (old, new) in [
        (&two, &hooked),
        (&hooked, &two),
        (&hooked, &with_webhook(two.clone(), "https://b.example.com")),
        (&hooked, &stored_in_v2(hooked.clone())),
    ] {
        let found = errors(old, new);
        assert!(
            matches!(&found[..], [("conversion-changed", message)] if message.contains("cannot be shown safe")),
            "{found:?}"
        );
    }
}

#[test]
fn a_new_scale_subresource_is_safe_only_for_counts_that_it_takes() {
    let upgrade = |replicas: Value| {
        let old = widget(json!({"replicas": replicas}));
        let mut new = old.clone();
        new["spec"]["versions"][0]["subresources"] =
            json!({"scale": {"specReplicasPath": ".spec.replicas", "statusReplicasPath": ".status.replicas"}});
        rules(&old, &new)
    };
    assert_eq!(upgrade(json!({"type": "integer"})), ["subresource-changed"]);
    assert!(upgrade(json!({"type": "integer", "minimum": 0, "maximum": 100})).is_empty());
}

#[test]
fn a_crd_in_the_retired_format_is_not_taken_for_an_empty_one() {
    let new = widget(json!({"a": {"type": "string"}}));
    let old = json!({"apiVersion": "apiextensions.k8s.io/v1beta1", "metadata": new["metadata"], "spec": {}});
    assert_eq!(rules(&old, &new), ["incomparable-crd"]);
}

#[test]
fn a_finding_says_where_and_who_is_hurt() {
    let (old, new) = (
        widget(json!({"size": {"type": "integer", "maximum": 9}})),
        widget(json!({"size": {"type": "integer", "maximum": 5}})),
    );
    let folder = Folder::new();
    let [finding] = &compare(&folder, &old, &new).args(["--format", "json"]).run().exits(1).findings()[..] else {
        panic!()
    };
    assert_eq!(
        finding["message"],
        "`spec.size` in v1 changes its `maximum` from 9 to 5, so manifests that give 6 are refused"
    );
    assert_eq!(finding["path"], "spec.versions[0].schema.openAPIV3Schema.properties[spec].properties[size].maximum");
    let line = folder.read("new.json").lines().position(|line| line.contains("maximum")).unwrap() + 1;
    assert_eq!((&finding["file"], &finding["line"]), (&json!("new.json"), &json!(line)));
    assert!(compare(&folder, &old, &old).args(["--format", "json"]).run().ok().findings().is_empty());
}

#[test]
fn folders_are_matched_by_crd_name() {
    let folder = Folder::new();
    let [a, b] = ["a.example.com", "b.example.com"].map(|group| widget_crd(group, json!({"x": {"type": "string"}})));
    folder.write("old/both.yaml", format!("{a}\n{b}"));
    folder.write("new/renamed.json", a.to_string());
    let run = || crdgen!("diff", "old", "new", "--format", "json").dir(&folder).run();
    let findings = run().exits(1).findings();
    assert_eq!(
        (findings.len(), &findings[0]["rule"], &findings[0]["crd"]),
        (1, &json!("crd-removed"), &b["metadata"]["name"])
    );

    folder.write("new/broken.yaml", "a: [");
    assert_eq!(run().exits(1).rules(), ["invalid-syntax"]);
    folder.write("new/broken.yaml", widget_crd("a.example.com", json!({})).to_string());
    run().exits(2).says("hold different CRDs");

    folder.write("other/map.yaml", "kind: ConfigMap");
    crdgen!("diff", "other", "old").dir(&folder).run().exits(2).says("found no CRD to compare with");
}

#[test]
fn a_waiver_needs_a_reason_and_covers_only_its_field() {
    let folder = Folder::new();
    let (old, new) =
        (widget(json!({"a": {"type": "string"}, "ab": {"type": "string"}})), widget(json!({"c": {"type": "string"}})));
    let allow = |entry: &str| folder.write("Cargo.toml", format!("[workspace.metadata.crdgen]\nallow = [{entry}]"));

    allow(r#"{ rule = "field-removed", path = "spec.a" }"#);
    compare(&folder, &old, &new).run().exits(2).says("a waiver needs a reason");
    allow(r#"{ rule = "field-removed", crd = "widgets.example.com", path = "spec.a", reason = "never read" }"#);
    let run = compare(&folder, &old, &new).run().exits(1).says("`spec.ab` in v1 is gone");
    assert!(!run.printed("`spec.a` in v1"));
    compare(&folder, &old, &old).run().ok().says("matches no finding");
}

#[test]
fn markdown_lists_breaks_waivers_and_additions() {
    let folder = Folder::new();
    let text = json!({"type": "string"});
    let old = widget(json!({"a": text, "b": text, "c": text, "mode": {"type": "string", "enum": ["x"]}}));
    let new = widget(json!({"<b>`|": text, "mode": {"type": "string", "enum": ["x", "[y](z)"]}}));
    folder.write(
        "Cargo.toml",
        "[workspace.metadata.crdgen]\nallow = [{ rule = 'field-removed', path = 'spec.c', reason = 'Never *read*.' }]",
    );
    let notes = compare(&folder, &old, &new).args(["--format", "markdown"]).run().exits(1).stdout;
    insta::assert_snapshot!(notes);
    crdgen!("lint", "old.json", "--format", "markdown")
        .dir(&folder)
        .run()
        .exits(2)
        .says("needs `diff` or `--baseline`");
}
