use crdgen_core::crd::{Child, JsonType, PRESERVE, Slot};

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "pruned-status",
    profiles: &[Profile::Apiserver],
    level: Level::Warning,
    summary: "A version has the status subresource, and its schema keeps no status",
    explanation: "\
The subresource does not declare `status`. If the schema lacks it, or has only `status: {type: object}`, each write of a
status succeeds and stores nothing. A client sees at most this:

```text
Warning: unknown field \"status\"
```

Declare the fields of `status`, or give it `x-kubernetes-preserve-unknown-fields: true`. If the kind has no status, remove
the subresource.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for version in crd.versions().filter(|version| version.has_status_subresource() && version.is_served()) {
        let Some(root) = version.located_schema() else { continue };
        match version.slot().field("status") {
            None => {
                let message = "the schema has no `status`, so the server prunes every status that is written";
                report
                    .add(&version.path().descend(&["subresources", "status"]), message)
                    .help("declare `status` under the root's `properties`, or remove the subresource")
                    .help_in_rust("give the root's `JsonSchema` a `status`, or remove `#[kube(status = \"…\")]`");
            }
            // A Rust struct with no fields writes none.
            Some(status) if keeps_no_field(status) && !crd.options.is_generated => {
                let message = "`status` declares no field, so the server prunes all that is written to it";
                report
                    .add(&Child::Field("status").schema_path(&root.path), message)
                    .help(format!("declare its fields, or add `{PRESERVE}: true`"));
            }
            Some(_) => {}
        }
    }
}

fn keeps_no_field(slot: Slot<'_>) -> bool {
    slot.schema.is(JsonType::Object) && slot.names().next().is_none() && slot.child(Child::Other).is_none()
}
