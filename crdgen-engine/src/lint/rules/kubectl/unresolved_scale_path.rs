use crdgen_core::crd::JsonType;

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::jsonpath::Selector;
use crate::lint::clients::resource::{self, ValueType};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "unresolved-scale-path",
    profiles: &[Profile::Kubectl],
    level: Level::Warning,
    summary: "A scale path names no field of the right type",
    explanation: "\
The server checks only how the paths of the scale subresource begin. If `specReplicasPath` names no field, `kubectl scale`
reports success while the server prunes what it wrote. Reading the scale fails then, and when a field has the wrong type:

```text
the spec replicas field \".spec.size\" does not exist
.spec.size accessor error: 1 is of the type string, expected int64
```

With no field at `statusReplicasPath` or `labelSelectorPath`, an autoscaler sees no replicas and no pods.

Both replica paths must name an integer, and the selector's path a string. They are field names joined by dots, with no
brackets.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for version in crd.versions().filter(|version| version.located_schema().is_some()) {
        let Some(scale) = version.scale() else { continue };
        for (name, path, needed) in [
            ("specReplicasPath", scale.spec_replicas, JsonType::Integer),
            ("statusReplicasPath", scale.status_replicas, JsonType::Integer),
            ("labelSelectorPath", scale.label_selector.unwrap_or_default(), JsonType::String),
        ] {
            let Some(path) = path.strip_prefix('.') else { continue };
            let fields: Vec<Selector> = path.split('.').map(|field| Selector::Field(field.to_owned())).collect();
            let reason = match resource::select(version.slot(), &fields).map(|field| field.and_then(ValueType::of)) {
                Err(reason) => reason,
                Ok(Some(ValueType::Only(held))) if held != needed => format!("its field is of type {held}"),
                Ok(_) => continue,
            };
            report
                .add(
                    &version.path().descend(&["subresources", "scale", name]),
                    format!("`{name}` does not lead to a value of type {needed}: {reason}"),
                )
                .help("name a field of this version's schema, with dots and no brackets")
                .help_in_rust(
                    "in `#[kube(scale(…))]`, name a field of that type as serde writes it, after any renaming",
                );
        }
    }
}
