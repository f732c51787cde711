use crdgen_core::crd::{EMBEDDED, INT_OR_STRING, LIST_KEYS, LIST_TYPE, MAP_TYPE, Version};
use crdgen_core::server::structure;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "root-keyword-with-status",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "The root has a keyword that the status subresource rules out",
    explanation: "\
With the status subresource, the server checks `status` apart from the rest. So the root can only have keywords that
still mean the same then:

```text
fields are allowed at the root of the schema if the status subresource is enabled
```

`allOf`, `anyOf`, `oneOf`, `not`, `enum`, `default`, `minProperties`, `maxProperties` and most `x-kubernetes-` markers
are ruled out. Move the keyword into `spec`, or say it with a rule in `x-kubernetes-validations`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

/// The server rules out more, but those are refused at the root in any case and have their own findings.
const RULED_OUT: [&str; 15] = [
    "allOf",
    "anyOf",
    "oneOf",
    "not",
    "enum",
    "default",
    "minProperties",
    "maxProperties",
    "definitions",
    "patternProperties",
    EMBEDDED,
    INT_OR_STRING,
    LIST_KEYS,
    LIST_TYPE,
    MAP_TYPE,
];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let with_status = crd.versions().filter(|version| version.has_status_subresource());
    for root in with_status.filter_map(Version::located_schema) {
        for keyword in RULED_OUT.into_iter().filter(|keyword| structure::is_set(keyword, &root.value[keyword])) {
            report
                .add(
                    &root.path.child(keyword),
                    format!("the root cannot have `{keyword}` when the status subresource is on"),
                )
                .at_key()
                .help("move it into `spec`, or use a rule in `x-kubernetes-validations`")
                .help_in_rust("move the attribute to the spec, or say it with `#[kube(validation = …)]`");
        }
    }
}
