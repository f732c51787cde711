//! `diff` on what the derive makes of everyday changes to Rust types.

use crdgen_core::crd::KubeVersion;
use crdgen_engine::diff::{Change, diff};
use crdgen_engine::finding::Level;
use serde_json::Value;

/// The CRD that `$derive` gives a spec with these fields, among these other types.
macro_rules! crd {
    ($derive:path, { $($fields:tt)* } $($types:item)*) => {{
        $(#[derive(serde::Serialize, serde::Deserialize, schemars::JsonSchema, Clone, Debug)] $types)*

        #[derive($derive, serde::Serialize, serde::Deserialize, schemars::JsonSchema, Clone, Debug)]
        #[kube(group = "example.com", version = "v1", kind = "Widget")]
        struct WidgetSpec { $($fields)* }

        serde_json::to_value(<Widget as kube::CustomResourceExt>::crd()).unwrap()
    }};
}

fn errors(old: &Value, new: &Value) -> Vec<Change> {
    diff(&[old], &[new], KubeVersion::default()).into_iter().filter(|change| change.level == Level::Error).collect()
}

#[track_caller]
fn only_adds(old: &Value, new: &Value) {
    let found: Vec<String> = errors(old, new).iter().map(|change| change.finding().message).collect();
    assert!(found.is_empty(), "{found:#?}\n{}\n{}", old["spec"]["versions"], new["spec"]["versions"]);
    assert!(!errors(new, old).is_empty(), "taking it away again is not reported");
}

/// A test that adds variants to an enum that a spec uses in each of the ways in `$fields`.
macro_rules! grows {
    ($name:ident, [$($serde:tt)*], $fields:tt, { $($old:tt)* } + { $($added:tt)* }) => {
        #[test]
        fn $name() {
            let old = crd!(crdgen_core::SafeCrd, $fields #[serde($($serde)*)] enum E { $($old)* });
            let new = crd!(crdgen_core::SafeCrd, $fields #[serde($($serde)*)] enum E { $($old)* $($added)* });
            only_adds(&old, &new);
        }
    };
}

grows!(unit_only, [], { a: E, b: Option<E>, c: Vec<E> }, { A, B, } + { C });
grows!(unit_only_gains_data, [], { a: E, b: Option<E> }, { A, B, } + { C { x: u8 } });
grows!(external, [], { a: E, b: Option<E>, #[serde(flatten)] c: E }, { A(u8), B { x: String }, } + { C { y: u8 } });
grows!(external_gains_a_unit, [], { a: E, b: Option<E> }, { A(u8), B { x: String }, } + { C });
grows!(external_mixed, [], { a: E, b: Option<E> }, { A, B { x: String }, } + { C, D(Vec<u8>) });
grows!(internal, [tag = "type"], { a: E, b: Option<E>, #[serde(flatten)] c: E }, { A, B { x: String }, } + { C { x: String, y: u8 }, D });
grows!(internal_from_one, [tag = "type"], { a: E, b: Option<E> }, { A { x: String }, } + { B { y: u8 } });
grows!(internal_retypes_a_field, [tag = "type"], { a: E }, { A { x: u8 }, B, } + { C { x: Vec<String> } });
grows!(adjacent, [tag = "t", content = "c"], { a: E, b: Option<E>, #[serde(flatten)] d: E }, { A, B { x: String }, } + { C { y: u8 } });
grows!(adjacent_mixed, [tag = "t", content = "c"], { a: E, b: Option<E> }, { A(u8), B { x: String }, } + { C(String), D { x: String } });
grows!(untagged_scalars, [untagged], { a: E, b: Option<E> }, { A(u8), B(String), } + { C(bool), D { x: u8 } });
grows!(untagged_structs, [untagged], { a: E, b: Option<E>, #[serde(flatten)] c: E }, { A { x: u8 }, B { y: u8 }, } + { C { z: String } });
grows!(optional_flattened, [tag = "type"], { #[serde(flatten)] a: Option<E> }, { A, B { x: String }, } + { C { y: u8 } });

grows!(in_a_map, [tag = "type"], { a: std::collections::BTreeMap<String, E> }, { A, B { x: u8 }, } + { C { y: u8 } });
grows!(recursive, [], { a: E }, { Leaf(String), Not(Box<E>), } + { Count(u8) });
grows!(tuples, [], { a: Vec<E> }, { A, B(u8, String), } + { C(String, u8) });

#[test]
fn field_options_on_a_new_field_are_compatible() {
    use crdgen_core::field;

    let old = crd!(crdgen_core::SafeCrd, { s: S }
        #[schemars(transform = field::exactly_one_of(["a", "b"]))]
        struct S { a: Option<u8>, b: Option<u8> });
    let new = crd!(crdgen_core::SafeCrd, { s: S, #[schemars(transform = field::immutable)] id: Option<String> }
        #[schemars(transform = field::exactly_one_of(["a", "b", "c"]))]
        struct S { a: Option<u8>, b: Option<u8>, c: Option<u8> });
    only_adds(&old, &new);
}

#[test]
fn a_field_with_a_serde_default_is_compatible_at_any_depth() {
    let old = crd!(crdgen_core::SafeCrd, { #[serde(default)] s: S, l: Vec<S> } #[derive(Default)] struct S { a: u8 });
    let new = crd!(crdgen_core::SafeCrd, { #[serde(default)] s: S, l: Vec<S>, #[serde(default)] paused: bool }
        #[derive(Default)] struct S { a: u8, #[serde(default)] tags: Vec<String> });
    only_adds(&old, &new);
}

#[test]
fn an_optional_field_is_compatible_in_a_struct_or_variant() {
    let old = crd!(crdgen_core::SafeCrd, { a: E } #[serde(tag = "type")] enum E { A, B { x: u8 } });
    let new = crd!(crdgen_core::SafeCrd, { a: E, b: Option<u8> } #[serde(tag = "type")] enum E { A, B { x: u8, y: Option<u8> } });
    only_adds(&old, &new);
}

/// Where a value can be of several JSON kinds the server cannot prune, so the new name may already hold anything.
#[test]
fn a_new_field_beside_preserved_ones_is_reported() {
    let old = crd!(crdgen_core::SafeCrd, { a: E } #[serde(untagged)] enum E { A(u8), B { x: u8 } });
    let new = crd!(crdgen_core::SafeCrd, { a: E } #[serde(untagged)] enum E { A(u8), B { x: u8 }, C { y: u8 } });
    let found: Vec<_> = errors(&old, &new).iter().map(|change| (change.rule.name, change.field().unwrap())).collect();
    assert_eq!(found, [("type-narrowed", "spec.a.y".to_owned())]);
}

/// `docs/migrating.md` explains each of these.
#[test]
fn the_move_from_kubes_derive_is_a_few_rules_to_review() {
    use k8s_openapi::api::core::v1::Container;
    use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;

    macro_rules! operator {
        ($derive:path) => {
            crd!(
                $derive,
                { replicas: i32, uid: Option<u32>, pull: Option<Pull>, source: Source, sidecar: Option<Container>, conditions: Vec<Condition> }
                enum Pull { Always, Never }
                enum Source { Git { url: String }, Inline(String) }
            )
        };
    }
    let found = errors(&operator!(kube::CustomResource), &operator!(crdgen_core::SafeCrd));
    let rules: std::collections::BTreeSet<&str> = found.iter().map(|change| change.rule.name).collect();
    let summary = crdgen_engine::diff::summary(&Vec::from_iter(found.iter().map(|change| (change, None))));
    assert_eq!(
        Vec::from_iter(rules),
        ["default-changed", "merge-changed", "null-handling-changed", "pattern-narrowed"],
        "{summary}"
    );
}
