use std::collections::HashSet;

use serde_json::Value;

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::provider::{self, Shape, describe};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "merged-default",
    profiles: &[Profile::Terraform],
    level: Level::Warning,
    summary: "An object or map has a default that is not empty",
    explanation: "\
When a resource that has taken such a default later sets the field, server-side apply merges the two instead of
replacing one with the other. kubectl keeps the extra key with no error; Terraform does the same or fails (provider
3.1.0):

```text
Provider produced inconsistent result after apply: new element \"a\" has appeared
```

Write `default: {}`, and give each field its own default; or mark a map `x-kubernetes-map-type: atomic`. A key that is
required, or that has the same default of its own, does no harm and is not reported.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for schema in crd.schemas.with("default") {
        if let Some(key) = lingering_key(&schema.value["default"], schema.value)
            && provider::is_managed(crd, schema)
        {
            let message = format!("`{key}` from this default stays when {} is set later", describe(schema));
            report
                .add(&schema.path.child("default"), message)
                .help("give each field its own default instead, or make a map atomic (in Rust, `field::atomic`)");
        }
    }
}

/// A key of `default` that a value written by a user would otherwise not have.
fn lingering_key<'a>(default: &'a Value, schema: &Value) -> Option<&'a str> {
    // An atomic map is replaced whole. An object's fields still linger, because Terraform sends them from its state.
    let is_replaced = schema["x-kubernetes-map-type"] == "atomic" && Shape::of(schema) != Shape::Object;
    let members = default.as_object().filter(|_| !is_replaced)?;
    let required: HashSet<&str> = provider::required(schema).collect();
    let lingering = members.iter().filter(|(_, value)| !value.is_null()).filter_map(|(name, value)| {
        let field = &schema["properties"][name];
        if field["default"] == *value {
            None
        } else if required.contains(name.as_str()) || (value.is_object() && field["default"].is_object()) {
            lingering_key(value, field)
        } else {
            Some(name.as_str())
        }
    });
    lingering.min()
}
