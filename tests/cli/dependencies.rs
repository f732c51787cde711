//! Types from a registry, or from a build script, are described as well as the author's own.

use crdgen_engine::document::Source;
use crdgen_tests::{Folder, Project, crdgen, spec_type};
use serde_json::{Value, json};

const DERIVES: &str = "#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema, Clone, Debug)]";

/// A folder stands in for it, and Cargo is offline.
const INDEX: &str = "sparse+https://shop.invalid/";

/// Puts a crate into the registry.
fn publish(registry: &Folder, name: &str, version: &str, dependencies: &str, files: &[(&str, String)]) {
    let manifest = format!(
        "[package]\nname = \"{name}\"\nversion = \"{version}\"\nedition = \"2024\"\n[dependencies]\n\
         schemars = \"1\"\nserde = {{ version = \"1\", features = [\"derive\"] }}\n{dependencies}"
    );
    registry.write(&format!("{name}-{version}/Cargo.toml"), manifest);
    registry.write(&format!("{name}-{version}/.cargo-checksum.json"), r#"{"files": {}}"#);
    for (path, text) in files {
        registry.write(&format!("{name}-{version}/{path}"), text);
    }
}

fn aliased(name: &str, field: &str, alias: &str) -> String {
    format!("{DERIVES} pub struct {name} {{ #[serde(alias = \"{alias}\")] pub {field}: Option<u8> }}\n")
}

fn build_script(source: &str) -> String {
    format!("fn main() {{ std::fs::write(std::env::var(\"OUT_DIR\").unwrap() + \"/made.rs\", {source:?}).unwrap() }}")
}

const INCLUDE: &str = "include!(concat!(env!(\"OUT_DIR\"), \"/made.rs\"));\n";

const STORE: &str = r#"
#[serde(tag = "type")]
pub enum Store {
    Bucket {
        #[serde(alias = "dir")]
        prefix: String,
        #[schemars(with = "String")]
        owner: Option<String>,
    },
}
"#;

const RETENTION: &str = r#"
pub struct Retention {
    #[serde(default = "year")]
    pub since: u64,
    #[serde(default = "three")]
    pub copies: u8,
}

fn year() -> u64 {
    1970 + std::time::UNIX_EPOCH.elapsed().unwrap().as_secs() / 31_557_600
}

fn three() -> u8 {
    3
}
"#;

/// It would take the process down, as a panic does in an operator that is built to abort.
const FRAGILE: &str = r#"
pub struct Fragile {
    #[serde(default, deserialize_with = "unwrapping")]
    pub count: u8,
}

fn unwrapping<'de, D: serde::Deserializer<'de>>(input: D) -> Result<u8, D::Error> {
    Ok(serde::Deserialize::deserialize(input).inspect_err(|_| std::process::abort()).unwrap())
}
"#;

#[test]
fn what_serde_does_not_list_is_read_from_their_source() {
    let registry = Folder::new();
    let base = |alias: &str| [("src/lib.rs", aliased("Base", "weight", alias))];
    publish(&registry, "shop-base", "1.0.0", "", &base("older"));
    publish(&registry, "shop-base", "2.0.0", "", &base("mass"));
    publish(&registry, "shop-base", "3.0.0", "", &base("newer"));
    let made_by_macro = "$crate_derives pub struct $name { #[serde(alias = $alias)] pub depth: Option<u8> }";
    let library = format!(
        "mod types;\npub use types::{{Hidden as Common, store::*}};\npub use shop_base::*;\n{INCLUDE}\
         #[macro_export] macro_rules! deep {{ ($name:ident, $alias:literal) => {{ {} }} }}",
        made_by_macro.replace("$crate_derives", DERIVES)
    );
    let requires = |key: &str, version: &str| {
        format!("{key} = {{ package = \"shop-base\", version = \"{version}\", registry-index = \"{INDEX}\" }}\n")
    };
    let files = [
        ("src/lib.rs", library),
        ("src/types/mod.rs", format!("pub mod store;\n{}", aliased("Hidden", "replicas", "size"))),
        ("src/types/store.rs", format!("{DERIVES}{STORE}{DERIVES}{RETENTION}{DERIVES}{FRAGILE}")),
        ("build.rs", build_script(&aliased("Built", "height", "tall"))),
    ];
    publish(&registry, "shop-api", "1.0.0", &requires("shop-base", "2"), &files);

    let project = Project::empty();
    let dependencies = format!(
        "api = {{ package = \"shop-api\", version = \"1\", registry-index = \"{INDEX}\" }}\n{}{}",
        requires("older", "1"),
        requires("newer", "3")
    );
    project.package(".", "from-a-registry", &dependencies);
    let folder = registry.path();
    let sources = format!(
        "[source.shop]\nregistry = \"{INDEX}\"\nreplace-with = \"folder\"\n[source.folder]\ndirectory = {folder:?}\n"
    );
    project.write(".cargo/config.toml", sources);
    project.write("build.rs", build_script(&aliased("Own", "width", "wide")));
    let flattened = ["api::Common", "api::Base", "api::Built", "Deep", "Own"].iter().enumerate();
    let fields: String = flattened.map(|(number, name)| format!("#[serde(flatten)] f{number}: {name}, ")).collect();
    let spec = spec_type(
        "Shop",
        "v1",
        "",
        &format!("{fields} store: api::Store, kept: api::Retention, fragile: Option<api::Fragile>"),
    );
    project.write("src/lib.rs", format!("api::deep!(Deep, \"levels\");\n{INCLUDE}{spec}"));

    project.prepare(crdgen!()).run().ok();
    let text = project.read("crds/shops.example.com.yaml");
    let crd = &Source::read(text.as_bytes()).unwrap().documents[0].value;
    let spec = &crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"]["properties"]["spec"]["properties"];
    let names = Vec::from_iter(spec.as_object().unwrap().keys().map(String::as_str)).join(" ");
    assert_eq!(names, "depth fragile height kept levels mass replicas size store tall weight wide width");
    let store = &spec["store"]["properties"];
    assert_eq!(store["dir"]["type"], "string");
    assert_eq!(store["owner"]["nullable"], true);
    let kept = &spec["kept"]["properties"];
    assert_eq!([&kept["since"]["default"], &kept["copies"]["default"]], [&Value::Null, &json!(3)]);
}
