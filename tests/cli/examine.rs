//! Holding each schema against its type.

#[path = "examine/cases.rs"]
mod cases;

use crdgen_core::crd::Crd;
use crdgen_engine::finding::Finding;
use crdgen_tests::{Project, crdgen, spec_type};

use cases::{Case, MendedParsers, Parsers};

fn summary(finding: &Finding) -> String {
    let field = finding.example.as_ref().map(|example| format!(" {}", example.field)).unwrap_or_default();
    format!("{} {}{field}", finding.level, finding.rule.name)
}

#[test]
fn each_fault_is_found_once_at_its_field() {
    let mut wrong = Vec::new();
    for (name, case, expected) in cases::all() {
        let findings = case.findings();
        let mut found: Vec<String> = findings.iter().map(summary).collect();
        found.sort();
        if found != expected {
            let shown = findings.iter().map(|it| format!("\n  {}: {} {:?}", summary(it), it.message, it.details));
            wrong.push(format!("{name} should have {expected:?}, and has{}", shown.collect::<String>()));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_help_gives_the_bounds_that_the_type_has() {
    let findings = Case::of::<Parsers::Thing>().findings();
    let help = |field: &str| findings.iter().find(|it| summary(it).ends_with(field)).unwrap().help.clone().unwrap();
    assert!(help("percent").contains(r#"extend("minimum" = 1, "maximum" = 100)"#), "{}", help("percent"));
    assert!(help("owner").contains(r#"extend("minLength" = 1)"#), "{}", help("owner"));
    assert!(help("every").starts_with("add a pattern"), "{}", help("every"));
}

#[test]
fn examples_are_small_and_the_same_every_time() {
    let examples = || Vec::from_iter(Case::of::<Parsers::Thing>().findings().into_iter().filter_map(|it| it.example));
    let first = examples();
    assert_eq!(first, examples());
    for example in first {
        let has_label = example.resource["spec"].get("label").is_some();
        assert_eq!(has_label, example.field.to_string() == "spec.label", "{}", example.resource);
    }
}

#[test]
fn a_tighter_schema_does_not_hide_what_the_released_one_stored() {
    let (released, today) = (Case::of::<Parsers::Thing>(), Case::of::<MendedParsers::Thing>());
    let crd = Crd::new(&released.export.crd);
    let findings = today.examinee().examine_released(crd, crd.storage_version().unwrap(), &mut &today).unwrap();
    assert_eq!(findings.len(), 4, "{findings:#?}");
    assert!(findings.iter().all(|finding| finding.message.starts_with("the released CRD stored `spec.")));
}

/// A reader that misbehaves on the empty string, and prints on every other.
fn reader(name: &str, on_empty: &str) -> String {
    format!(
        "fn {name}<'de, D: serde::Deserializer<'de>>(reader: D) -> Result<String, D::Error> {{
            let text: String = serde::Deserialize::deserialize(reader)?;
            print!(\"half a line\");
            eprintln!(\"crdgen-answer: noise\");
            if text.is_empty() {{ {on_empty} }}
            Ok(text)
        }}\n"
    )
}

#[test]
fn a_reader_that_panics_aborts_or_hangs_is_a_finding() {
    let project = Project::new("examined-readers");
    let mut source = String::from("#[test] #[ignore] fn own() { std::fs::write(\"ran\", \"\").unwrap() }\n");
    for (kind, name, on_empty) in [
        ("Panicker", "panics", "panic!(\"no text\")"),
        ("Aborter", "aborts", "std::process::abort()"),
        ("Hanger", "hangs", "loop { std::thread::park() }"),
    ] {
        source += &reader(name, on_empty);
        source += &spec_type(kind, "v1", "", &format!("#[serde(deserialize_with = \"{name}\")] name: String"));
    }
    project.write("src/lib.rs", format!("#![allow(dead_code)]\n{source}"));

    let run = project.prepare(crdgen!("--format", "json")).run().ok();
    let findings: Vec<_> = run.findings().into_iter().filter(|it| it["rule"] == "unreadable-value").collect();
    assert_eq!(findings.len(), 3, "{}", run.output());
    assert!(findings.iter().all(|finding| finding["example"]["spec"]["name"] == ""), "{}", run.output());
    run.says("the reader panics: no text").says("the reader ends the process").says("the reader hangs");
    assert!(!project.join("ran").exists());
}

#[test]
fn a_baseline_shows_old_objects_that_the_new_type_cannot_read() {
    let project = Project::new("examined-baseline");
    project.write("src/lib.rs", spec_type("Kite", "v1", "", "size: Option<u16>, count: Option<i32>"));
    project.prepare(crdgen!("--out-dir", "released")).run().ok();
    // kube's derive gives an `i32` its format, and no bounds.
    let released = project.read("released/kites.example.com.yaml");
    let unbounded: String = released.split_inclusive('\n').filter(|line| !line.contains("214748364")).collect();
    assert_ne!(unbounded, released);
    project.write("released/kites.example.com.yaml", unbounded);

    project.write("src/lib.rs", spec_type("Kite", "v1", "", "size: Option<u8>, count: Option<i32>"));
    project.prepare(crdgen!()).run().ok();
    let run = project.prepare(crdgen!("--check", "--baseline", "released")).run();
    let run = run.exits(1).says("the released CRD stored `spec.size: 65535`, which `KiteSpec` cannot read");
    assert!(!run.printed("stored `spec.count"), "{}", run.output());
}
