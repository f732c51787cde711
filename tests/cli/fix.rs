//! `cargo crdgen fix`.

use std::fs;

use crdgen_engine::document::Source;
use crdgen_engine::{fix, lint};
use crdgen_tests::{Folder, Run, crdgen, repository};
use serde_json::{Value, json};

const CLEAN: &str = "\
# Widgets, by hand.
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  name: widgets.example.com   # plural.group
spec:
  group: 'example.com'
  names: {kind: Widget, plural: widgets}

  scope: Namespaced
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            port:
              description: |
                # Not a comment.
              x-kubernetes-int-or-string: true
            \"on\": {type: string, enum: [\"no\", \"2024-01-02\"]}
            claims:
              type: array
              x-kubernetes-list-type: map
              x-kubernetes-list-map-keys: [name]
              items: {type: object, required: [name], properties: {name: {type: string}}}
";

/// [`CLEAN`], with one of each kind of fault that `fix` repairs.
fn faulty() -> String {
    let faults = [
        ("metadata:\n", "metadata:\n  creationTimestamp: null\n"),
        ("widgets}", "widgets, categories: []}"),
        ("- name: v1", "- additionalPrinterColumns: []\n      name: v1"),
        ("x-kubernetes-int-or-string: true", "type: string\n              format: int-or-string"),
        ("\"on\": {type: string, enum: [\"no\", \"2024-01-02\"]}", "on: {type: string, enum: [no, null, 2024-01-02]}"),
        ("map\n              x-kubernetes-list-map-keys: [name]", "set"),
    ];
    let text = faults.iter().fold(CLEAN.to_owned(), |text, (good, bad)| text.replace(good, bad));
    format!("{text}status:\n  conditions: []\n  storedVersions:\n  - v1\n---\n")
}

fn in_place(folder: &Folder) -> Run {
    crdgen!("fix", "--in-place", ".").dir(folder).run()
}

fn values(text: &str) -> Vec<Value> {
    Source::read(text.as_bytes()).unwrap().documents.into_iter().map(|document| document.value).collect()
}

fn config_map(name: &str, data: &str) -> Value {
    json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {"key": data}})
}

#[test]
fn in_place_it_changes_only_what_is_wrong_and_says_what() {
    let folder = Folder::new();
    folder.write("crd.yaml", faulty());
    in_place(&folder).ok().says("root-status at `status`").says("int-or-string-type at field `port`");
    assert_eq!(folder.read("crd.yaml"), CLEAN);
    in_place(&folder).ok().says("Made 0 repairs and wrote 0 files");
}

#[test]
fn line_endings_and_a_byte_order_mark_are_kept_and_utf16_is_not() {
    let folder = Folder::new();
    let windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    folder.write("utf8.yaml", windows(&faulty()));
    folder.write("utf16.yaml", windows(&faulty()).encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>());
    in_place(&folder).ok();
    assert_eq!(folder.read("utf8.yaml"), windows(CLEAN));
    assert_eq!(folder.read("utf16.yaml"), CLEAN.replace('\n', "\r\n"));
}

#[test]
fn json_stays_json() {
    let (folder, clean) = (Folder::new(), values(CLEAN).remove(0));
    let mut crd = clean.clone();
    crd["status"] = json!({});
    crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["port"] =
        json!({"description": "# Not a comment.\n", "type": "string", "format": "int-or-string"});
    folder.write("crd.json", format!("{:#}\n", json!({"apiVersion": "v1", "kind": "List", "items": [crd]})));
    in_place(&folder).ok();
    assert_eq!(folder.read("crd.json"), format!("{clean:#}\n"));
}

#[test]
fn in_place_a_list_becomes_documents_and_keeps_its_comments() {
    let folder = Folder::new();
    let list =
        "# All\napiVersion: v1\nitems:\n# First\n- kind: A # a\n  data: |\n    x\n# Second\n- kind: B\nkind: List\n";
    folder.write("list.yaml", list);
    in_place(&folder).ok();
    assert_eq!(folder.read("list.yaml"), "# All\n# First\nkind: A # a\ndata: |\n  x\n---\n# Second\nkind: B\n");
}

#[test]
fn out_dir_gets_every_object_of_any_kind_in_a_file_of_its_own() {
    let folder = Folder::new();
    let inner =
        json!({"apiVersion": "v1", "kind": "SecretList", "items": [{"metadata": {"name": "a", "namespace": "b"}}]});
    let lookalike =
        json!({"apiVersion": "x.io/v1", "kind": "AllowList", "metadata": {"name": "a"}, "items": [{"ip": 1}]});
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [config_map("a", "1"), inner, lookalike]});
    let bundle = format!("{}{list}\n---\nreplicas: 1\n", faulty());
    folder.write("bundle.yaml", &bundle);
    let fix = || crdgen!("fix", ".", "--out-dir=out", "--allow=list-wrapper").dir(&folder).run().ok();
    fix();

    let names =
        ["allowlist-a", "configmap-a", "object", "secret-b-a", "widgets.example.com"].map(|it| format!("{it}.yaml"));
    assert_eq!(folder.list("out"), names);
    assert_eq!(values(&folder.read("out/widgets.example.com.yaml")), values(CLEAN));
    assert_eq!(values(&folder.read("out/allowlist-a.yaml")), [lookalike]);
    assert_eq!(values(&folder.read("out/secret-b-a.yaml"))[0]["kind"], "Secret");
    assert_eq!(folder.read("bundle.yaml"), bundle);
    fix().says("wrote 0 files");
}

#[test]
fn no_name_leaves_the_folder_or_overwrites_another_object() {
    let folder = Folder::new();
    let long = "x".repeat(300);
    let names = ["a", "a", "A", "a_2", "../../up", "/etc/root", "a\\b", "a\u{1b}b", "", &long, &format!("{long}y")];
    let objects: Vec<Value> =
        names.iter().enumerate().map(|(index, name)| config_map(name, &index.to_string())).collect();
    let mut crd = values(CLEAN).remove(0);
    crd["metadata"]["name"] = json!("../.hidden");
    let input: String = objects.iter().chain([&crd]).map(Value::to_string).collect();
    crdgen!("fix", "-", "--out-dir=deep/out").dir(&folder).stdin(input).run().exits(1);

    assert_eq!((folder.list(""), folder.list("deep")), (vec!["deep".to_owned()], vec!["out".to_owned()]));
    let written: Vec<Value> =
        folder.list("deep/out").iter().flat_map(|name| values(&folder.read(&format!("deep/out/{name}")))).collect();
    assert_eq!(written.len(), objects.len() + 1);
    assert!(objects.iter().chain([&crd]).all(|object| written.contains(object)));
}

#[test]
fn a_file_that_holds_something_else_is_not_replaced() {
    let folder = Folder::new();
    folder.write("out/widgets.example.com.yaml", config_map("mine", "1").to_string());
    let input = format!("{CLEAN}---\n{}", config_map("a", "1"));
    crdgen!("fix", "-", "--out-dir=out").dir(&folder).stdin(input).run().exits(2).says("holds something else");
    assert_eq!(folder.list("out"), ["widgets.example.com.yaml"]);
    assert_eq!(values(&folder.read("out/widgets.example.com.yaml")), [config_map("mine", "1")]);
}

#[test]
fn what_remains_is_reported_and_fails_the_run() {
    let folder = Folder::new();
    let broken = "kind: CustomResourceDefinition\nspec: [";
    folder.write("broken.yaml", broken);
    folder.write("snippet.yaml", "a: [");
    folder.write("crd.yaml", faulty().replace("Namespaced", "Local"));
    let run = crdgen!("fix", ".", "--in-place", "--format=json").dir(&folder).run().exits(1);
    assert_eq!(run.rules()[..2], ["invalid-syntax", "invalid-scope"]);
    assert_eq!(folder.read("broken.yaml"), broken);
    assert!(run.stderr.contains("Skipped ./snippet.yaml"), "{}", run.stderr);
    assert_eq!(folder.read("crd.yaml"), CLEAN.replace("Namespaced", "Local"));
}

#[test]
fn a_file_that_is_named_twice_is_repaired_once() {
    let folder = Folder::new();
    folder.write("crd.yaml", format!("{CLEAN}status: {{}}\n"));
    crdgen!("fix", "--in-place", ".", "crd.yaml").dir(&folder).run().ok().says("Made 1 repair and wrote 1 file");
}

#[test]
fn an_allowed_finding_is_left_alone() {
    let folder = Folder::new();
    folder.write("crd.yaml", format!("{CLEAN}status: {{}}\n"));
    crdgen!("fix", "--in-place", "--allow=root-status", ".").dir(&folder).run().ok();
    assert!(folder.read("crd.yaml").ends_with("status: {}\n"));
}

#[test]
fn it_needs_one_destination_that_can_be_written() {
    crdgen!("fix", "-").run().exits(2).says("--out-dir");
    crdgen!("fix", "-", "--in-place", "--out-dir=x").run().exits(2);
    crdgen!("fix", "-", "--in-place").run().exits(2).says("standard input");
}

#[test]
fn a_second_run_changes_nothing_in_any_fixture() {
    let folder = Folder::new();
    for fixture in fs::read_dir(repository().join("tests/fixtures/rules")).unwrap().map(|entry| entry.unwrap()) {
        let name = fixture.file_name().into_string().unwrap();
        // Those about size are slow to check, and have no repair.
        if !name.contains("too-large") {
            folder.write(&name, fs::read(fixture.path()).unwrap());
        }
    }
    assert!(!in_place(&folder).printed("Made 0 repairs"));
    in_place(&folder).says("Made 0 repairs and wrote 0 files");
}

/// Set `CRDGEN_FUZZ_CASES` for a longer run.
#[test]
fn damaged_files_lose_no_object_and_settle_in_one_run() {
    let pieces = [
        "#",
        " # c",
        "\n",
        "\r",
        "\r\n",
        " ",
        "\t",
        "-",
        "- ",
        "? ",
        ":",
        ",",
        "[",
        "]",
        "{",
        "}",
        "[]",
        "\"",
        "'",
        "|",
        ">+",
        "&a ",
        "*a",
        "<<: ",
        "!!str ",
        "!x ",
        "~",
        "é",
        "\u{2028}",
        "\n---\n",
        "\n...\n",
        "nullable: false",
        "\\/",
        "0x_1",
    ];
    let indented = faulty().replace("\n---", "").replace('\n', "\n  ");
    let json = format!("{:#}", json!({"kind": "List", "items": [values(&faulty())[0], config_map("a", "1")]}));
    let bases = [faulty(), format!("kind: List\nitems:\n- {indented}\n- kind: A\n"), json];
    let repair = |source: Source| fix::repair(source, &lint::Options::default(), &|_| true);
    for seed in 0..std::env::var("CRDGEN_FUZZ_CASES").map_or(300, |cases| cases.parse().unwrap()) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut text = rng.choice(&bases).unwrap().clone();
        for _ in 0..rng.usize(1..4) {
            let start = text.floor_char_boundary(rng.usize(..text.len()));
            let end = text.ceil_char_boundary(start + rng.usize(..3) * rng.usize(..6));
            text.replace_range(start..end, rng.choice(pieces).unwrap());
        }
        let Ok(source) = Source::read(text.as_bytes()) else { continue };
        let objects = fix::split(&source).len();
        let fixed = repair(source).source;
        assert_eq!(fix::split(&fixed).len(), objects, "seed {seed}: {text:?} became {:?}", fixed.text);
        assert!(repair(fixed).repaired.is_empty(), "seed {seed}: {text:?}");
    }
}
