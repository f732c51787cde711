//! A pass of `cargo crdgen` means that every CRD was checked, as the released operator has it.

use crdgen_tests::{Project, Run, crdgen, spec_type};

const DERIVES: &str = "#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema, Clone, Debug)]";

fn run(project: &Project, arguments: &[&str]) -> Run {
    project.prepare(crdgen!().args(arguments)).run()
}

fn kind(name: &str) -> String {
    spec_type(name, "v1", "", "size: u8")
}

/// The end of a manifest that depends on `package` in `folder`, and turns on its feature `testing` for tests only.
fn with_testing_feature(folder: &str, package: &str) -> String {
    let entry = format!("{folder} = {{ package = \"{package}\", path = \"{folder}\"");
    format!("{entry} }}\n[dev-dependencies]\n{entry}, features = [\"testing\"] }}\n[workspace]\n")
}

/// The line of source that each finding of `rule` points at.
fn lines_of(project: &Project, run: &Run, rule: &str) -> Vec<String> {
    let origins = run.findings().into_iter().filter(|finding| finding["rule"] == rule).map(|it| it["origin"].clone());
    let line = |file: &str, line: u64| project.read(file).lines().nth(line as usize - 1).unwrap().trim().to_owned();
    origins.map(|origin| line(origin["file"].as_str().unwrap(), origin["line"].as_u64().unwrap())).collect()
}

#[test]
fn finds_a_member_that_has_the_derive_through_another_crate() {
    let project = Project::empty();
    project.package(".", "reexport-direct", "[workspace]\nmembers = [\"via\", \"plain\"]\nexclude = [\"kit\"]\n");
    project.write("src/lib.rs", kind("Direct"));
    project.package("kit", "reexport-kit", "");
    project.write("kit/src/lib.rs", "pub use crdgen_core;");
    project.package("via", "reexport-via", "kit = { package = \"reexport-kit\", path = \"../kit\" }\n");
    let manifest = project.read("via/Cargo.toml");
    project.write("via/Cargo.toml", manifest.replace("crdgen-core =", "# crdgen-core ="));
    project.write(
        "via/src/lib.rs",
        kind("Via")
            .replace("crdgen_core", "kit::crdgen_core")
            .replace("struct", "#[crd(crate = \"kit::crdgen_core\")] struct"),
    );
    project.write("plain/Cargo.toml", "[package]\nname = \"reexport-plain\"\nedition = \"2024\"\n");
    project.write("plain/src/lib.rs", "compile_error!(\"a member that cannot have types is not built\");");

    run(&project, &[]).ok();
    assert_eq!(project.list("via/crds"), ["vias.example.com.yaml"]);
}

#[test]
fn what_a_release_lacks_is_left_out_or_refused() {
    let project = Project::empty();
    project.package(".", "differing", &with_testing_feature("model", "differing-model"));
    project.package("model", "differing-model", "[features]\ndefault = [\"cloud\"]\ncloud = []\ntesting = []\n");
    let inner = |attribute: &str| {
        format!(
            "{DERIVES}\npub struct Inner {{\n#[cfg(feature = \"cloud\")]\nregion: String,\n\
             #[cfg(feature = \"testing\")] {attribute}\nfake: String,\n#[cfg(debug_assertions)]\ntrace: bool }}\n\
             {DERIVES}\npub struct Unused {{ #[cfg(feature = \"testing\")] other: u8 }}"
        )
    };
    let sound = "inner: model::Inner, #[cfg(debug_assertions)] dump: bool, #[cfg(not(debug_assertions))] fast: bool,\n\
                 #[serde(default = \"level\")] level: String,\n";
    let level = "fn level() -> String { if cfg!(debug_assertions) { \"chatty\" } else { \"terse\" }.into() }\n";
    let others = format!(
        "#[cfg(test)] type Clock = u8;\n#[cfg(not(test))] type Clock = String;\n\
         {DERIVES}\n#[cfg_attr(test, serde(deny_unknown_fields))]\nenum Phase {{\nReady,\n#[cfg(test)]\nFaked\n}}\n"
    );
    let unsound = "clock: Clock,\n#[cfg_attr(test, serde(default))]\nsize: u8\n";
    let status = format!("{DERIVES}\nstruct State {{ phases: Vec<Phase> }}\n");
    project.write("model/src/lib.rs", inner(""));
    let spec = spec_type("Backup", "v1", "status = \"State\"", &format!("{sound}{unsound}"));
    project.write("src/lib.rs", [&spec, level, &others, &status].concat());

    let refused = run(&project, &["--format", "json"]).exits(1).says("differing-model/testing");
    let expected = ["clock: Clock,", "#[cfg_attr(test, serde(default))]", "fake: String,", "Faked"];
    assert_eq!(lines_of(&project, &refused, "test-only-field"), expected);

    project.write("model/src/lib.rs", inner("#[serde(skip)]"));
    let debug_only = format!("#[cfg(debug_assertions)]\n{}", kind("Probe"));
    project.write("src/lib.rs", [&spec_type("Backup", "v1", "", sound), level, &debug_only].concat());
    let crds = run(&project, &["--stdout"]).ok().stdout;
    for (word, is_released) in [
        ("region", true),
        ("fast", true),
        ("fake", false),
        ("trace", false),
        ("dump", false),
        ("chatty", false),
        ("Probe", false),
    ] {
        assert_eq!(crds.contains(word), is_released, "{word} in {crds}");
    }
}

#[test]
fn a_condition_counts_whatever_wrote_it() {
    let project = Project::empty();
    project.package(".", "written-conditions", &with_testing_feature("kit", "written-kit"));
    project
        .write("kit/Cargo.toml", "[package]\nname = \"written-kit\"\nedition = \"2024\"\n[features]\ntesting = []\n");
    let twin = |condition: &str, fields: &str| {
        let rule = format!("($name:ident) => {{ {DERIVES} struct $name {{ {fields} }} }}");
        format!("#[cfg({condition})] #[macro_export] macro_rules! record {{ {rule} }}\n")
    };
    project
        .write("kit/src/lib.rs", twin("feature = \"testing\"", "fake: u8") + &twin("not(feature = \"testing\")", ""));
    let generated = format!("{DERIVES} struct Generated {{\n#[cfg(test)] seed: u8,\n}}");
    let script = format!("std::fs::write(std::env::var(\"OUT_DIR\").unwrap() + \"/made.rs\", {generated:?}).unwrap()");
    project.write("build.rs", format!("fn main() {{ {script} }}"));
    let macros = format!(
        "macro_rules! hooked {{ (struct $name:ident {{ $($fields:tt)* }}) => {{\n\
             {DERIVES} struct $name {{ $($fields)* #[cfg(test)] hook: u8 }} }} }}\n\
         macro_rules! behind {{ ($condition:meta, $($item:item)*) => {{ $(#[cfg($condition)] $item)* }} }}\n\
         #[cfg(test)] macro_rules! clock {{ () => {{ u8 }} }}\n#[cfg(not(test))] macro_rules! clock {{ () => {{ String }} }}\n\
         macro_rules! local {{ () => {{ {} }} }}\n",
        kind("Local"),
    );
    let types = [
        "hooked! { struct Hooked { size: u8, } }\nkit::record!(Foreign);\n",
        "include!(concat!(env!(\"OUT_DIR\"), \"/made.rs\"));\n",
        "cfg_select! { test => { type Selected = u8; } _ => { type Selected = String; } }\n",
        &format!("behind! {{ test, {} }}\n", kind("Fake")),
    ];
    let fields =
        "hooked: Hooked,\nforeign: Foreign,\ngenerated: Generated,\nselected: Selected,\nclock: Box<clock!()>,\n";
    let spec = spec_type("Backup", "v1", "", &format!("\n{fields}"));
    let unreachable = format!("behind! {{ not(test), {} }}\nfn f() {{\nlocal!();\n}}\n", kind("Released"));
    project.write("src/lib.rs", [macros.clone(), types.concat(), spec, unreachable].concat());

    let refused = run(&project, &["--format", "json"]).exits(1).says("written-kit/testing");
    let mut differing = lines_of(&project, &refused, "test-only-field");
    differing.sort();
    let expected = [
        "#[cfg(test)] seed: u8,",
        "clock: Box<clock!()>,",
        "foreign: Foreign,",
        "hooked! { struct Hooked { size: u8, } }",
        "selected: Selected,",
    ];
    assert_eq!(differing, expected);
    assert_eq!(lines_of(&project, &refused, "unreachable-type"), ["struct ReleasedSpec { size: u8 }", "local!();"]);

    project.write("src/lib.rs", format!("{macros}{}behind! {{ all(), {} }}", types.concat(), kind("Backup")));
    run(&project, &["--deny-warnings"]).ok();
    assert_eq!(project.list("crds"), ["backups.example.com.yaml"]);
}

#[test]
fn a_bound_or_a_schema_that_tests_have_another_of_is_refused() {
    let project = Project::new("differing-code");
    let code = r#"
        #[cfg(test)] const TWIN: u8 = 5;
        #[cfg(not(test))] const TWIN: u8 = 50;
        const ASKED: u8 = if cfg!(test) { 5 } else { 50 };
        const DERIVED: u8 = limits::selected() + 1;
        const SAME: u8 = if cfg!(unix) { 5 } else { 50 };
        mod limits { pub const fn selected() -> u8 { cfg_select! { test => 5, _ => 50 } } }
        struct Limits;
        impl Limits {
            const OWN: u8 = Self::BASE * 2;
            #[cfg(test)] const BASE: u8 = 1;
            #[cfg(not(test))] const BASE: u8 = 10;
            const SAME: u8 = 9;
        }
        fn rule() -> &'static str { #[cfg(test)] return "self < 5"; #[cfg(not(test))] "self < 50" }
        fn quick() -> u8 { if cfg!(test) { 1 } else { 60 } }
        fn by_function(generator: &mut schemars::SchemaGenerator) -> schemars::Schema { generator.subschema_for::<Hooked>() }
        #[derive(schemars::JsonSchema)]
        struct Hooked {
            #[cfg(test)] hook: u8,
        }
        #[derive(serde::Serialize, serde::Deserialize, Clone, Debug)]
        struct Handwritten(u8);
        mod apart { impl schemars::JsonSchema for super::Handwritten {
            fn schema_name() -> std::borrow::Cow<'static, str> { "Handwritten".into() }
            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({"type": "integer", "minimum": 0, "maximum": if cfg!(test) { 5 } else { 50 }})
            }
        } }
    "#;
    let sound = "#[schemars(range(min = SAME, max = Limits::SAME))] same: u8,\n\
                 #[serde(default = \"quick\")] #[schemars(description = \"ASKED\")] quick: u8,\n";
    let unsound = [
        "#[schemars(range(max = TWIN))] twin: u8,",
        "#[schemars(inner(range(max = ASKED)))] asked: Vec<u8>,",
        "#[schemars(range(max = \"DERIVED\"))] derived: u8,",
        "#[schemars(range(max = Limits::OWN))] own: u8,",
        "#[schemars(transform = crdgen_core::field::rule(rule()))] ruled: u8,",
        "#[schemars(range(max = if cfg!(test) { 5 } else { 50 }))] inline: u8,",
    ];
    let indirect = "#[schemars(schema_with = \"by_function\")] hooked: serde_json::Value, handwritten: Handwritten";
    let fields = format!("{sound}{}\n{indirect}", unsound.join("\n"));
    project.write("src/lib.rs", spec_type("Backup", "v1", "", &fields) + code);
    let refused = run(&project, &["--format", "json"]).exits(1);
    let expected = [&unsound[..], &["struct Handwritten(u8);", "#[cfg(test)] hook: u8,"]].concat();
    assert_eq!(lines_of(&project, &refused, "test-only-field"), expected);

    project.write("src/lib.rs", spec_type("Backup", "v1", "", sound) + code);
    run(&project, &["--deny-warnings"]).ok();
}

#[test]
fn a_type_that_cannot_be_reached_is_reported_and_keeps_its_file() {
    let project = Project::empty();
    project.package(".", "out-of-reach", "[[bin]]\nname = \"bare\"\npath = \"src/bare.rs\"\nharness = false\n");
    project.write("src/bare.rs", "fn main() {}");
    project.write("src/lib.rs", kind("Fine") + &kind("Local"));
    run(&project, &[]).ok();

    let external = kind("Theirs").replace("struct", "#[crd(external)] struct");
    let in_function = format!("fn install() {{\n{}{external}}}\n", kind("Local"));
    project.write("src/lib.rs", format!("{}{in_function}#[cfg(not(test))]\nmod released;", kind("Fine")));
    project.write("src/released.rs", kind("Released"));
    project.write("src/bare.rs", kind("Bare") + "fn main() { std::fs::write(\"ran\", \"\").unwrap(); }");
    let reported = run(&project, &["--format", "json"]).exits(1);
    let expected = ["Local", "Released", "Bare"].map(|name| format!("struct {name}Spec {{ size: u8 }}"));
    assert_eq!(lines_of(&project, &reported, "unreachable-type"), expected);

    run(&project, &["--allow", "unreachable-type"]).ok().says("crds/locals.example.com.yaml was not checked");
    assert_eq!(project.list("crds"), ["fines.example.com.yaml", "locals.example.com.yaml"]);
    assert!(!project.join("ran").exists());
}

#[test]
fn a_condition_that_a_procedural_macro_hides_makes_no_orphan() {
    let project = Project::empty();
    project.package(".", "hidden-conditions", "hiding = { path = \"hiding\" }\n[features]\nnext = []\n");
    project.write("hiding/Cargo.toml", "[package]\nname = \"hiding\"\nedition = \"2024\"\n[lib]\nproc-macro = true\n");
    let hiding = r##"
        use proc_macro::TokenStream;
        #[proc_macro] pub fn next(item: TokenStream) -> TokenStream {
            format!("#[cfg(feature = \"next\")] {item}").parse().unwrap()
        }
        #[proc_macro] pub fn module(name: TokenStream) -> TokenStream { next(format!("mod {name};").parse().unwrap()) }"##;
    project.write("hiding/src/lib.rs", hiding);
    let calls = "hiding::next! { mod wrapped; }\nhiding::module!(declared);\n";
    project.write("src/lib.rs", format!("{calls}{}", kind("Plain")));
    project.write("src/wrapped.rs", kind("Wrapped"));
    project.write("src/declared.rs", format!("{}#[cfg(test)]\nmod tests {{ {} }}", kind("Declared"), kind("Fake")));
    let all = ["declareds", "plains", "wrappeds"].map(|plural| format!("{plural}.example.com.yaml"));
    run(&project, &["--features", "next"]).ok();
    assert_eq!(project.list("crds"), all);

    assert_eq!(run(&project, &["--format", "json"]).ok().rules(), ["unchecked-crd"; 2]);
    assert_eq!(run(&project, &["--check", "--format", "json"]).exits(1).rules(), ["unchecked-crd"; 2]);
    assert_eq!(project.list("crds"), all);

    project.write("src/declared.rs", "");
    run(&project, &["--features", "next"]).ok().says("Removed crds/declareds.example.com.yaml");
}

#[test]
fn a_type_behind_a_feature_is_not_passed_over() {
    let project = Project::empty();
    project.package(".", "behind-features", "[features]\nnext = []\n");
    let behind = |condition: &str, source: String| format!("#[cfg({condition})]\n{source}");
    let next = "feature = \"next\"";
    let source = [
        kind("Plain"),
        behind(next, kind("Later")),
        format!("#[cfg({next})] mod v2 {{\n{} }}\n", spec_type("Plain", "v2", "storage = false", "size: u8")),
        behind(next, kind("Twin")),
        behind(&format!("not({next})"), kind("Twin")),
        behind("test", kind("Fake")),
        behind(&format!("all(test, {next})"), kind("Faker")),
    ];
    project.write("src/lib.rs", source.concat());
    let warned = run(&project, &["--format", "json"]).ok();
    assert_eq!(warned.rules(), ["disabled-type"; 2]);
    let lines = lines_of(&project, &warned, "disabled-type");
    assert_eq!(lines, ["struct LaterSpec { size: u8 }", "struct PlainSpec { size: u8 }"]);
    run(&project, &["--check", "--deny-warnings", "--allow", "disabled-type"]).ok();

    run(&project, &["--features", "next", "--deny-warnings"]).ok();
    run(&project, &["--check"]).exits(1).says("error[unchecked-crd]: crds/laters.example.com.yaml was not checked");
    run(&project, &["--check", "--features", "next", "--deny-warnings"]).ok();
}

#[test]
fn an_allowed_error_does_not_switch_off_the_search() {
    let project = Project::new("allowed-refusal");
    let spec =
        spec_type("Clock", "v1", "", "#[schemars(with = \"String\")] zone: Zone").replace("example.com", "a.k8s.io");
    project.write("src/lib.rs", format!("{spec}{DERIVES} enum Zone {{ North }}"));
    let allowed = run(&project, &["--allow", "unapproved-group", "--format", "json"]);
    assert!(allowed.rules().contains(&"unreadable-value".to_owned()), "{}", allowed.output());
}

#[test]
fn an_old_file_cannot_stay_stale_beside_the_new_one() {
    let project = Project::new("old-files");
    project.write("src/lib.rs", kind("Bell"));
    run(&project, &[]).ok();
    let generated = project.read("crds/bells.example.com.yaml");
    let body: String = generated.lines().filter(|line| !line.starts_with('#')).map(|it| format!("{it}\n")).collect();
    let patch = "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n\
                 metadata: {name: bells.example.com, labels: {a: b}}\n";
    project.write("crds/patch.yaml", patch);
    project.write("crds/bells.yaml", &body);
    run(&project, &["--check", "--deny-warnings"]).ok();

    let old = body.replace("255", "99");
    let utf16: Vec<u8> = format!("\u{feff}{old}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    project.write("crds/bells.yaml", utf16);
    project.write("crds/all.yml", format!("kind: Namespace\n---\n{old}"));
    assert_eq!(run(&project, &["--check", "--format", "json"]).exits(1).rules(), ["duplicate-crd"; 2]);
    run(&project, &["-v"]).ok().says("to keep that name, delete crds/bells.example.com.yaml").says("take the CRD out");

    for file in ["crds/all.yml", "crds/bells.example.com.yaml"] {
        std::fs::remove_file(project.join(file)).unwrap();
    }
    run(&project, &[]).ok().says("taking over crds/bells.yaml");
    run(&project, &["--check", "--deny-warnings"]).ok();
    assert_eq!(project.list("crds"), ["bells.yaml", "patch.yaml"]);
    assert_eq!(project.read("crds/patch.yaml"), patch);
}

#[test]
fn what_is_added_to_a_generated_file_is_kept_and_hides_nothing() {
    let project = Project::new("added-objects");
    project.write("src/lib.rs", kind("Bell"));
    run(&project, &[]).ok();
    let file = "crds/bells.example.com.yaml";
    let generated = project.read(file);
    let namespace = "apiVersion: v1\nkind: Namespace\nmetadata: {name: mine}\n";
    for added in [namespace.to_owned(), generated.replace("bells", "horns"), format!("=======\n---\n{namespace}")] {
        project.write(file, format!("{generated}{added}"));
        run(&project, &[]).exits(2).says("which writing it would lose");
    }
    project.write(file, format!("{generated}=======\n"));
    run(&project, &[]).ok();
    assert_eq!(project.read(file), generated);

    project.write("crds/joined.yaml", format!("{namespace}{generated}"));
    assert_eq!(run(&project, &["--check", "--format", "json"]).exits(1).rules(), ["invalid-syntax"]);
    std::fs::remove_file(project.join("crds/joined.yaml")).unwrap();

    project.write(file, format!("{generated}---\n{namespace}"));
    project.write("src/lib.rs", kind("Horn"));
    run(&project, &["--check"]).exits(2).says("nothing generates bells.example.com any more");
    project.write(file, namespace);
    run(&project, &["--deny-warnings"]).ok();
    assert_eq!(project.read(file), namespace);
}

#[test]
fn crds_whose_names_clash_are_not_written() {
    let project = Project::new("clashing-names");
    let kinds = ["Backup", "Bucket"].map(|name| spec_type(name, "v1", "shortname = \"b\"", "size: u8"));
    project.write("src/lib.rs", kinds.concat());
    run(&project, &[]).exits(1).says("error[name-clash]").says("--> src/lib.rs:");
    assert!(!project.join("crds").exists());
}
