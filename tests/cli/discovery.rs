//! Which types `cargo crdgen` finds.

use crdgen_tests::{Program, Project, Run, crdgen, spec_type};

fn run(project: &Project, arguments: &[&str]) -> Run {
    project.prepare(crdgen!().args(arguments)).run()
}

fn kind(name: &str) -> String {
    spec_type(name, "v1", "", "size: u8")
}

#[test]
fn finds_private_types_and_leaves_out_those_of_tests() {
    let project = Project::empty();
    let testing = "[dev-dependencies]\nwhere-types-are = { path = \".\", features = [\"testing\"] }\n";
    project.package(".", "where-types-are", &format!("{testing}[features]\ntesting = []\n"));
    let library = [
        "mod shared;\n#[cfg(test)]\nmod support;\n#[path = \"other/place.rs\"]\nmod moved;\n".to_owned(),
        format!("mod tests {{ {} }}", kind("Named")),
        format!("#[cfg(all(test, not(miri)))]\nmod checks {{ mod inner {{ {} }} }}", kind("Inline")),
        format!("#[cfg(test)]\n{}", kind("Direct")),
        format!("#[cfg(any(test, feature = \"testing\"))]\nmod fakes {{ {} }}", kind("Fake")),
        format!("#[test]\nfn mine() {{ {} std::fs::write(\"ran\", \"\").unwrap(); }}", kind("Local")),
        "#[test]\n#[ignore]\nfn slow() { std::fs::write(\"ran\", \"\").unwrap(); }".to_owned(),
    ];
    project.write("src/lib.rs", library.join("\n"));
    project.write("src/shared.rs", kind("Shared"));
    project.write("src/support.rs", "mod deep;\n");
    project.write("src/support/deep/mod.rs", kind("Deep"));
    project.write("src/other/place.rs", format!("mod only;\n{}", kind("Moved")));
    project.write("src/other/only.rs", format!("#![cfg(test)]\n{}", kind("Only")));
    project.write(
        "src/main.rs",
        format!("mod shared;\n{}fn main() {{ std::fs::write(\"ran\", \"\").unwrap(); }}", kind("Binary")),
    );
    project.write("tests/integration.rs", kind("Integration"));

    project.prepare(Program::new(env!("CARGO")).args(["test", "--bins"])).run().ok();
    assert!(!project.join("crds").exists(), "a plain `cargo test` writes nothing");

    run(&project, &[]).ok().says("Compiling where-types-are");
    let expected = ["binaries", "moveds", "nameds", "shareds"].map(|plural| format!("{plural}.example.com.yaml"));
    assert_eq!(project.list("crds"), expected);
    assert!(!project.join("ran").exists(), "neither the user's tests nor their main may run");
}

#[test]
fn says_what_to_do_when_there_is_nothing_to_generate() {
    let project = Project::new("nothing-here");
    project.write("src/main.rs", "fn main() {}");
    run(&project, &[]).exits(2).says("found no type that derives `SafeCrd` in nothing-here").says("--features");
    run(&project, &["-p", "other"]).exits(2).says("no package `other`; it has nothing-here");

    project.write("src/main.rs", "fn main() { missing() }");
    run(&project, &[]).exits(2).says("error[E0425]").says("the build failed");

    project.package(".", "nothing-here", "[[bin]]\nname = \"nothing-here\"\npath = \"src/main.rs\"\nharness = false\n");
    project.write("src/main.rs", kind("Bare") + "fn main() { std::fs::write(\"ran\", \"\").unwrap(); }");
    run(&project, &[]).exits(2).says("`harness = false`");
    assert!(!project.join("ran").exists());

    project.write("Cargo.toml", "[package]\nname = \"nothing-here\"\nedition = \"2024\"\n");
    run(&project, &[]).exits(2).says("add crdgen-core to [dependencies]");
    std::fs::remove_file(project.join("Cargo.toml")).unwrap();
    run(&project, &[]).exits(2).says("cargo crdgen lint PATH");
}

#[test]
fn refuses_a_field_that_only_tests_have() {
    let project = Project::new("test-only-field");
    let source = |attributes: &str| {
        spec_type("Probe", "v1", "", &format!("size: u8,\n    #[cfg(test)] {attributes} fake: bool"))
    };
    project.write("src/lib.rs", source(""));
    run(&project, &[]).exits(1).says("error[test-only-field]").says("src/lib.rs:4");
    project.write("src/lib.rs", source("#[schemars(skip)]"));
    run(&project, &[]).ok();
    assert!(!project.read("crds/probes.example.com.yaml").contains("fake"));
}

#[test]
fn keeps_the_files_of_a_package_or_feature_that_was_left_out() {
    let project = Project::empty();
    let settings = "[workspace]\nmembers = [\"api\"]\n[workspace.metadata.crdgen]\nout-dir = \"deploy\"\n";
    project.package(".", "left-out-root", settings);
    project.package("api", "left-out-api", "[features]\nnext = []\n");
    project.write("src/lib.rs", kind("Root"));
    let next = format!(
        "#[cfg(feature = \"next\")]\nmod next {{ {} {} }}",
        kind("Gated"),
        spec_type("Base", "v2", "storage = false", "size: u8")
    );
    project.write("api/src/lib.rs", kind("Base") + &next);
    let all = ["bases", "gateds", "roots"].map(|plural| format!("{plural}.example.com.yaml"));

    run(&project, &["--all-features"]).ok();
    assert_eq!(project.list("deploy"), all);
    let both_versions = project.read("deploy/bases.example.com.yaml");
    assert!(both_versions.contains("# v2: BaseSpec in package left-out-api, cfg(feature = \"next\")\n"));

    run(&project, &["-p", "left-out-root"]).ok();
    run(&project, &[])
        .ok()
        .says("skipped bases.example.com: its version v2")
        .says("gateds.example.com.yaml was not checked");
    run(&project, &["--check"]).exits(1).says("error[unchecked-crd]").says("(`next`), with `--features`");
    run(&project, &["--check", "-p", "left-out-root", "--deny-warnings"]).ok();
    assert_eq!(project.list("deploy"), all);
    assert_eq!(project.read("deploy/bases.example.com.yaml"), both_versions);

    project.package("api", "left-out-api", "[features]\nnext = []\n[package.metadata.crdgen]\nfeatures = [\"next\"]\n");
    project.write("api/src/lib.rs", kind("Base"));
    run(&project, &[]).ok().says("Removed deploy/gateds.example.com.yaml");
    assert!(!project.read("deploy/bases.example.com.yaml").contains("v2"));
}
