use crdgen_core::crd::{
    Child, Edge, JsonType, LIST_KEYS, LIST_TYPE, ListType, MAP_TYPE, MapType, Schema, SchemaNode, Slot,
};
use serde_json::json;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Edit, Report};

pub const RULE: Rule = Rule {
    name: "non-atomic-set",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A `set` list holds objects or lists that are not atomic",
    explanation: "\
A set tells its items apart by their whole value, so it cannot merge inside one. Older Kubernetes libraries marked
`ResourceRequirements.claims` this way, and every CRD generated from them is refused:

```text
x-kubernetes-map-type: Invalid value: \"null\": must be atomic as item of a list with x-kubernetes-list-type=set
```

Key the list with `x-kubernetes-list-type: map` and `x-kubernetes-list-map-keys`, or mark the items
`x-kubernetes-map-type: atomic`. `fix` keys the list where the key is certain: the items have one field, or are
resource claims.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for set in crd.schemas.with(LIST_TYPE).filter(|schema| schema.list_type() == ListType::Set) {
        let (Some(items), path) = (set.items(), set.path.child(LIST_TYPE)) else { continue };
        if items.is(JsonType::Array) && items.keyword(LIST_TYPE).is_some_and(|inner| inner != "atomic") {
            report
                .add(&path, "the lists in a `set` must be atomic")
                .help(format!("remove `{LIST_TYPE}` from the items"))
                .help_in_rust("use `field::atomic` in place of `field::set`");
        } else if items.is(JsonType::Object) && items.map_type() != MapType::Atomic {
            let finding = report
                .add(&path, "the objects in a `set` must be atomic")
                .help_in_rust("use `field::keyed([…])` in place of `field::set`");
            match certain_key(set, items) {
                Some(key) => finding
                    .help(format!("write `{LIST_TYPE}: map` and `{LIST_KEYS}: [{key}]`"))
                    .edit(Edit::Set(path, json!("map")))
                    .edit(Edit::Set(set.path.child(LIST_KEYS), json!([key]))),
                None => finding.help(format!(
                    "write `{LIST_TYPE}: map` with `{LIST_KEYS}`, or give the items `{MAP_TYPE}: atomic`"
                )),
            };
        }
    }
}

/// The field that identifies an item beyond doubt: its only one, or the `name` of a resource claim, which is what
/// Kubernetes keys claims by. Any other key would refuse lists that the set was meant to admit.
fn certain_key<'a>(set: &SchemaNode<'a>, items: Schema<'a>) -> Option<&'a str> {
    let are_claims =
        set.edge == Edge::Property("claims") && items.properties().all(|(name, _)| matches!(name, "name" | "request"));
    let is_key = |name: &str| items.property_count() == 1 || (are_claims && name == "name");
    let (key, field) = items.properties().find(|(name, _)| is_key(name))?;
    let slot = Slot::value(items);
    let is_closed = !slot.is_resource() && slot.child(Child::Other).is_none();
    let is_scalar = field.json_type().is_some_and(JsonType::is_scalar) && !field.is_nullable();
    (is_closed && is_scalar && slot.always_has(key)).then_some(key)
}
