use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::jsonpath::Selector;
use crate::lint::clients::resource;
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

const PATHS: [(&str, &str); 3] =
    [("specReplicasPath", "integer"), ("statusReplicasPath", "integer"), ("labelSelectorPath", "string")];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for version in crd.versions().map(crdgen_core::crd::Version::located) {
        let Some(root) = version.descend(&["schema", "openAPIV3Schema"]) else { continue };
        let Some(scale) = version.descend(&["subresources", "scale"]) else { continue };
        for (name, needed) in PATHS {
            let Some(path) = scale.text(name).and_then(|path| path.strip_prefix('.')) else { continue };
            let fields: Vec<Selector> = path.split('.').map(|field| Selector::Field(field.to_owned())).collect();
            let reason = match resource::select(root.value, &fields).map(|field| field.and_then(resource::type_of)) {
                Err(reason) => reason,
                Ok(Some(held)) if held != needed && held != "int-or-string" => format!("its field is of type {held}"),
                Ok(_) => continue,
            };
            report
                .add(&scale.path.child(name), format!("`{name}` does not lead to a value of type {needed}: {reason}"))
                .help("name a field of this version's schema, with dots and no brackets");
        }
    }
}
