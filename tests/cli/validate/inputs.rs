//! What is read, what is skipped, and bad input.

use crdgen_tests::{Folder, crdgen};
use serde_json::{Value, json};

use super::{kite, outline, validate, validate_text};

const CRD: &str = include_str!("../../fixtures/validate/kites.yaml");
const CONFIG_MAP: &str = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: a}\n";

#[test]
fn a_folder_gives_its_crds_and_resources_and_the_rest_is_counted() {
    let folder = Folder::new();
    folder.write("crds/kites.yaml", CRD);
    folder.write("samples/a.yaml", [&kite("a", "spec: {colour: Red}"), CONFIG_MAP].join("---\n"));
    folder.write("samples/invalid/b.yaml", kite("b", "spec: {}"));
    folder.write("chart/values.yaml", "replicas: 1\n");
    folder.write("chart/templates/kite.yaml", kite("a", "spec:\n  {{- toYaml .Values.spec | nindent 2 }}\n  a: 1"));
    let run = |flags: &[&str]| crdgen!("validate", ".").args(flags).dir(&folder).run();
    run(&[]).exits(1).says("samples/invalid/b.yaml:4");
    let summary =
        "Checked 1 resource in 4 files, skipped 1 other object and 1 template, patch or snippet: no findings\n";
    assert_eq!(run(&["--exclude-path", "invalid"]).ok().stdout, summary);
    run(&["--exclude-path", "samples/*/b.yaml"]).ok();
    run(&["--exclude-path", "samples/b.yaml"]).exits(1);

    folder.write("samples/a.yaml", kite("a", "spec: {colour: Red"));
    run(&["--exclude-path", "invalid"]).exits(1).says("invalid-syntax");
}

#[test]
fn a_run_that_checks_nothing_does_not_succeed() {
    validate_text(CONFIG_MAP, &[]).exits(2).says("nothing to validate").says("1 other object");
    let folder = Folder::new();
    folder.write("a.yaml", kite("a", "spec: {colour: Red}"));
    folder.write("other.yaml", CONFIG_MAP);
    crdgen!("validate", "a.yaml").dir(&folder).run().exits(2).says("no CRDs to validate against");
    crdgen!("validate", "a.yaml", "--crds", "other.yaml").dir(&folder).run().exits(2).says("found no CRD");
    validate(&folder, &["a.yaml", "--old", "other.yaml"]).run().exits(2).says("found no resource");
}

#[test]
fn a_crd_that_the_server_refuses_passes_no_resource() {
    let text = [CRD.replace("scope: Namespaced", "scope: Everywhere"), kite("a", "spec: {colour: Red}")].join("---\n");
    let run = crdgen!("validate", "-", "--format", "json").stdin(text).dir(Folder::new().path()).run();
    assert_eq!(run.exits(1).rules(), ["invalid-scope"]);
}

#[test]
fn markdown_gives_its_whole_resources() {
    let indented = kite("b", "spec:\n  colour: Blue").replace('\n', "\n   ");
    let blocks = [
        format!("```yaml\n{}```", kite("a", "spec: {colour: Red}")),
        format!("1. Apply:\n\n   ```yaml\n   {indented}```"),
        format!("```yaml\n{}```", kite("c", "spec:\n  # ...\n  label: a")),
        "```yaml\nspec:\n  colour: Blue\n```".to_owned(),
        format!("```text\n{}```", kite("d", "spec: {}")),
        format!("```yaml\n{}```", kite("e", "spec: [<your spec")),
    ];
    let folder = Folder::new();
    for line_end in ["\n", "\r\n"] {
        folder.write("README.md", blocks.join("\n\n").replace('\n', line_end));
        let run = validate(&folder, &["README.md", "--format", "json"]).run().exits(1);
        assert_eq!(outline(&run), ["error refused-resource spec.colour:15"]);
        assert_eq!(run.findings()[0]["column"], 14);
        validate(&folder, &["."]).run().says("Checked 2 resources in 1 file, skipped 2 templates, patches or snippets");
    }
}

#[test]
fn findings_keep_their_order_and_lines_across_batches() {
    let spec =
        |number: usize| format!("spec: {{colour: Red, lineLength: {}}}", if number % 1000 == 999 { 500 } else { 1 });
    let text: String = (0..8000).map(|number| kite(&format!("k{number}"), &spec(number)) + "---\n").collect();
    let expected = (1..=8).map(|thousands| format!("error refused-resource spec.lineLength:{}", thousands * 5000 - 1));
    assert_eq!(outline(&validate_text(&text, &[]).exits(1)), Vec::from_iter(expected));
}

#[test]
fn any_json_in_any_place_gets_a_verdict() {
    let odd = [
        json!(null),
        json!(true),
        json!(-1.5),
        json!(""),
        json!("\u{1b}"),
        json!([]),
        json!([null]),
        json!({}),
        json!({"": {}}),
    ];
    let places = [
        "/apiVersion",
        "/kind",
        "/metadata",
        "/metadata/name",
        "/spec",
        "/spec/store",
        "/spec/store/type",
        "/spec/tails",
    ];
    let mut random = fastrand::Rng::with_seed(12);
    let mutant = |_| {
        let spec = json!({"colour": "Red", "store": {"type": "S3", "bucket": "abc"}, "tails": [1]});
        let mut kite = json!({"apiVersion": "example.com/v1", "kind": "Kite", "metadata": {"name": "a"}, "spec": spec});
        for _ in 0..2 {
            if let Some(place) = kite.pointer_mut(random.choice(places).unwrap()) {
                *place = random.choice(&odd).unwrap().clone();
            }
        }
        kite
    };
    let text: String = (0..400).map(mutant).chain(odd.clone()).map(|it: Value| format!("{it}\n")).collect();
    for flags in [&[][..], &["--stored"]] {
        assert!(validate_text(&text, flags).exits(1).findings().len() > 100);
    }
}
