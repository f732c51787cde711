//! `--old`, `--subresource`, `--stored` and `--print`.

use crdgen_tests::Folder;
use serde_json::json;

use super::{kite, outline, validate, validate_text};

#[test]
fn a_resource_with_a_namesake_is_an_update() {
    let folder = Folder::new();
    folder.write("old.yaml", kite("a, namespace: default", "spec: {colour: Red, lineLength: 500}"));
    let update = |text: String, flags: &[&str]| {
        validate(&folder, &["-", "--old", "old.yaml", "--format", "json"]).args(flags).stdin(text).run()
    };
    update(kite("a", "spec: {colour: Green}"), &[]).exits(1).says("the colour cannot change");
    update(kite("a, namespace: other", "spec: {colour: Green}"), &[]).ok();

    let ratcheted = kite("a", "spec: {colour: Red, lineLength: 500, label: new}");
    update(ratcheted.clone(), &[]).ok();
    update(ratcheted, &["--kube-version", "1.29"]).exits(1);

    let sunk = kite("a", "spec: {colour: Red}\nstatus: {height: -1}");
    update(sunk.clone(), &[]).ok();
    assert_eq!(
        outline(&update(sunk, &["--subresource", "status"]).exits(1)),
        ["error refused-resource status.height:5"]
    );
}

#[test]
fn print_gives_the_accepted_resources_as_they_are_stored() {
    let text = [kite("a", "spec: {colour: Red}\nstatus: {height: 1}"), kite("b", "spec: {}")].join("---\n");
    let print = |format| validate(&Folder::new(), &["-", "--print", format]).stdin(text.as_str()).run().exits(1);
    let stored = json!({
        "apiVersion": "example.com/v1", "kind": "Kite", "metadata": {"name": "a"}, "spec": {"colour": "Red", "lineLength": 30},
    });
    assert_eq!(print("json").json(), stored);
    let yaml = print("yaml");
    assert!(yaml.stdout.contains("  lineLength: 30\n") && yaml.stderr.contains("`spec.colour` is required"));
}

fn list(specs: &[&str]) -> String {
    let item = |(number, spec)| {
        let metadata = format!("{{name: k{number}, namespace: a, uid: u, resourceVersion: '7', generation: 2}}");
        format!("- apiVersion: example.com/v1\n  kind: Kite\n  metadata: {metadata}\n  spec: {spec}\n")
    };
    format!("apiVersion: v1\nitems:\n{}kind: List\n", specs.iter().enumerate().map(item).collect::<String>())
}

#[test]
fn stored_says_what_an_upgrade_would_do() {
    let cluster = list(&[
        "{colour: Red}",
        "{colour: Red, gone: 1}",
        "{colour: Red, lineLength: 500}",
        "{}",
        "{colour: Red, tails: [9]}",
    ]);
    let run = validate_text(&cluster, &["--stored"]).exits(1);
    let expected = [
        "error lost-field spec.gone:10",
        "warning unwritable-resource spec.lineLength:14",
        "error unwritable-resource spec.colour:18",
        "error unwritable-resource spec.tails[0]:22",
    ];
    assert_eq!(outline(&run), expected);
    run.says("any edit in `spec` would be refused").says("any edit in `spec.tails` would be refused").says("Kite a/k1");

    let before_ratcheting =
        validate_text(&list(&["{colour: Red, lineLength: 500}"]), &["--stored", "--kube-version", "1.29"]);
    before_ratcheting.exits(1).says("every write would be refused");
}

#[test]
fn a_cluster_with_no_resources_can_be_upgraded() {
    validate_text("apiVersion: v1\nitems: []\nkind: List\n", &["--stored"]).ok();
    // This is what a pipe holds when kubectl has failed.
    validate_text("", &["--stored"]).exits(2).says("nothing to validate");
}
