use std::collections::HashSet;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};
use crdgen_core::crd::Located;
use crdgen_core::crd::{LIST_KEYS, LIST_TYPE, strings};
use crdgen_core::server::suggest;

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

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let has_keys = |list: &Located<'_>| list.value[LIST_KEYS].get(0).is_some();
    for list in crd
        .schemas
        .with(LIST_KEYS)
        .filter(|list| has_keys(&list.located()) && list.located().text(LIST_TYPE) != Some("map"))
    {
        report
            .add(&list.path.child(LIST_KEYS), format!("`{LIST_KEYS}` needs `{LIST_TYPE}: map`"))
            .help("set the list type to `map`, or remove the keys");
    }
    for list in
        crd.schemas.with(LIST_TYPE).filter(|list| list.located().text(LIST_TYPE) == Some("map") && !list.in_junctor)
    {
        // Missing `items` and a tuple have their own findings.
        let Some(items) = list.get("items").filter(|items| items.value.is_object()) else { continue };
        if items.text("type") != Some("object") {
            report
                .add(&items.path.child("type"), "the items of a `map` list must be objects")
                .help("use the list type `set` for scalars");
        } else if !has_keys(&list.located()) {
            report
                .add(&list.path.child(LIST_TYPE), "this `map` list has no keys")
                .help(format!("name the fields that identify an item in `{LIST_KEYS}`"));
        } else {
            keys(&list.located(), &items, report);
        }
    }
}

fn keys(list: &Located<'_>, items: &Located<'_>, report: &mut Report) {
    let required: HashSet<&str> = strings(&items.value["required"]).collect();
    let mut seen = HashSet::new();
    for (index, key) in strings(&list.value[LIST_KEYS]).enumerate() {
        let entry = || list.path.child(LIST_KEYS).index(index);
        if !seen.insert(key) {
            report.add(&entry(), format!("the key `{key}` is listed twice")).help("remove one");
            continue;
        }
        let Some(field) = items.descend(&["properties", key]) else {
            report.add(&entry(), format!("the key `{key}` is not a field of the items")).help(suggest::field_of(
                key,
                items.value,
                "declare it in the `properties` of the items",
            ));
            continue;
        };
        if matches!(field.text("type"), Some("object" | "array")) {
            report
                .add(&field.path.child("type"), format!("the key `{key}` must be a scalar"))
                .help("key the list by another field");
        }
        if field.flag("nullable") {
            report
                .add(&field.path.child("nullable"), format!("the key `{key}` cannot be nullable"))
                .help("remove `nullable`");
        }
        if !required.contains(key) && !field.has("default") {
            report
                .add(&field.path, format!("the key `{key}` may be absent from an item"))
                .help("add it to the `required` of the items, or give it a `default`");
        }
    }
}
