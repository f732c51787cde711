use std::collections::HashSet;

use crdgen_core::crd::{JsonType, LIST_KEYS, LIST_TYPE, ListType, Schema, SchemaNode};
use crdgen_core::server::suggest;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "invalid-list-keys",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "The keys of a `map` list cannot identify its items",
    explanation: "\
A list with `x-kubernetes-list-type: map` holds objects, and names in `x-kubernetes-list-map-keys` the fields that
tell them apart. Each key is a declared scalar that is never null or absent:

```text
this property is in x-kubernetes-list-map-keys, so it must have a default or be a required property
```

Add the key to the `required` of the items, or give it a `default`. In Rust, a key cannot be an `Option`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

const KEYED_IN_RUST: &str = "in `field::keyed`, name fields that are always set and hold a string, number or boolean";

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let has_keys = |list: &SchemaNode<'_>| list.list_keys().next().is_some();
    for list in crd.schemas.with(LIST_KEYS).filter(|list| has_keys(list) && list.list_type() != ListType::Map) {
        report
            .add(&list.path.child(LIST_KEYS), format!("`{LIST_KEYS}` needs `{LIST_TYPE}: map`"))
            .help("set the list type to `map`, or remove the keys")
            .help_in_rust("use `#[schemars(transform = field::keyed([…]))]`, which sets both");
    }
    for list in crd.schemas.with(LIST_TYPE).filter(|list| list.list_type() == ListType::Map && !list.in_junctor) {
        // Missing `items` and a tuple have their own findings.
        let Some(items) = list.items() else { continue };
        if !items.is(JsonType::Object) {
            report
                .add(&list.path.descend(&["items", "type"]), "the items of a `map` list must be objects")
                .help("use the list type `set` for scalars")
                .help_in_rust("use `field::set` in place of `field::keyed` for scalars");
        } else if !has_keys(list) {
            report
                .add(&list.path.child(LIST_TYPE), "this `map` list has no keys")
                .help(format!("name the fields that identify an item in `{LIST_KEYS}`"))
                .help_in_rust(KEYED_IN_RUST);
        } else {
            check_keys(list, items, report);
        }
    }
}

fn check_keys(list: &SchemaNode<'_>, items: Schema<'_>, report: &mut Report) {
    let required: HashSet<&str> = items.required().collect();
    let mut seen = HashSet::new();
    for (index, key) in list.list_keys().enumerate() {
        let entry = || list.path.child(LIST_KEYS).index(index);
        if !seen.insert(key) {
            report.add(&entry(), format!("the key `{key}` is listed twice")).help("remove one");
            continue;
        }
        let Some(field) = items.property(key).filter(|field| !field.value.is_null()) else {
            report
                .add(&entry(), format!("the key `{key}` is not a field of the items"))
                .help(suggest::field_of(key, items.value, "declare it in the `properties` of the items"))
                .help_in_rust(suggest::field_of(key, items.value, "in `field::keyed`, name it as serde writes it"));
            continue;
        };
        let path = || list.path.descend(&["items", "properties", key]);
        if field.json_type().is_some_and(|its_type| !its_type.is_scalar()) {
            report
                .add(&path().child("type"), format!("the key `{key}` must be a scalar"))
                .help("key the list by another field")
                .help_in_rust(KEYED_IN_RUST);
        }
        if field.is_nullable() {
            report
                .add(&path().child("nullable"), format!("the key `{key}` cannot be nullable"))
                .help("remove `nullable`")
                .help_in_rust(KEYED_IN_RUST);
        }
        if !required.contains(key) && field.default().is_none() {
            report
                .add(&path(), format!("the key `{key}` may be absent from an item"))
                .help("add it to the `required` of the items, or give it a `default`")
                .help_in_rust(KEYED_IN_RUST);
        }
    }
}
