//! The rule registry: each rule has a file, a fixture that it reports, and a place in the reference.

use std::collections::BTreeSet;
use std::fs;

use crdgen_engine::finding::Profile;
use crdgen_engine::lint;
use crdgen_engine::rules::all_rules;
use crdgen_tests::{crdgen, repository};

fn file_stems(folder: &std::path::Path) -> Vec<String> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.filter(|path| path.is_file()).map(|path| path.file_stem().unwrap().to_str().unwrap().to_owned()).collect()
}

#[test]
fn every_rule_file_is_registered_under_its_own_name() {
    let folders = fs::read_dir(repository().join("crdgen-engine/src/lint/rules")).unwrap().map(|it| it.unwrap().path());
    let files = folders.filter(|folder| folder.is_dir()).flat_map(|folder| file_stems(&folder));
    let mut files: Vec<_> = files.filter(|stem| stem != "mod").map(|stem| stem.replace('_', "-")).collect();
    let mut rules: Vec<_> = lint::rules().map(|rule| rule.name).collect();
    files.sort();
    rules.sort();
    assert_eq!(files, rules);
}

#[test]
fn names_are_unique_and_texts_fit_the_reference() {
    let mut names = BTreeSet::new();
    for rule in all_rules() {
        assert!(names.insert(rule.name), "{} is registered twice", rule.name);
        assert!(!rule.summary.ends_with('.') && !rule.summary.contains('\n'), "{}: a summary is one line", rule.name);
        assert!(rule.explanation.len() > rule.summary.len(), "{} explains nothing", rule.name);
    }
}

/// A fixture's first line may add flags: `# flags: --kube-version 1.29`. To accept a change, set `INSTA_UPDATE=always`.
#[test]
fn every_rule_reports_its_fixture() {
    let folder = repository().join("tests/fixtures/rules");
    for rule in lint::rules().filter(|rule| lint::checks_files_for(rule)) {
        let names = ["yaml", "json"].map(|ending| format!("{}.{ending}", rule.name));
        let name = names.iter().find(|name| folder.join(name).exists());
        let name = name.unwrap_or_else(|| panic!("{} has no fixture in tests/fixtures/rules", rule.name));
        let text = String::from_utf8_lossy(&fs::read(folder.join(name)).unwrap()).into_owned();
        let flags = text.lines().next().and_then(|line| line.strip_prefix("# flags:")).unwrap_or_default();
        // What the clients make of a CRD that the server refuses is beside the point.
        let profile = (rule.profiles == [Profile::Apiserver]).then_some("--profile=apiserver");
        let run = crdgen!("lint", "-v", name).args(profile).args(flags.split_whitespace()).dir(&folder).run();
        let run = run.says(&format!("[{}]", rule.name));
        insta::with_settings!({snapshot_path => &folder, prepend_module_to_snapshot => false, omit_expression => true}, {
            insta::assert_snapshot!(rule.name, run.stdout);
        });
    }
}
