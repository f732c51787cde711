use crdgen_core::crd::{MAP_TYPE, terraform};

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::provider::{self, describe};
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
        if let Some(key) = schema.default().and_then(|default| terraform::key_left_by_default(default, schema.schema))
            && provider::is_managed(crd, schema)
        {
            let message = format!("`{key}` from this default stays when {} is set later", describe(schema));
            report
                .add(&schema.path.child("default"), message)
                .help(format!("give each field its own default instead, or give a map `{MAP_TYPE}: atomic`"))
                .help_in_rust(
                    "put `#[schemars(transform = field::no_default)]` on the field; serde still applies the default",
                );
        }
    }
}
