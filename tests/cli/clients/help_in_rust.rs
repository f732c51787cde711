//! A finding on a generated CRD says what to write in Rust, and writing that ends it without causing another.

#![expect(dead_code, reason = "only the schemas of these types are used")]

use std::collections::BTreeMap;

use crdgen_core::{field, schema};
use crdgen_engine::finding::{Finding, Level, Profile};
use crdgen_engine::lint::{Options, lint_crd};
use crdgen_tests::kites;
use schemars::JsonSchema;
use serde_json::{Value, json};

/// The errors and warnings on a CRD whose spec is `T`.
fn findings<T: JsonSchema>() -> Vec<Finding> {
    let crd = kites("example.com", json!({"type": "object", "properties": {"spec": schema::of::<T>().schema}}));
    let mut options = Options::default().for_generated();
    options.name_profiles(Profile::DEFAULT.to_vec());
    lint_crd(&crd, &options).into_iter().filter(|finding| finding.level != Level::Note).collect()
}

/// `Before` gets one finding, of `rule`, whose help has `advice`. `After` has followed it, and gets none.
#[track_caller]
fn help_works<Before: JsonSchema, After: JsonSchema>(rule: &str, advice: &str) {
    let before = findings::<Before>();
    assert_eq!(before.iter().map(|finding| finding.rule.name).collect::<Vec<&str>>(), [rule]);
    let help = before[0].help.as_deref().unwrap();
    assert!(help.contains(advice), "{help}");
    assert_eq!(findings::<After>().into_iter().map(|finding| finding.message).collect::<Vec<String>>(), [""; 0]);
}

/// Declares `Before` and `After`, with one field that only in `After` has the attribute.
macro_rules! with_and_without {
    (#[$attribute:meta] $($field:tt)*) => {
        #[derive(JsonSchema)]
        struct Before { $($field)* }
        #[derive(JsonSchema)]
        struct After { #[$attribute] $($field)* }
    };
}

#[derive(JsonSchema)]
struct Optional<T> {
    tls: Option<T>,
}

#[derive(JsonSchema)]
struct Pool {
    name: String,
    size: Option<u8>,
}

#[test]
fn every_default_of_an_optional_object_is_named() {
    #[derive(JsonSchema)]
    struct Before {
        #[serde(default)]
        port: u16,
        #[serde(default)]
        verify: bool,
    }
    #[derive(JsonSchema)]
    struct After {
        #[serde(default)]
        #[schemars(transform = field::no_default)]
        port: u16,
        #[serde(default)]
        #[schemars(transform = field::no_default)]
        verify: bool,
    }
    let advice = "field::no_default)]` on `spec.tls.port`, `spec.tls.verify`";
    help_works::<Optional<Before>, Optional<After>>("default-in-optional-object", advice);
}

#[test]
fn a_map_of_structs_becomes_a_keyed_list_or_typeless() {
    with_and_without!(#[schemars(transform = field::typeless)] pools: BTreeMap<String, Pool>);
    #[derive(JsonSchema)]
    struct Keyed {
        #[schemars(transform = field::keyed(["name"]))]
        pools: Vec<Pool>,
    }
    help_works::<Before, After>("map-of-objects", "field::typeless)]` on `spec.pools`");
    help_works::<Before, Keyed>("map-of-objects", "field::keyed");
}

#[derive(JsonSchema)]
struct Plugin {
    settings: Value,
}

#[test]
fn a_map_of_untyped_values_becomes_typeless_at_its_field() {
    with_and_without!(#[schemars(transform = field::typeless)] plugins: Vec<BTreeMap<String, Plugin>>);
    help_works::<Before, After>("untyped-in-map", "field::typeless)]` on `spec.plugins`");
}

#[test]
fn a_nested_list_of_untyped_values_becomes_typeless_at_its_field() {
    with_and_without!(#[schemars(transform = field::typeless)] stages: Vec<Vec<Plugin>>);
    help_works::<Before, After>("untyped-in-nested-list", "field::typeless)]` on `spec.stages`");
}

#[test]
fn a_struct_that_keeps_other_fields_becomes_typeless() {
    #[derive(JsonSchema)]
    struct Open {
        name: String,
        #[serde(flatten)]
        rest: BTreeMap<String, Value>,
    }
    with_and_without!(#[schemars(transform = field::typeless)] config: Open);
    help_works::<Before, After>("undeclared-fields", "field::typeless)]` on `spec.config`");
}

#[test]
fn the_help_for_a_file_speaks_of_the_schema() {
    #[derive(JsonSchema)]
    struct Replicas {
        #[schemars(range(min = 5, max = 1))]
        count: u8,
    }
    assert!(findings::<Replicas>()[0].help.as_deref().unwrap().contains("#[schemars("));
    let crd = kites("example.com", schema::of::<Replicas>().schema);
    assert_eq!(lint_crd(&crd, &Options::default())[0].help.as_deref(), Some("swap them"));
}
