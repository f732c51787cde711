use crdgen_core::server::structure;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "constrained-metadata",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "The root's `metadata` says more than is allowed",
    explanation: "\
The server has its own schema for the `metadata` of a resource. A CRD may only narrow `name` and `generateName`; even
a description is refused:

```text
properties[metadata]: Forbidden: must not specify anything other than name and generateName
```

Write `metadata: {type: object}`, or leave it out.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for metadata in crd.root_schemas().filter_map(|root| root.descend(&["properties", "metadata"])) {
        for keyword in structure::structural_keywords(metadata.value, false, crd.options.kube_version) {
            if !matches!(keyword, "type" | "default" | "properties") {
                report
                    .add(&metadata.path.child(keyword), format!("the root's `metadata` cannot have `{keyword}`"))
                    .at_key()
                    .help("remove it");
            }
        }
        let fields = metadata.get("properties").into_iter().flat_map(|properties| properties.members());
        for (name, field) in fields.filter(|(name, _)| !matches!(*name, "name" | "generateName")) {
            report
                .add(&field.path, format!("the root's `metadata` cannot declare `{name}`"))
                .help("remove it; only `name` and `generateName` can be narrowed")
                .help_in_rust("leave `metadata` out of the root's `JsonSchema`");
        }
    }
}
