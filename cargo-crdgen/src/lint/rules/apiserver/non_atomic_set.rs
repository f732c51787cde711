use serde_json::json;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Edit, Report};
use crdgen_core::crd::{EMBEDDED, LIST_KEYS, LIST_TYPE, MAP_TYPE, PRESERVE, strings};
use crdgen_core::crd::{Edge, SchemaNode};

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
    for set in crd.schemas.with(LIST_TYPE).filter(|schema| schema.located().text(LIST_TYPE) == Some("set")) {
        let (items, path) = (&set.value["items"], set.path.child(LIST_TYPE));
        if items["type"] == "array" && items[LIST_TYPE].as_str().is_some_and(|inner| inner != "atomic") {
            report
                .add(&path, "the lists in a `set` must be atomic")
                .help(format!("remove `{LIST_TYPE}` from the items"));
        } else if items["type"] == "object" && items[MAP_TYPE] != "atomic" {
            let finding = report.add(&path, "the objects in a `set` must be atomic");
            match certain_key(set) {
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
fn certain_key<'a>(set: &SchemaNode<'a>) -> Option<&'a str> {
    let items = &set.value["items"];
    let fields = items["properties"].as_object()?;
    let are_claims =
        set.edge == Edge::Property("claims") && fields.keys().all(|name| name == "name" || name == "request");
    let (key, field) =
        if fields.len() == 1 { fields.iter().next()? } else { fields.get_key_value("name").filter(|_| are_claims)? };
    let is_closed = items[PRESERVE] != true && items[EMBEDDED] != true && items["additionalProperties"].is_null();
    let is_scalar = matches!(field["type"].as_str(), Some("string" | "integer" | "number" | "boolean"))
        && field["nullable"] != true;
    let is_present = !field["default"].is_null() || strings(&items["required"]).any(|name| name == key);
    (is_closed && is_scalar && is_present).then_some(key)
}
