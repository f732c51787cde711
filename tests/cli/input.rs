//! Input as people have it.

use crdgen_core::crd::KubeVersion;
use crdgen_engine::document::{Source, to_yaml};
use crdgen_engine::lint::{Options, lint_bytes, lint_found};
use crdgen_tests::{Folder, crdgen};
use serde_json::{Value, json};

const BAD: &str = include_str!("../fixtures/rules/tuple-items.yaml");

fn value() -> Value {
    Source::read(BAD.as_bytes()).unwrap().documents.remove(0).value
}

fn utf16(text: &str, bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(bytes).collect()
}

/// The rule, CRD and path of each finding, and the text that it points at.
fn lint(bytes: &[u8]) -> Vec<[String; 4]> {
    let text = Source::read(bytes).unwrap().text;
    let findings = crdgen!("lint", "-", "--profile", "apiserver", "--format", "json").stdin(bytes).run().findings();
    let describe = |finding: &Value| {
        let line = text.lines().nth(finding["line"].as_u64().unwrap() as usize - 1).unwrap();
        let rest = line.chars().skip(finding["column"].as_u64().unwrap() as usize - 1);
        let word: String = rest.filter(|c| *c != '"').take_while(char::is_ascii_alphabetic).collect();
        let [rule, crd, path] = ["rule", "crd", "path"].map(|key| finding[key].as_str().unwrap().to_owned());
        [rule, crd, path, word]
    };
    findings.iter().map(describe).collect()
}

#[test]
fn every_way_of_saving_a_file_gives_the_same_findings() {
    let expected = lint(BAD.as_bytes());
    assert_eq!([&expected[0][0], &expected[0][3]], ["tuple-items", "items"]);

    let other = "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: é}\n";
    let list = json!({"apiVersion": "v1", "kind": "List", "items": [{"kind": "Secret"}, value()]});
    let mut from_cluster = value();
    from_cluster["metadata"]["uid"] = "0b9a2f5e-6d0c-4a0e-9d55-0f6c1a2b3c4d".into();
    from_cluster["status"] = json!({"storedVersions": ["v1"]});
    let anchored = BAD
        .replace("  group: example.com", "  <<: &shared {group: example.com}")
        .replace("served: true", "served: &yes true");
    let variants: [(&str, Vec<u8>); 14] = [
        ("BOM", format!("\u{feff}{BAD}").into()),
        ("CRLF", BAD.replace('\n', "\r\n").into()),
        ("no last line break", BAD.trim_end().into()),
        ("UTF-16LE", utf16(&BAD.replace('\n', "\r\n"), u16::to_le_bytes)),
        ("UTF-16BE", utf16(BAD, u16::to_be_bytes)),
        ("bundle", format!("---\n{other}---\n# nothing\n---\n{BAD}...\n---\n").into()),
        ("joined files with BOMs", format!("\u{feff}{other}---\n\u{feff}{BAD}").into()),
        ("anchors", anchored.replace("storage: true", "storage: *yes").into()),
        ("JSON on one line", value().to_string().into()),
        ("JSON with tabs", format!("{:#}", value()).replace("  ", "\t").into()),
        ("JSON values in a row", format!("{}\n{:#}", json!({"kind": "é"}), value()).into()),
        ("JSON with a trailing comma", value().to_string().replace("}]", "},]").into()),
        ("List", to_yaml(&list).into()),
        ("from a cluster", to_yaml(&from_cluster).into()),
    ];
    for (name, bytes) in variants {
        assert_eq!(lint(&bytes), expected, "{name}");
    }
}

#[test]
fn a_file_that_cannot_be_read_is_a_finding_and_the_rest_are_checked() {
    let folder = Folder::new();
    folder.write("a/broken.yaml", "spec: [\nkind: CustomResourceDefinition\n");
    folder.write("a/latin1.YML", b"description: caf\xe9\nkind: CustomResourceDefinition\n");
    folder.write("b/cut.json", "{\"kind\":\n \"CustomResourceDefinition");
    folder.write(
        "b/template.yaml",
        BAD.replace("  name: widgets.example.com", "  labels:\n    {{- include \"labels\" . | nindent 4 }}"),
    );
    folder.write("b/value.yaml", BAD.replace("Namespaced", "{{ .Values.scope }}"));
    folder.write("c/crd.yaml", BAD);
    for ignored in [".git/a.yaml", "target/a.json", "target/CACHEDIR.TAG", "README.md"] {
        folder.write(ignored, "[");
    }
    let findings = crdgen!("lint", ".", "./c/crd.yaml", "--format", "json").dir(&folder).run().exits(1).findings();
    let seen: Vec<_> =
        findings.iter().map(|it| format!("{} {} {}", it["file"], it["line"], it["rule"]).replace('"', "")).collect();
    let expected = [
        "./a/broken.yaml 1 invalid-syntax",
        "./a/latin1.YML 1 invalid-syntax",
        "./b/cut.json 2 invalid-syntax",
        "./b/template.yaml 5 helm-template",
        "./b/value.yaml 8 helm-template",
        "./c/crd.yaml 22 tuple-items",
    ];
    assert_eq!(seen, expected);
    assert!(findings[3]["help"].as_str().unwrap().contains("helm template"));
}

/// What a file gives when it is found in a folder: each finding, and how many fragments were skipped.
fn found(file: impl AsRef<[u8]>) -> (String, usize) {
    let outcome = lint_found(file.as_ref(), &Options::for_server(KubeVersion::default()), &|_| false);
    let findings = outcome.findings.iter().map(|finding| format!("{} {}", finding.level, finding.rule.name));
    (findings.collect::<Vec<String>>().join(", "), outcome.fragments)
}

const HEAD: &str =
    "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata:\n  name: a.example.com\n";

#[test]
fn a_folder_skips_what_holds_no_whole_crd_and_a_named_file_does_not() {
    for fragment in [
        format!("{HEAD}spec:\n  conversion: {{strategy: None}}\n"),
        format!("{HEAD}  annotations: {{cert-manager.io/inject-ca-from: a/b}}\n"),
        format!("{HEAD}spec:\n  versions: [{{name: v1, served: false}}]\n  names: {{shortNames: [a]}}\n"),
        format!("{HEAD}$patch: delete\n"),
        format!("{HEAD}status: {{storedVersions: [v1]}}\n"),
        format!("{HEAD}  annotations:\n    a: {{{{ .Release.Name }}}}\n"),
        "spec: {group: example.com, names: {kind: A}}\n".to_owned(),
        "kind: Service\nmetadata:\n  name: {{ include \"name\" . }}\n".to_owned(),
        "{% if rbac %}\nkind: Role\n{% endif %}\n".to_owned(),
        "{\n  // a comment\n  \"compilerOptions\": {},\n  \"a\" \"b\"}".to_owned(),
        "containers:\n  ...\n  - name: a\n".to_owned(),
        "swagger: '2.0'\ndefinitions: {Pet: {nullable: true, type: array}}\n".to_owned(),
    ] {
        assert_eq!(found(&fragment), (String::new(), 1), "{fragment}");
        let named = lint_bytes(fragment.as_bytes(), &Options::default());
        assert!(!named.findings.is_empty(), "{fragment}");
    }
    assert_eq!(found(format!("{HEAD}$patch: delete\n---\n{BAD}")), ("error tuple-items".to_owned(), 1));
}

#[test]
fn a_crd_that_is_cut_anywhere_is_not_taken_for_a_patch() {
    let mut crd = crdgen_tests::kites("cut.example.com", json!({"type": "object"}));
    crd["metadata"]["annotations"] = json!({"a": "b"});
    crd["spec"]["conversion"] = json!({"strategy": "None"});
    let text = to_yaml(&crd);
    let whole = to_yaml(&crdgen_tests::kites("example.com", json!({"type": "object"})));
    let folder = Folder::new();
    let lines: Vec<&str> = text.split_inclusive('\n').collect();
    for length in 1..lines.len() {
        let cut = lines[..length].concat();
        folder.write(&format!("beside/{length}/whole.yaml"), &whole);
        folder.write(&format!("beside/{length}/cut.yaml"), &cut);
        folder.write(&format!("bundled/{length}/cut.yaml"), format!("{whole}---\n{cut}"));
        folder.write(&format!("listed/{length}/cut.yaml"), &cut);
        folder.write(&format!("listed/{length}/kustomization.yaml"), "resources: [cut.yaml]");
    }
    let findings = crdgen!("lint", ".", "--format", "json").dir(&folder).run().exits(1).findings();
    let errors = findings.iter().filter(|finding| finding["level"] == "error");
    let files: std::collections::BTreeSet<&str> = errors.filter_map(|finding| finding["file"].as_str()).collect();
    for layout in ["beside", "bundled", "listed"] {
        for length in 1..lines.len() {
            assert!(files.contains(&*format!("./{layout}/{length}/cut.yaml")), "{layout}: {:?}", &lines[..length]);
        }
    }

    let patch = format!("{}spec:\n  conversion: {{strategy: None}}\n", HEAD.replace("a.example", "kites.example"));
    folder.write("sound/whole.yaml", &whole);
    folder.write("sound/patch.yaml", &patch);
    folder.write("sound/assert.yaml", format!("{HEAD}status: {{storedVersions: [v1]}}\n"));
    folder.write("sound/patches/unlisted.yaml", patch.replace("kites", "others"));
    crdgen!("lint", "sound").dir(&folder).run().ok();
}

#[test]
fn a_broken_crd_in_a_folder_is_still_an_error() {
    let whole = crdgen_tests::kites("example.com", json!({"type": "object"}));
    let text = to_yaml(&whole);
    let mut broken: Vec<Vec<u8>> = vec![
        HEAD.into(),
        format!("{HEAD}  annotations: {{a: b}}\nspec:\n").into(),
        format!("{HEAD}spec:\n  group: example.com\n").into(),
        text.replace("spec:", "sepc:").into(),
        text.replace("spec:\n", "").into(),
        text.replace("  scope", "\tscope").into(),
        text.replace("kind: Custom", "kind Custom").into(),
        text.replace("  scope", "<<<<<<< HEAD\n  scope").into(),
        text.replace("type: object", "description: Expands {{ name }}.\n       type: object").into(),
        whole.to_string().trim_end_matches('}').into(),
        text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ];
    for missing in [&["group"][..], &["names"], &["versions"], &["group", "names"], &["scope", "versions"]] {
        let mut crd = whole.clone();
        crd["spec"].as_object_mut().unwrap().retain(|name, _| !missing.contains(&name.as_str()));
        broken.push(to_yaml(&crd).into());
    }
    for file in broken {
        assert!(found(&file).0.contains("error"), "{}", String::from_utf8_lossy(&file));
    }
}

#[test]
fn a_template_of_a_crd_in_a_folder_is_a_warning() {
    assert_eq!(
        found(format!("{{{{- if .Values.crds }}}}\n{BAD}{{{{- end }}}}\n")),
        ("warning helm-template".to_owned(), 0)
    );
    let whole = to_yaml(&crdgen_tests::kites("example.com", json!({"type": "object"})));
    assert_eq!(found(whole.replace("Namespaced", "'{{ .Values.scope }}'")), ("warning invalid-scope".to_owned(), 0));
}

#[test]
fn a_template_that_happens_to_parse_is_recognised_too() {
    let template = BAD.replace("group: example.com", "group: \"{{ .Values.group }}\"");
    crdgen!("lint", "-").stdin(template).run().exits(1).says("helm template --include-crds");
}

#[test]
fn other_kinds_are_counted_and_no_input_is_an_error() {
    let folder = Folder::new();
    crdgen!("lint", "-").stdin("kind: ConfigMap\n").run().exits(2).says("no whole CRD, skipped 1 other object");
    for input in ["", "# a comment\n---\n", "The connection to the server was refused\n"] {
        crdgen!("lint", "-").stdin(input).run().exits(2).says("the input has no whole CRD");
    }
    crdgen!("lint", ".").dir(&folder).run().exits(2).says("found no .yaml, .yml or .json file in .");
    crdgen!("lint", "gone.yaml").dir(&folder).run().exits(2).says("cannot read gone.yaml");
    crdgen!("lint", "-", "--kube-version", "1.28").run().exits(2).says("from 1.29 up");
}

#[test]
fn findings_past_their_limit_are_counted_and_still_fail() {
    let level = format!("{{\"type\": \"object\", \"typo\": 1, \"properties\": {{\"{}\": ", "n".repeat(900));
    let schema = format!("{}{{\"type\": \"string\"}}{}", level.repeat(300), "}}".repeat(300));
    let crd = crdgen_tests::kites("example.com", json!("SCHEMA")).to_string().replace("\"SCHEMA\"", &schema);
    let run = crdgen!("lint", "-", "--profile", "apiserver", "--allow", "unknown-field").stdin(crd).run();
    run.exits(1).says("error[input-limit]").says("more findings in this file are not listed");
}

#[test]
fn input_past_a_limit_is_refused_by_name() {
    let laughs: String = (1..40).map(|n| format!("a{n}: &a{n} [*a{0}, *a{0}, *a{0}]\n", n - 1)).collect();
    let folder = Folder::new();
    let cases = [
        ("laughs.yaml", format!("a0: &a0 {}\n{laughs}", "x".repeat(1000)), "aliases expand to more than 16 MiB"),
        ("deep.yaml", "- ".repeat(1_001), "nest more than"),
        ("deep.json", format!("{}1{}", "{\"a\":".repeat(100_000), "}".repeat(100_000)), "nest more than"),
        ("many.yaml", "---\n".repeat(400_000), "objects and documents"),
        ("large.yaml", "#".repeat((64 << 20) + 1), "larger than 64 MiB"),
    ];
    for (name, content, message) in cases {
        folder.write(name, content);
        crdgen!("lint", name).dir(&folder).run().exits(1).says("error[input-limit]").says(name).says(message);
    }
}
