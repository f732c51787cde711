//! What crdgen costs an operator's build, beside kube's own derive.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use crdgen_tests::{Program, Project, repository, spec_type};

use crate::measure::{Cost, once, side_by_side};

/// The small example, as a project of its own: with `SafeCrd`, or with kube's derive and a generator binary.
fn operator(name: &str, uses_crdgen: bool) -> Project {
    let project = Project::new(name);
    let source = fs::read_to_string(repository().join("examples/simple-operator/src/main.rs")).expect("the example");
    if uses_crdgen {
        project.write("src/main.rs", source);
        return project;
    }
    let manifest = project.read("Cargo.toml");
    project.write("Cargo.toml", manifest.replace("\ncrdgen-core", "\n# crdgen-core"));
    let source = source.replace("crdgen_core::SafeCrd", "kube::CustomResource").replace("SafeCrd", "CustomResource");
    let generator =
        "\nfn main() { println!(\"{:#}\", serde_json::json!(<Greeting as kube::CustomResourceExt>::crd())); }";
    project.write("src/main.rs", source.replace("fn main()", "#[allow(dead_code)]\nfn operate()") + generator);
    project
}

fn cargo(project: &Project, arguments: &[&str]) -> Program {
    project.prepare(Program::new(env!("CARGO")).args(arguments))
}

pub fn check_against_generator(binary: &Path) {
    let (safe, plain) = (operator("benchmark-safe", true), operator("benchmark-plain", false));
    let path = std::env::var_os("PATH").unwrap_or_default();
    let folders = binary.parent().map(Path::to_owned).into_iter().chain(std::env::split_paths(&path));
    let path = std::env::join_paths(folders).expect("a PATH");
    let crdgen = |flags: &[&str]| once(cargo(&safe, &["crdgen"]).args(flags).env("PATH", &path), &[0]);
    crdgen(&[]);
    let [ours, theirs] = side_by_side(15, || crdgen(&["--check"]), || once(cargo(&plain, &["run"]), &[0]));
    println!("cargo run of a generator: {:.3} s", theirs.seconds);
    println!("cargo crdgen --check: {:.3} s; {:.1} times as long", ours.seconds, ours.seconds / theirs.seconds);
}

/// What holding the schemas against the types adds to `--check`. A search whose rules are all allowed does not run.
pub fn examination(binary: &Path) {
    let larger = Project::new("benchmark-larger");
    for name in ["lib.rs", "conversion.rs", "v1.rs", "v1alpha1.rs"] {
        let source = repository().join("examples/database-operator/src").join(name);
        larger.write(&format!("src/{name}"), fs::read(source).expect("the example"));
    }
    let pod = Project::new("benchmark-pod");
    pod.write(
        "src/lib.rs",
        spec_type("Runner", "v1", "namespaced", "pod: k8s_openapi::api::core::v1::PodTemplateSpec"),
    );
    for (name, project) in [("the larger example", larger), ("a pod template", pod)] {
        let crdgen = |flags: &[&str]| once(project.prepare(Program::new(binary).args(flags)), &[0]);
        crdgen(&[]);
        let without = || crdgen(&["--check", "--allow", "unreadable-value,refused-value,lost-value"]);
        let [with, without] = side_by_side(9, || crdgen(&["--check"]), without);
        println!(
            "--check on {name}: {:.3} s, of which the search is {:.3} s",
            with.seconds,
            with.seconds - without.seconds
        );
    }
}

/// The smallest operator is the worst case: kube's client and runtime would dwarf the difference.
pub fn cold_against_kube() {
    let (safe, plain) = (operator("benchmark-safe", true), operator("benchmark-plain", false));
    let crates = |project: &Project| {
        let tree = cargo(project, &["tree", "--edges=normal,build", "--prefix=none"]).run().ok().stdout;
        tree.lines().map(|line| line.trim_end_matches(" (*)").to_owned()).collect::<BTreeSet<String>>().len()
    };
    println!("crates with CustomResource: {}; with SafeCrd: {}", crates(&plain), crates(&safe));
    let cold = |project: &Project| -> Cost {
        let target = project.join("cold");
        let cost = once(cargo(project, &["build"]).env("CARGO_TARGET_DIR", &target), &[0]);
        fs::remove_dir_all(target).expect("the build's folder");
        cost
    };
    let [ours, theirs] = side_by_side(1, || cold(&safe), || cold(&plain));
    let more = (ours.seconds / theirs.seconds - 1.0) * 100.0;
    println!(
        "cold build with CustomResource: {:.1} s; with SafeCrd: {:.1} s; {more:.1}% more",
        theirs.seconds, ours.seconds
    );
}
