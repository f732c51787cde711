use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crdgen_core::crd::{FieldPath, FieldStep};

use super::{DeriveSite, Sources};
use crate::project::workspace::Configuration;
use crate::project::workspace::build::BuiltCrate;

/// Two crates on disk: `operator`, which is a test build, and its dependency `model`.
struct Crates {
    folder: PathBuf,
    sources: Sources,
}

impl Crates {
    fn new(name: &str, files: &[(&str, &str)]) -> Self {
        let folder = std::env::temp_dir().join(format!("crdgen-source-{name}-{}", std::process::id()));
        for (path, text) in files {
            fs::create_dir_all(folder.join(path).parent().unwrap()).unwrap();
            fs::write(folder.join(path), text).unwrap();
        }
        let crates = [(0, "operator"), (1, "model")].map(|(index, name)| {
            Arc::new(BuiltCrate {
                index,
                name: name.into(),
                root_file: folder.join(name).join("lib.rs"),
                is_local: true,
                is_dependency: index == 1,
                configuration: Configuration { is_test: index == 0, ..Configuration::default() },
                ..BuiltCrate::default()
            })
        });
        Self { sources: Sources::new(&crates), folder }
    }

    /// Each type of `operator` that derives `SafeCrd`, with its conditions.
    fn derive_sites(&self) -> Vec<String> {
        let describe = |site: DeriveSite| {
            let marks = [(site.gate.is_untraced, " untraced"), (site.is_in_block, " in block")];
            let marks: String = marks.into_iter().filter(|(holds, _)| *holds).map(|(_, mark)| mark).collect();
            format!("{} {}{marks}", site.type_name, site.gate)
        };
        self.sources.derive_sites(0).into_iter().map(describe).collect()
    }

    /// The line of source that `field` of `Spec` leads to.
    fn line_of(&self, field: &str) -> String {
        let step = |name: &str| if name == "*" { FieldStep::EveryItem } else { FieldStep::Field(name.into()) };
        let spec = self.sources.root(0).named("Spec").remove(0);
        let found = self.sources.field(&spec, &field.split('.').map(step).collect::<FieldPath>());
        let line = |file: &Path, line: u32| {
            fs::read_to_string(file).unwrap().lines().nth(line as usize - 1).unwrap().to_owned()
        };
        found.map(|found| line(&found.file, found.line)).unwrap_or_default()
    }
}

impl Drop for Crates {
    fn drop(&mut self) {
        fs::remove_dir_all(&self.folder).unwrap();
    }
}

#[test]
fn a_field_is_followed_to_where_it_is_written() {
    let operator = r#"
        mod parts;
        mod decoy { pub struct Target { pub host: u8 } }
        use self::parts::{self as p, deep::Target as Renamed, *};
        #[kube(group = "a", status = "p::State")]
        #[serde(rename_all = "camelCase")]
        pub struct Spec {
            /// Documented.
            #[serde(default)]
            pub(crate) max_size: std::collections::BTreeMap<String, fn() -> u8>, // max
            #[serde(rename = "to", alias = "dest")] targets: Vec<Option<Renamed>>, // targets
            #[serde(skip)] r#type: u8,
            #[cfg(not(test))] kind: u8,
            #[serde(flatten)] common: model::Common,
            wrapped: Wrapper<Renamed>,
            tiers: BTreeMap<Tier, Aliased>,
            source: Source,
            tagged: Tagged,
            adjacent: Adjacent,
            #[schemars(with = "Renamed")] other: u8,
            template: k8s_openapi::api::core::v1::PodTemplateSpec, // template
            tree: Box<Self>,
            json: Json, // json
        }"#;
    let parts = r#"
        pub mod deep;
        use super::*;
        pub struct State {
            phase: String, // phase
        }
        pub struct Wrapper<T> where T: Clone, T: Send { inner: Vec<T> }
        pub type Aliased = Vec<(u8, New)>;
        pub struct New(pub deep::Target);
        pub enum Tier { Gold }
        pub enum Source {
            S3Bucket { // variant
                name: String, // bucket
            },
            Host(deep::Target),
        }
        #[serde(tag = "type")]
        pub enum Tagged { // tag
            A,
            B(deep::Target),
        }
        #[serde(tag = "t", content = "c")]
        pub enum Adjacent { A(deep::Target) }
        #[serde(untagged)]
        pub enum Json { A(Vec<Json>), B(Box<Json>) }"#;
    let crates = Crates::new(
        "fields",
        &[
            ("operator/lib.rs", operator),
            ("operator/parts.rs", parts),
            ("operator/parts/deep.rs", "pub struct Target {\n pub host: String, // host\n}"),
            ("model/lib.rs", "#[path = \"x/y.rs\"] mod hidden;\npub use hidden::*;"),
            ("model/x/y.rs", "include!(\"z.rs\");"),
            ("model/x/z.rs", "pub struct Common {\n r#type: u8, // type\n kind: u8, // kind\n}"),
        ],
    );
    for (field, expected) in [
        ("spec.maxSize", "max"),
        ("spec.to", "targets"),
        ("spec.dest.*.host", "host"),
        ("spec.type", "type"),
        ("spec.kind", "kind"),
        ("spec.wrapped.inner.*.host", "host"),
        ("spec.tiers.gold.*.host", "host"),
        ("spec.source.s3-bucket", "variant"),
        ("spec.source.s3-bucket.name", "bucket"),
        ("spec.source.Host.host", "host"),
        ("spec.tagged.type", "tag"),
        ("spec.tagged.host", "host"),
        ("spec.adjacent.c.host", "host"),
        ("spec.other.host", "host"),
        ("spec.template.spec.containers.*.name", "template"),
        ("spec.tree.tree.maxSize", "max"),
        ("spec.json.a.b", "json"),
        ("status.phase", "phase"),
    ] {
        let line = crates.line_of(field);
        assert!(line.ends_with(&format!("// {expected}")), "{field} leads to {line:?}");
    }
    for elsewhere in ["spec", "metadata.name", "spec.targets"] {
        assert_eq!(crates.line_of(elsewhere), "");
    }
}

#[test]
fn each_derive_is_found_with_its_conditions() {
    let operator = r#"
        use crdgen_core::SafeCrd as Safe;
        #[derive(Clone, crdgen_core::SafeCrd)] struct Plain;
        #[derive(Safe)] struct Renamed;
        #[cfg_attr(feature = "crd", derive(SafeCrd), kube(group = "a"))] struct Optional;
        #[cfg(not(test))] mod released;
        cfg_if::cfg_if! { if #[cfg(unix)] { } else { #[derive(SafeCrd)] struct Otherwise; } }
        cfg_select! { unix => {} any(test, windows) => wrap!(), _ => { #[derive(SafeCrd)] struct Selected; } }
        wrap! { #[derive(SafeCrd)] struct Wrapped; }
        impl Plain { #[cfg(windows)] fn f() { #[derive(SafeCrd)] struct Local; } }
        #[tokio::test] async fn t() { #[derive(SafeCrd)] struct InTest; }
        macro_rules! m { () => { #[derive(SafeCrd)] struct Pattern; } }
        fn quoted() { quote! { #[derive(SafeCrd)] struct Quoted; } }
    "#;
    let released = "#![cfg(feature = \"a\")]\n#[derive(SafeCrd)] struct Released;";
    let crates = Crates::new("derives", &[("operator/lib.rs", operator), ("operator/released/mod.rs", released)]);
    let expected = [
        "Plain all()",
        "Renamed all()",
        "Optional feature = \"crd\"",
        "Released all(not(test), feature = \"a\")",
        "Otherwise not(unix)",
        "Selected all(not(any(test, windows)), not(unix))",
        "Wrapped all() untraced",
        "Local windows in block",
        "InTest test in block",
    ];
    assert_eq!(crates.derive_sites(), expected);
}

#[test]
fn a_macro_is_found_wherever_the_language_finds_it() {
    let make = |attribute: &str, name: &str, condition: &str| {
        let body = format!("#[cfg({condition})] #[derive(SafeCrd)] struct $name;");
        format!("{attribute} macro_rules! {name} {{ ($name:ident) => {{ {body} }} }}\n")
    };
    let operator = [
        "#[macro_use] extern crate model;\nmod private;\n#[macro_use] mod shared;\nmod by_path;\n",
        &make("", "shadowed", "first"),
        "mod early { shadowed!(Early); }\n",
        &make("", "shadowed", "second"),
        "shadowed!(Late); in_shared!(Shared); by_path::named!(ByPath); crate::exported!(Exported);\n",
        "use model::foreign as renamed; renamed!(Renamed); model::forwards!(Forwarded); foreign!(Bare);\n",
        &make("#[cfg(test)]", "twin", "all()"),
        &make("#[cfg(not(test))]", "twin", "all()"),
        "twin!(Twin);\nmod only_calls;\nfn f() { in_shared!(Local); }\n",
        "macro_rules! maker { ($m:ident) => { macro_rules! $m { () => { in_shared!(Made); } } } }\nmaker!(made); made!();",
        "macro_rules! module { ($m:ident) => { #[cfg(wrapper)] mod $m { in_shared!(Inner); } } }\nmodule!(inner);",
        "macro_rules! endless { () => { endless!(); endless!(); } }\nmod never { endless!(); }",
    ];
    let by_path = make("", "named", "path") + "pub(crate) use named;\n" + &make("#[macro_export]", "exported", "root");
    let forwards = "#[macro_export] macro_rules! forwards { ($($all:tt)*) => { $crate::foreign!($($all)*); } }";
    let crates = Crates::new(
        "macros",
        &[
            ("operator/lib.rs", &operator.concat()),
            ("operator/private.rs", &make("", "in_shared", "private")),
            ("operator/shared/mod.rs", &make("", "in_shared", "shared")),
            ("operator/by_path.rs", &by_path),
            ("operator/only_calls.rs", "in_shared!(Called);"),
            ("model/lib.rs", "mod deep;"),
            ("model/deep.rs", &(make("#[macro_export]", "foreign", "model") + forwards)),
        ],
    );
    let expected = [
        "Early first",
        "Late second",
        "Shared shared",
        "ByPath path",
        "Exported root",
        "Renamed model",
        "Forwarded model",
        "Bare model",
        "Twin all(not(test), all())",
        "Twin all(all(), test)",
        "Called shared",
        "Local shared in block",
        "Made shared",
        "Inner all(shared, wrapper)",
    ];
    assert_eq!(crates.derive_sites(), expected);
}

#[test]
fn a_field_that_a_macro_is_given_keeps_its_line() {
    let operator = r#"
        macro_rules! outer { ($($all:tt)*) => { inner! { $($all)* } } }
        macro_rules! inner { ($name:ident $text:literal { $($field:ident: $ty:ty,)* }) => {
            #[doc = "two
                     lines"]
            struct $name { $($field: $ty,)* added: list!() }
        } }
        macro_rules! list { () => { Vec<Item> } }
        struct Spec { made: Made }
        struct Item {
            size: u8, // size
        }
        outer! { // call
            Made "two
                  lines" {
            r#type: &'static str, // type
            second: fn() -> u8, // second
        } }"#;
    let crates = Crates::new("lines", &[("operator/lib.rs", operator)]);
    for (field, expected) in [("type", "type"), ("second", "second"), ("added", "call"), ("added.*.size", "size")] {
        let line = crates.line_of(&format!("spec.made.{field}"));
        assert!(line.ends_with(&format!("// {expected}")), "{field} leads to {line:?}");
    }
}

#[test]
fn any_tokens_can_be_read() {
    let words = "pub struct enum type mod use fn Spec a self super * :: < > = , ; : ! # as () {} (a) {a:Spec} [cfg(a)] \
                 [cfg_attr()] [serde(flatten)] [path=\"a.rs\"] [derive(SafeCrd)] include!(\"lib.rs\") \
                 macro_rules! m m! {()=>{m!();m!();}} {($($a:tt)*)=>{$($a)*}} cfg_select! => (a=>b,)";
    let words: Vec<&str> = words.split_whitespace().collect();
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..300 {
        let noise: Vec<&str> = (0..30).map(|_| words[random.usize(..words.len())]).collect();
        let text = format!("struct Spec {{\n a: a, // a\n}}\n{}", noise.join(" "));
        let crates = Crates::new("noise", &[("operator/lib.rs", &text)]);
        assert!(!crates.line_of("spec.a.a.a").is_empty(), "{text}");
        crates.sources.derive_sites(0);
    }
}
