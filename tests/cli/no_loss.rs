//! `package` and `fix` lose no file, no object and no meaning.

use crdgen_engine::document::to_yaml;
use crdgen_engine::package::PackageKind;
use crdgen_tests::{Folder, Run, crdgen, widget_crd};
use serde_json::{Value, json};

fn crd(group: &str) -> Value {
    widget_crd(group, json!({"a": {"type": "string"}}))
}

fn run(folder: &Folder, line: &str) -> Run {
    crdgen!().args(line.split(' ')).dir(folder).run()
}

/// Every file under `folder`, with its bytes.
fn contents(folder: &Folder) -> Vec<(std::path::PathBuf, Vec<u8>)> {
    let entries = walkdir::WalkDir::new(folder).sort_by_file_name().into_iter().map(Result::unwrap);
    entries
        .filter(|it| it.file_type().is_file())
        .map(|it| (it.path().into(), std::fs::read(it.path()).unwrap()))
        .collect()
}

#[track_caller]
fn refuses(folder: &Folder, line: &str, why: &str) {
    let before = contents(folder);
    run(folder, line).exits(2).says(why);
    assert!(contents(folder) == before, "`{line}` changed a file");
}

#[test]
fn a_package_that_is_named_as_an_input_is_neither_dropped_nor_replaced() {
    let folder = Folder::new();
    folder.write("lamp.yaml", to_yaml(&crd("lamp.example.com")));
    folder.write("fan.yaml", to_yaml(&crd("fan.example.com")));
    for kind in ["bundle", "kustomize", "helm", "terraform"] {
        run(&folder, &format!("package --as {kind} --out-dir {kind} lamp.yaml")).ok();
        refuses(&folder, &format!("package --as {kind} --out-dir {kind} ./{kind}/ fan.yaml"), "is only in");
    }
    refuses(&folder, "package --as bundle --out-dir bundle bundle/crds.yaml fan.yaml", "is an input");
    refuses(&folder, "package --as bundle --out-dir new/../bundle bundle/crds.yaml fan.yaml", "is an input");
    run(&folder, "package --as kustomize --out-dir kustomize kustomize/widgets.lamp.example.com.yaml fan.yaml").ok();
    assert_eq!(folder.list("kustomize").len(), 3);
}

#[test]
fn a_package_beside_its_sources_follows_them_and_says_where_it_is() {
    let folder = Folder::new();
    for scope in ["Namespaced", "Cluster"] {
        folder.write("lamp.yaml", to_yaml(&crd("example.com")).replace("Namespaced", scope));
        run(&folder, "package --as bundle --out-dir . .").ok().says("is a part of the input");
        assert!(folder.read("crds.yaml").contains(scope));
    }
}

#[cfg(unix)]
#[test]
fn an_input_is_not_replaced_through_a_link() {
    let folder = Folder::new();
    folder.write("in/lamp.yaml", format!("# Mine.\n{}", to_yaml(&crd("example.com"))));
    std::fs::create_dir(folder.join("out")).unwrap();
    std::os::unix::fs::symlink("../in/lamp.yaml", folder.join("out/widgets.example.com.yaml")).unwrap();
    refuses(&folder, "fix in --out-dir out", "is an input");
}

#[test]
fn an_object_that_was_added_to_a_package_stays() {
    let folder = Folder::new();
    folder.write("lamp.yaml", to_yaml(&crd("example.com")));
    for (kind, file, added) in [
        ("bundle", "crds.yaml", "kind: Namespace\nmetadata: {name: mine}\n".to_owned()),
        ("kustomize", "widgets.example.com.yaml", to_yaml(&crd("mine.example.com"))),
        ("helm", "templates/widgets.example.com.yaml", "kind: Namespace\n".to_owned()),
    ] {
        let (command, file) = (format!("package --as {kind} --out-dir {kind} lamp.yaml"), format!("{kind}/{file}"));
        run(&folder, &command).ok();
        folder.write(&file, folder.read(&file) + "---\n" + &added);
        refuses(&folder, &command, "crdgen did not put there");
    }
}

#[test]
fn only_the_terraform_package_drops_a_null_from_a_default_and_it_says_so() {
    let folder = Folder::new();
    let fields = json!({"battery": {"type": "string", "nullable": true}});
    let power = json!({"type": "object", "properties": fields, "default": {"battery": null}});
    let text = to_yaml(&widget_crd("example.com", json!({"power": power})));
    folder.write("crd.yaml", &text);
    for kind in ["bundle", "kustomize", "helm", "terraform"] {
        let run = run(&folder, &format!("package --as {kind} --out-dir out/{kind} crd.yaml")).ok();
        let holds_null = |(path, bytes): &(std::path::PathBuf, Vec<u8>)| {
            path.starts_with(folder.join("out").join(kind)) && String::from_utf8_lossy(bytes).contains("battery: null")
        };
        assert_eq!(contents(&folder).iter().any(holds_null), kind != "terraform", "{kind}");
        assert_eq!(run.printed("null-left-out"), kind == "terraform", "{kind}");
    }
    run(&folder, "fix --in-place crd.yaml").exits(1).says("null-in-value");
    assert_eq!(folder.read("crd.yaml"), text);
}

#[test]
fn what_kubectl_last_applied_is_never_packaged() {
    let folder = Folder::new();
    let mut dumped = crd("example.com");
    dumped["metadata"]["annotations"] = json!({"kubectl.kubernetes.io/last-applied-configuration": "{}"});
    folder.write("dumped.json", dumped.to_string());
    folder.write("source.json", crd("example.com").to_string());
    for kind in PackageKind::ALL {
        let sums = ["dumped", "source"].map(|name| {
            run(&folder, &format!("package --as {kind} --archive --out-dir {name}/{kind} {name}.json")).ok();
            folder.read(&format!("{name}/{kind}/SHA256SUMS"))
        });
        assert_eq!(sums[0], sums[1]);
    }
}

#[test]
fn names_that_clash_across_files_stop_a_package() {
    let folder = Folder::new();
    let mut second = crd("example.com");
    second["metadata"]["name"] = "gadgets.example.com".into();
    second["spec"]["names"]["plural"] = "gadgets".into();
    folder.write("in/a.json", crd("example.com").to_string());
    folder.write("in/b.json", second.to_string());
    run(&folder, "package --as bundle --out-dir out in").exits(1).says("name-clash").says("in/b.json:");
    assert!(!folder.join("out").exists());
}

#[test]
fn a_patch_is_not_repaired_and_not_packaged() {
    let head =
        "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: widgets.example.com}\n";
    let part = format!("{head}spec: {{names: {{categories: []}}}}\n");
    let mut whole = crd("example.com");
    whole["spec"]["names"]["categories"] = json!([]);
    for (patch, list) in [
        (part.clone(), "resources: []"),
        (format!("{head}status: {{}}\n---\n{part}"), "resources: []"),
        (to_yaml(&whole), "patches: [{path: patches/names.yaml}]"),
        (to_yaml(&whole), "patchesStrategicMerge: [./patches/names.yaml]"),
    ] {
        let folder = Folder::new();
        folder.write("in/base.yaml", to_yaml(&crd("example.com")));
        folder.write("in/kustomization.yaml", list);
        folder.write("in/patches/names.yaml", &patch);
        run(&folder, "fix in --in-place").ok().says("kustomize patch");
        run(&folder, "fix in/patches/names.yaml --in-place");
        assert_eq!(folder.read("in/patches/names.yaml"), patch);

        run(&folder, "fix in --out-dir out").ok();
        assert_eq!(folder.read("out/widgets.example.com.yaml"), folder.read("in/base.yaml"));
        assert!(folder.list("out").iter().any(|name| folder.read(&format!("out/{name}")).contains("categories: []")));
        refuses(&folder, "package --as bundle --out-dir bundle in", "kustomize build");
    }
}

#[test]
fn a_patch_beside_a_whole_crd_in_one_file_is_left_too() {
    let folder = Folder::new();
    let head = "---\napiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: a.b.c}\n";
    let bodies = [
        "spec: {names: {categories: []}}\n",
        "status: null\n",
        "spec: {group: b.c, scope: Cluster, conversion: null}\n",
    ];
    let patch = &bodies.map(|body| format!("{head}{body}")).concat();
    let whole = to_yaml(&crd("example.com"));
    folder.write("both.yaml", format!("{whole}status: {{}}\n{patch}"));
    run(&folder, "fix both.yaml --in-place");
    assert_eq!(folder.read("both.yaml"), whole + patch);
}

#[test]
fn fix_does_not_write_over_or_beside_its_input() {
    let folder = Folder::new();
    folder.write("in/widgets.example.com.yaml", format!("# Mine.\n{}", to_yaml(&crd("example.com"))));
    refuses(&folder, "fix in --out-dir ./in/", "both an input and the output folder");
    refuses(&folder, "fix in/widgets.example.com.yaml --out-dir in", "is an input");

    folder.write("bundle.yaml", to_yaml(&crd("a.example.com")));
    run(&folder, "fix bundle.yaml --out-dir .").ok().says("is in the output folder");
    run(&folder, "fix bundle.yaml widgets.a.example.com.yaml --out-dir .").ok().says("wrote 0 files");
}

#[test]
fn fix_replaces_only_an_earlier_state_of_the_same_object() {
    let object = |version: &str, name: &str, size: u8| {
        json!({"apiVersion": version, "kind": "Role", "metadata": {"name": name}, "size": size}).to_string()
    };
    for (new, file, old, may_replace) in [
        (object("a.io/v1", "x", 1), "role-x", object("a.io/v2", "x", 2), true),
        (object("a.io/v1", "x", 1), "role-x", object("b.io/v1", "x", 2), false),
        (object("a.io/v1", "x", 1), "role-x", object("a.io/v1", "X", 2), false),
        (object("a.io/v1", "x:y", 1), "role-x_y", object("a.io/v1", "x_y", 2), false),
        (object("a.io/v1", "", 1), "role-", object("a.io/v1", "", 2), false),
        (object("a.io/v1", "x", 1), "role-x", "# Notes to keep.\n".to_owned(), false),
    ] {
        let folder = Folder::new();
        folder.write("new.json", &new);
        folder.write(&format!("out/{file}.yaml"), &old);
        run(&folder, "fix new.json --out-dir out").exits(if may_replace { 0 } else { 2 });
        assert_eq!(folder.read(&format!("out/{file}.yaml")) != old, may_replace, "{new} over {old}");
    }
}

#[test]
fn fix_needs_a_kubernetes_object() {
    for text in ["", "# Nothing.\n", "replicas: 1\n", "- a\n"] {
        let folder = Folder::new();
        folder.write("values.yaml", text);
        refuses(&folder, "fix . --in-place", "no Kubernetes object");
        refuses(&folder, "fix values.yaml --out-dir out", "no Kubernetes object");
    }
}

#[test]
fn the_next_run_removes_what_a_killed_one_left() {
    let folder = Folder::new();
    folder.write("crd.json", crd("example.com").to_string());
    let package = || run(&folder, "package --as terraform --out-dir out crd.json").ok();
    package();
    folder.write("out/crds/.main.tf.backup", "mine");
    let before = contents(&folder);
    folder.write("out/.crdgen-Ab12Cd.tmp", "half");
    folder.write("out/crds/.crdgen-Ef34Gh.tmp", "");
    package();
    assert!(contents(&folder) == before);
}

#[cfg(unix)]
#[test]
fn a_replaced_file_keeps_its_permissions() {
    use std::os::unix::fs::PermissionsExt;
    let folder = Folder::new();
    let mode = |name: &str| folder.join(name).metadata().unwrap().permissions().mode() & 0o777;
    let path = folder.write("crd.yaml", to_yaml(&crd("example.com")) + "status: {}\n");
    let usual = mode("crd.yaml");
    std::fs::set_permissions(path, std::fs::Permissions::from_mode(0o640)).unwrap();
    run(&folder, "fix crd.yaml --out-dir out").ok();
    run(&folder, "fix crd.yaml --in-place").ok().says("wrote 1 file");
    assert_eq!((mode("crd.yaml"), mode("out/widgets.example.com.yaml")), (0o640, usual));
}

#[test]
fn the_deepest_schema_that_can_be_read_can_be_packaged() {
    let folder = Folder::new();
    let levels = (crdgen_engine::document::limits::DEPTH - 20) / 2;
    let opening = r#"{"type": "object", "description": "A level.", "properties": {"inner": "#;
    let deep = format!(r#"{}{{"type": "string"}}{}"#, opening.repeat(levels), "}}".repeat(levels));
    let text = widget_crd("example.com", json!({"a": "DEEP"})).to_string().replace("\"DEEP\"", &deep);
    folder.write("crd.json", &text);
    for kind in PackageKind::ALL {
        run(&folder, &format!("package --as {kind} --profile apiserver --out-dir {kind} crd.json")).ok();
    }
    for (path, bytes) in contents(&folder) {
        assert!(bytes.len() < 20 * text.len(), "{} has {} bytes", path.display(), bytes.len());
    }
}
