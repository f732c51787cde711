//! `lint`: beside a real server, and as its input grows.

use std::fs;
use std::path::{Path, PathBuf};

use crdgen_engine::document::to_yaml;
use crdgen_tests::{Cluster, Folder, Program, kites};
use serde_json::{Value, json};
use walkdir::WalkDir;

use crate::measure::{Cost, once, side_by_side};

/// Real CRDs have faults, which both programs answer with 1.
const VERDICTS: &[i32] = &[0, 1];

fn lint(binary: &Path, paths: &[PathBuf]) -> Cost {
    once(Program::new(binary).arg("lint").args(paths).dir(std::env::temp_dir()), VERDICTS)
}

/// The YAML files under `corpus` that parse: a Helm template would stop kubectl early.
pub fn files(corpus: &Path) -> Vec<PathBuf> {
    let paths = WalkDir::new(corpus).sort_by_file_name().into_iter().flatten().map(walkdir::DirEntry::into_path);
    let parses =
        |path: &PathBuf| fs::read(path).is_ok_and(|bytes| crdgen_engine::document::Source::read(&bytes).is_ok());
    paths.filter(|path| path.extension().is_some_and(|ending| ending == "yaml")).filter(parses).collect()
}

pub fn against_kubectl(binary: &Path, corpus: &Path) {
    let (cluster, files) = (Cluster::start(), files(corpus));
    let megabytes = files.iter().flat_map(fs::metadata).map(|file| file.len() as f64).sum::<f64>() / 1e6;
    let flags: Vec<String> = files.iter().map(|file| format!("--filename={}", file.display())).collect();
    let kubectl = || once(cluster.kubectl(&["create", "--dry-run=server"]).args(&flags), VERDICTS);
    let [ours, theirs] = side_by_side(9, || lint(binary, &files), kubectl);
    println!("lint, {} files, {megabytes:.1} MB: {ours}", files.len());
    println!("kubectl create --dry-run=server: {theirs}; {:.1} times as long", theirs.seconds / ours.seconds);
}

pub fn growth(binary: &Path, corpus: &Path) {
    let (folder, originals) = (Folder::new(), files(corpus));
    let copies = |count: usize| -> Vec<PathBuf> {
        let copy =
            |n: usize| folder.write(&format!("{n}.yaml"), fs::read(&originals[n % originals.len()]).expect("a file"));
        (0..originals.len() * count).map(copy).collect()
    };
    let crd = |name: &str, count: usize, property: fn(usize) -> Value| -> Vec<PathBuf> {
        let properties: Value = (0..count).map(|n| (format!("field{n}"), property(n))).collect();
        let schema = json!({"type": "object", "properties": {"spec": {"type": "object", "properties": properties}}});
        vec![folder.write(&format!("{name}-{count}.yaml"), to_yaml(&kites("example.com", schema)))]
    };
    let plain = |n: usize| json!({"type": "string", "description": "A field.", "pattern": format!("^a{n}$")});
    let faulty = |_: usize| json!({"type": "array", "items": [{"type": "string"}]});
    let ruled = |n: usize| json!({"type": "integer", "x-kubernetes-validations": [{"rule": format!("self > {n} || self == 0")}]});
    let compare = |what: &str, small: Vec<PathBuf>, large: Vec<PathBuf>| {
        let [small, large] = side_by_side(9, || lint(binary, &small), || lint(binary, &large));
        let ratio = large.seconds / small.seconds;
        println!(
            "ten times the {what}: from {:.3} s to {:.3} s; {ratio:.1} times as long",
            small.seconds, large.seconds
        );
        [small, large]
    };
    // A child's peak memory starts at its parent's, so this comes before making the large schemas.
    let [small, large] = compare("files", copies(1), copies(10));
    println!("ten times the files: from {:.0} MB to {:.0} MB", small.megabytes, large.megabytes);
    compare("properties", crd("plain", 2_000, plain), crd("plain", 20_000, plain));
    compare("properties with a finding each", crd("faulty", 2_000, faulty), crd("faulty", 20_000, faulty));
    compare("rules", crd("ruled", 1_000, ruled), crd("ruled", 10_000, ruled));
}
