use std::fs;

use serde_json::Value;

use super::dependencies::Dependencies;
use super::index::{Index, Spec};
use super::types;

/// What is found about `struct Spec` in the `src/lib.rs` of the package `operator`, among these files.
fn described(test: &str, files: &[(&str, &str)]) -> Vec<Value> {
    let root = std::env::temp_dir().join(format!("crdgen-source-{}-{test}", std::process::id()));
    for (path, text) in files {
        let path = root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let mut index = Index::new(root.join("operator"), None, Dependencies::default());
    let file = root.join("operator/src/lib.rs");
    let text = fs::read_to_string(&file).unwrap().lines().last().unwrap().to_owned();
    let scope = index.enter(Spec { name: "Spec".into(), text, file: Some(file), marks: Default::default() });
    fs::remove_dir_all(&root).unwrap();
    types::describe(&mut index, "struct __Resource { spec: Spec }", &scope)
}

fn members(described: &[Value]) -> impl Iterator<Item = &Value> {
    described.iter().flat_map(|one| one["members"].as_array().unwrap())
}

fn aliases(described: &[Value]) -> Vec<&str> {
    let mut aliases: Vec<&str> = members(described).filter_map(|member| member["aliases"][0].as_str()).collect();
    aliases.sort_unstable();
    aliases
}

fn aliased(name: &str, alias: &str) -> String {
    format!("//! A module.\npub struct {name} {{ #[serde(alias = \"{alias}\")] field: u8 }}")
}

const MANIFEST: (&str, &str) = ("operator/Cargo.toml", "[package]\nname = \"operator\"");

#[test]
fn types_are_found_in_path_dependencies() {
    let described = described(
        "dependencies",
        &[
            ("Cargo.toml", "[workspace.dependencies]\nmy-api = { path = 'crates/api' }"),
            ("operator/Cargo.toml", "[package]\nname = \"operator\"\n[dependencies.util]\npath = \"../util\""),
            ("operator/src/lib.rs", "use my_api::Shared;\nstruct Spec { a: Shared, b: Vec<util::Tool> }"),
            ("crates/api/Cargo.toml", "[package]\nname = \"my-api\""),
            ("crates/api/src/lib.rs", "mod inner; pub use inner::Hidden as Shared;"),
            ("crates/api/src/inner.rs", &aliased("Hidden", "shared")),
            ("util/Cargo.toml", "[package]\nname = \"util\""),
            ("util/src/lib.rs", &aliased("Tool", "tool")),
        ],
    );
    assert_eq!(aliases(&described), ["shared", "tool"]);
}

#[test]
fn a_name_means_what_its_module_imports() {
    let described = described(
        "imports",
        &[
            MANIFEST,
            ("operator/src/lib.rs", "use crate::prelude::*; use v2::*;\nstruct Spec { a: Url, b: Limits, c: v1::Old }"),
            ("operator/src/prelude.rs", "pub use url::Url; pub use super::*;"),
            ("operator/src/other.rs", &aliased("Url", "not-this-url")),
            ("operator/src/v1/mod.rs", "mod old; pub use old::*;"),
            ("operator/src/v1/old.rs", &aliased("Old", "old")),
            ("operator/src/v1/limits.rs", &aliased("Limits", "not-these-limits")),
            ("operator/src/v2.rs", &aliased("Limits", "limits")),
        ],
    );
    assert_eq!(aliases(&described), ["limits", "old"]);
}

#[test]
fn a_file_that_is_not_rust_is_passed_over() {
    let described = described(
        "broken",
        &[
            MANIFEST,
            (
                "operator/src/lib.rs",
                "type Loop = Loop; use self::A as B; use B as A;\nstruct Spec(Inner, Loop, A, Odd);",
            ),
            ("operator/tests/broken.rs", "struct Inner { ( \""),
            ("operator/tests/odd.rs", "struct Odd { , , } impl { } fn ; use ;"),
            ("operator/src/inner.rs", &aliased("Inner", "inner")),
        ],
    );
    assert_eq!(aliases(&described), ["inner"]);
}

#[test]
fn a_default_is_followed_through_modules_and_macros() {
    let spec = r#"struct Spec { #[serde(default = "a")] a: u8, #[serde(default = "b::get")] b: u8, #[serde(default = "c")] c: u8 }"#;
    let functions =
        "fn a() -> u8 { use std::env::var as get; get(X) } fn c() -> u8 { c() + now() } fn now() -> u8 { 1 }";
    let described = described(
        "defaults",
        &[
            MANIFEST,
            ("operator/src/lib.rs", &format!("{functions}\n{spec}")),
            ("operator/src/b.rs", r#"lazy_static! { static ref AT: u8 = Utc::now(); } fn get() -> u8 { f!("{AT}") }"#),
        ],
    );
    let ambient = members(&described).filter(|member| member["hasAmbientDefault"] == true);
    assert_eq!(ambient.map(|member| &member["name"]).collect::<Vec<_>>(), ["a", "b"]);
}

#[test]
fn a_name_that_a_binary_imports_too_is_still_a_constant() {
    let spec = r#"struct Spec { #[serde(default = "a")] a: u8, #[serde(default = "b")] b: u8 }"#;
    let functions = "use serde_json::json; fn a() -> u8 { json!(1) } fn b() -> u8 { B }\n\
                     #[cfg(test)] mod limits { const B: u8 = 1; } #[cfg(not(test))] mod limits { const B: u8 = 2; }\n\
                     use limits::B;";
    let described = described(
        "binary",
        &[
            MANIFEST,
            ("operator/src/lib.rs", &format!("{functions}\n{spec}")),
            ("operator/src/main.rs", "use serde_json::json;"),
        ],
    );
    let ambient = members(&described).filter(|member| member["hasAmbientDefault"] == true);
    assert_eq!(ambient.map(|member| &member["name"]).collect::<Vec<_>>(), ["b"]);
}

#[test]
fn a_macro_that_never_ends_hides_no_other() {
    let macros = r#"
        macro_rules! again { (@done) => {}; ($($any:tt)*) => { again!(@more $($any)*); } }
        #[cfg(any())] again!(go);
        macro_rules! make { ($name:ident $($alias:literal)|+) => { struct $name { $(#[serde(alias = $alias)])+ a: u8 } } }
        make!(Inner "first" | "second");"#;
    let described =
        described("endless", &[MANIFEST, ("operator/src/lib.rs", &format!("{macros}\nstruct Spec(Inner);"))]);
    let aliased = members(&described).find(|member| member["name"] == "a").unwrap();
    assert_eq!(aliased["aliases"], serde_json::json!(["first", "second"]));
}

#[test]
fn a_check_that_reads_the_clock_is_no_default() {
    let spec =
        r#"struct Spec { #[serde(default)] #[garde(custom(before(Utc::now())))] a: u8, #[default(Utc::now())] b: u8 }"#;
    let described = described("checks", &[MANIFEST, ("operator/src/lib.rs", spec)]);
    let ambient = members(&described).filter(|member| member["hasAmbientDefault"] == true);
    assert_eq!(ambient.map(|member| &member["name"]).collect::<Vec<_>>(), ["b"]);
}
