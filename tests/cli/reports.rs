//! The output formats, the settings that quieten them, and `explain`.

use std::process::Stdio;

use crdgen_engine::document::Source;
use crdgen_tests::{Folder, Program, crdgen, repository};
use serde_json::{Value, json};

/// A CRD with a tuple in each of `fields`.
fn crd(fields: &[&str]) -> String {
    let mut crd = Source::read(include_bytes!("../fixtures/rules/tuple-items.yaml")).unwrap().documents.remove(0).value;
    let spec = &mut crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"];
    let tuple = spec["properties"]["upstream"].take();
    spec["properties"] = fields.iter().map(|field| (*field, tuple.clone())).collect();
    format!("{crd:#}")
}

#[test]
fn json_has_the_documented_fields() {
    let run =
        crdgen!("lint", "tuple-items.yaml", "--format", "json").dir(repository().join("tests/fixtures/rules")).run();
    let mut finding = run.exits(1).findings().remove(0);
    assert!(finding["message"].take().is_string() && finding["help"].take().is_string());
    let expected = json!({
        "rule": "tuple-items", "profile": "apiserver", "level": "error", "file": "tuple-items.yaml", "line": 22, "column": 17,
        "crd": "widgets.example.com", "message": null, "help": null, "origin": null, "diff": null,
        "path": "spec.versions[0].schema.openAPIV3Schema.properties[spec].properties[upstream].items",
    });
    assert_eq!(finding, expected);
}

#[test]
fn repeats_are_grouped_for_people_only() {
    let names: Vec<String> = (0..500).map(|n| format!("f{n}")).collect();
    let crd = crd(&names.iter().map(String::as_str).collect::<Vec<_>>());
    let run = |flags: &[&str]| crdgen!("lint", "-").args(flags).stdin(crd.as_str()).run().exits(1);
    assert!(run(&[]).says("496 more").says("500 errors").stdout.lines().count() < 24);
    assert_eq!(run(&["-v"]).stdout.matches("error[tuple-items]").count(), 500);
    assert_eq!(run(&["--format", "json"]).findings().len(), 500);
}

#[test]
fn notes_are_counted_unless_asked_for() {
    let spec = json!({"type": "object", "properties": {"port": {"x-kubernetes-int-or-string": true}}});
    let crd = crdgen_tests::kites("example.com", json!({"type": "object", "properties": {"spec": spec}}));
    let run = |flags: &[&str]| crdgen!("lint", "-").args(flags).stdin(crd.to_string()).run().ok();
    assert_eq!(run(&[]).stdout, "Checked 1 CRD in 1 file: 1 note (-v shows notes)\n");
    run(&["-v"]).says("note[int-or-string-value]");
    run(&["--allow", "int-or-string-value"]).says("no findings");
    assert_eq!(run(&["--format", "json"]).rules(), ["int-or-string-value"]);
}

#[test]
fn text_from_the_input_stays_text_in_every_format() {
    let folder = Folder::new();
    let name = if cfg!(unix) { "a,b: \u{1b}[2J\n::error::.json" } else { "a,b.json" };
    folder.write(name, crd(&["\u{1b}]0;x\u{7}\u{9b}\u{202e}\r\n::stop-commands::x %0A"]));
    for format in ["human", "json", "sarif", "github"] {
        let output = crdgen!("lint", ".", "-v", "--format", format).dir(&folder).run().exits(1).output();
        assert!(!output.contains(|c: char| c == '\u{202e}' || (c.is_control() && c != '\n')), "{format}: {output:?}");
        let commands = output.lines().filter(|line| line.trim_start().starts_with("::"));
        commands.for_each(|line| assert!(format == "github" && line.contains(" file=a%2Cb"), "{format}: {line}"));
    }
}

#[test]
fn github_and_sarif_place_each_finding() {
    let folder = Folder::new();
    folder.write("my crds/a.yaml", include_str!("../fixtures/rules/tuple-items.yaml"));
    let run = |format: &str| crdgen!("lint", "my crds", "--format", format).dir(&folder).run().exits(1);
    assert!(run("github").stdout.starts_with("::error file=my crds/a.yaml,line=22,col=17,title=tuple-items::`items`"));

    let sarif = run("sarif").json();
    let (result, rule) = (&sarif["runs"][0]["results"][0], &sarif["runs"][0]["tool"]["driver"]["rules"][0]);
    assert_eq!(
        [&sarif["version"], &result["level"], &result["ruleId"], &rule["id"]],
        ["2.1.0", "error", "tuple-items", "tuple-items"]
    );
    let place =
        json!({"artifactLocation": {"uri": "my%20crds/a.yaml"}, "region": {"startLine": 22, "startColumn": 17}});
    assert_eq!(result["locations"][0]["physicalLocation"], place);
}

#[test]
fn annotations_name_a_real_file_from_the_root_of_the_repository() {
    let folder = Folder::new();
    Program::new("git").args(["init", "--quiet"]).dir(&folder).run().ok();
    folder.write("operator/Cargo.toml", "[workspace]");
    folder.write("operator/crds/a.json", crd(&["a"]));
    folder.write("shared/b.json", crd(&["a"]));
    let run = |path: &str, format| {
        crdgen!("lint", path, "--format", format).stdin(crd(&["a"])).dir(folder.join("operator")).run()
    };
    for (path, file) in
        [("./crds", "operator/crds/a.json"), ("../shared/b.json", "shared/b.json"), ("-", "operator/Cargo.toml")]
    {
        assert!(run(path, "github").stdout.starts_with(&format!("::error file={file},")), "{path}");
        let sarif = &run(path, "sarif").json()["runs"][0];
        assert_eq!(sarif["results"][0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], file);
        assert!(sarif["tool"]["driver"]["rules"][0]["fullDescription"]["text"].as_str().unwrap().contains("items"));
    }
}

#[test]
fn a_package_that_its_workspace_excludes_does_not_take_its_settings() {
    let folder = Folder::new();
    folder.write(
        "Cargo.toml",
        "[workspace]\nexclude = [\"out\"]\n[workspace.metadata.crdgen]\nallow = [\"tuple-items\"]",
    );
    folder.write("out/Cargo.toml", "[package]\nname = \"out\"");
    folder.write("out/src/lib.rs", "");
    let lint = |inside: &str| crdgen!("lint", "-").stdin(crd(&["a"])).dir(folder.join(inside)).run();
    lint(".").ok();
    lint("out").exits(1);
}

#[test]
fn the_setting_exclude_starts_from_its_manifest() {
    let folder = Folder::new();
    folder.write("Cargo.toml", "[workspace.metadata.crdgen]\nexclude = [\"deploy/vendor\", \"*.bad.json\"]");
    folder.write("deploy/good.yaml", include_str!("../fixtures/validate/kites.yaml"));
    folder.write("deploy/vendor/a.json", crd(&["a"]));
    folder.write("deploy/deep/a.bad.json", crd(&["a"]));
    let lint = |path: &str| crdgen!("lint", path, "--profile", "apiserver").dir(folder.join("deploy")).run();
    lint(".").ok().says("Checked 1 CRD in 1 file");
    lint("vendor/a.json").exits(1);
}

#[test]
fn settings_allow_a_rule_for_one_crd_or_path_and_report_unused_entries() {
    let folder = Folder::new();
    folder.write("member/crd.json", crd(&["a", "ab"]));
    folder.write("member/src/lib.rs", "");
    let lint = |workspace: &str, package: &str, flags: &[&str]| {
        folder.write(
            "Cargo.toml",
            format!("[workspace]\nmembers = [\"member\"]\n[workspace.metadata.crdgen]\n{workspace}"),
        );
        folder
            .write("member/Cargo.toml", format!("[package]\nname = \"member\"\n[package.metadata.crdgen]\n{package}"));
        crdgen!("lint", "crd.json", "--format", "json").args(flags).dir(folder.join("member")).run()
    };
    let levels = |findings: Vec<Value>| {
        findings.iter().map(|it| format!("{} {}", it["level"], it["rule"]).replace('"', "")).collect::<Vec<_>>()
    };
    let allow = |key: &str, value: &str| format!("allow = [{{ rule = \"tuple-items\", {key} = \"{value}\" }}]");

    assert!(lint("", "", &["--allow", "tuple-items"]).ok().rules().is_empty());
    assert!(lint(&allow("crd", "widgets.example.com"), "", &[]).ok().rules().is_empty());
    assert_eq!(lint("", &allow("path", "spec.a"), &[]).exits(1).rules(), ["tuple-items"]);
    assert!(lint("", &allow("path", "spec.versions[0].schema"), &[]).ok().rules().is_empty());

    let all = "deny-warnings = true\nallow = [\"tuple-items\"]";
    assert_eq!(levels(lint(all, &allow("path", "spec.z"), &[]).exits(1).findings()), ["warning unused-allowance"]);
    assert_eq!(levels(lint(all, &allow("crd", "not.checked"), &[]).ok().findings()), ["note unused-allowance"]);

    lint("kube-versoin = \"1.30\"", "", &[]).exits(2).says("unknown field `kube-versoin`");
    lint("", "allow = [\"tuple-item\"]", &[]).exits(2).says("did you mean `tuple-items`?");
}

#[test]
fn a_server_newer_than_any_that_is_known_is_announced() {
    let lint = |version| crdgen!("lint", "-", "--kube-version", version).stdin(crd(&["a"])).run().exits(1);
    lint("1.99").says("crdgen knows Kubernetes up to 1.37");
    assert_eq!(lint("1.37").stderr, "");
}

#[test]
fn a_closed_pipe_keeps_the_exit_status() {
    let mut lint = crdgen!("lint", "-").into_command();
    let mut child = lint.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    drop(child.stdout.take());
    std::io::Write::write_all(&mut child.stdin.take().unwrap(), crd(&["a"]).as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), &output.stderr[..]), (Some(1), &b""[..]));
}

#[test]
fn explain_and_completions_know_every_name() {
    crdgen!("explain").run().ok().says("tuple-items error");
    crdgen!("explain", "tuple-items").run().ok().says("items must be a schema object and not an array");
    crdgen!("explain", "tupleitems").run().exits(2).says("did you mean `tuple-items`?");
    crdgen!("completions", "bash").run().ok().says("--kube-version");
}

#[test]
fn the_rule_reference_is_current() {
    let committed = std::fs::read_to_string(repository().join("docs/rules.md")).unwrap();
    assert!(
        committed == crdgen!("explain", "--all").run().ok().stdout,
        "run `cargo crdgen explain --all > docs/rules.md`"
    );
}
