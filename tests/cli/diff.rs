//! `cargo crdgen diff`.

use crdgen_core::crd::KubeVersion;
use crdgen_engine::diff::diff;
use crdgen_engine::finding::Level;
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
        // The server answers with one more value, which no client could set or read before.
        let only_adds = pair["name"] == "required/new-field-with-default";
        if (pair["breaking"] == true && !only_adds) == found.is_empty() {
            wrong.push(format!("{}: {} {found:?}", pair["name"], pair["why"]));
        }
        assert!(diff(&[&pair["new"]], &[&pair["new"]], KubeVersion::default()).is_empty());
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn field_changes_are_reported_under_their_rule_with_an_example() {
    let mut wrong = Vec::new();
    for case in field_changes() {
        let [old, new] = ["old", "new"].map(|side| widget(json!({"value": case[side]})));
        let changes = diff(&[&old], &[&new], KubeVersion::default());
        let found: Vec<_> = changes.iter().filter(|change| change.level == Level::Error).collect();
        let is_shown = |rule| found.iter().any(|change| change.rule.name == rule && change.example.is_some());
        if !case["rule"].as_str().map_or(found.is_empty(), is_shown) {
            let found: Vec<_> = found.iter().map(|change| (change.rule.name, &change.effect)).collect();
            wrong.push(format!("{case}\n  {found:?}"));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

/// The rule, level and message of each change from one schema of `spec.value` to another.
fn changes_to_value(old: Value, new: Value) -> Vec<(&'static str, Level, String)> {
    let [old, new] = [old, new].map(|schema| widget(json!({"value": schema})));
    let changes = diff(&[&old], &[&new], KubeVersion::default());
    changes.into_iter().map(|change| (change.rule.name, change.level, change.effect)).collect()
}

#[test]
fn bounds_that_spell_out_a_format_are_a_note() {
    let rules = |old: Value, new: Value| {
        let [old, new] = [old, new].map(|mut schema| {
            schema["type"] = "integer".into();
            schema
        });
        Vec::from_iter(changes_to_value(old, new).into_iter().map(|(rule, level, _)| (rule, level)))
    };
    let (note, error) = (("integer-range-enforced", Level::Note), ("bound-tightened", Level::Error));
    let int32 = |minimum: i32| json!({"format": "int32", "minimum": minimum, "maximum": i32::MAX});
    assert_eq!(rules(json!({"format": "int32"}), int32(i32::MIN)), [note]);
    assert_eq!(rules(json!({"format": "int32", "minimum": 1}), int32(1)), [note]);
    assert_eq!(rules(json!({"format": "int32"}), int32(1)), [error, note]);
    let unsigned = |format: &str| json!({"format": format, "minimum": 0});
    assert_eq!(rules(unsigned("uint32"), json!({"format": "int64", "minimum": 0, "maximum": u32::MAX})), [note]);
    assert_eq!(rules(unsigned("uint16"), json!({"format": "int32", "minimum": 0, "maximum": u16::MAX})), [note]);
    assert_eq!(rules(unsigned("uint32"), int32(0)), [error]);
    assert_eq!(rules(unsigned("int64"), int32(0)), [error]);
}

#[test]
fn a_changed_default_shows_the_part_that_differs() {
    let long = "waiting ".repeat(30);
    let effect = |schema: Value, old: Value, new: Value| {
        let [old, new] = [old, new].map(|default| {
            let mut schema = schema.clone();
            schema["default"] = default;
            schema
        });
        changes_to_value(old, new).remove(0).2
    };
    let map = json!({"type": "object", "additionalProperties": {"type": "string"}});
    let of_map = effect(map, json!({"a": long, "b": "Waiting"}), json!({"a": long, "b": "Pending"}));
    assert!(of_map.contains(r#"in which `b` is "Pending" instead of "Waiting", so"#), "{of_map}");
    let of_text = effect(json!({"type": "string"}), format!("{long}here").into(), format!("{long}there").into());
    assert!(of_text.contains(" here\"") && of_text.contains(" there\""), "{of_text}");
}

#[test]
fn only_a_true_example_is_given() {
    let ruled = |rule: &str| json!({"type": "integer", "x-kubernetes-validations": [{"rule": rule}]});
    let unprovable =
        changes_to_value(json!({"type": "integer", "minimum": 0, "maximum": 9}), ruled("self * self >= 0"));
    assert!(unprovable.iter().any(|(_, _, effect)| effect.contains("cannot be shown safe")), "{unprovable:?}");
    let frozen = changes_to_value(json!({"type": "integer"}), ruled("self == oldSelf"));
    assert!(frozen[0].2.contains("so an update from "), "{frozen:?}");
}

#[test]
fn a_name_is_taken_if_the_upgraded_cluster_still_holds_it() {
    let crd = |plural: &str, kind: &str, singular: &str, short_names: &[&str]| {
        let mut crd = widget(json!({}));
        crd["metadata"]["name"] = format!("{plural}.example.com").into();
        crd["spec"]["names"] = json!({"plural": plural, "kind": kind, "singular": singular, "shortNames": short_names});
        crd
    };
    let taken = |old: &[&Value], new: &[&Value]| {
        let changes = diff(old, new, KubeVersion::default()).into_iter();
        Vec::from_iter(changes.filter(|change| change.rule.name == "name-taken").map(|change| change.crd))
    };
    let (cat, dog) = (|short| crd("cats", "Cat", "cat", short), |short| crd("dogs", "Dog", "dog", short));
    assert_eq!(taken(&[&cat(&[])], &[&cat(&["cat"])]), ["cats.example.com"]);
    assert_eq!(taken(&[&cat(&["pet"])], &[&dog(&["pet"])]), ["dogs.example.com"]);
    assert_eq!(taken(&[&cat(&[])], &[&crd("kittens", "Cat", "kitten", &[])]), ["kittens.example.com"]);
    assert_eq!(taken(&[&cat(&["a"]), &dog(&["b"])], &[&cat(&["b"]), &dog(&["a"])]).len(), 2);
    assert!(taken(&[], &[&cat(&["cat"])]).is_empty());
    assert!(taken(&[&cat(&[]), &dog(&["pet"])], &[&cat(&["pet"]), &dog(&[])]).is_empty());
    assert!(taken(&[&cat(&[])], &[&crd("cats", "Cat", "feline", &["cat"])]).is_empty());
}

#[test]
fn a_waiver_can_name_undeclared_fields_or_a_rule_at_the_root() {
    let old = widget(json!({"m": {"type": "object", "x-kubernetes-preserve-unknown-fields": true}}));
    let mut new = widget(json!({"m": {"type": "object"}}));
    new["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["x-kubernetes-validations"] =
        json!([{"rule": "has(self.spec)"}]);
    let paths = diff(&[&old], &[&new], KubeVersion::default()).into_iter().filter_map(|change| change.waiver_path());
    assert_eq!(
        Vec::from_iter(paths),
        ["spec.versions[0].schema.openAPIV3Schema.x-kubernetes-validations[0].rule", "spec.m.*"]
    );
}

#[test]
fn a_summary_of_input_that_did_not_parse_does_not_say_that_nothing_changed() {
    let text = crdgen_engine::diff::incomplete_summary(&[], &["crds/a.yaml"]);
    assert!(text.contains("`crds/a.yaml` could not be read") && !text.contains("None."), "{text}");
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

    let lost = errors(&one, &stored_in_v2(two_versions(&["a"], &["b"])));
    assert!(lost[0].1.ends_with("so requests to v1 lose it"), "{lost:?}");
    // What only the storage version has is no other version's concern.
    let nested = |properties: Value| json!({"type": "object", "properties": properties});
    let with_field = |field: Value| {
        let mut crd = two_versions(&["a"], &["a"]);
        crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"]["own"] = field;
        crd
    };
    let (list, text) = (json!({"type": "array", "items": nested(json!({}))}), json!({"type": "string"}));
    assert_eq!(rules(&with_field(nested(json!({"x": text}))), &with_field(list)), ["type-narrowed"]);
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
