use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "invalid-scale-path",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "A path of the scale subresource is missing or in the wrong part of the resource",
    explanation: "\
The server reads the wanted replicas from the spec and the current ones from the status:

```text
scale.specReplicasPath: Invalid value: \".replicas\": should be a json path under .spec
```

`specReplicasPath` starts with `.spec.`, `statusReplicasPath` with `.status.`, and the optional `labelSelectorPath`
with either.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for scale in crd
        .versions()
        .map(crdgen_core::crd::Version::located)
        .filter_map(|version| version.descend(&["subresources", "scale"]))
    {
        for (field, is_optional, prefixes, example) in [
            ("specReplicasPath", false, &[".spec."][..], ".spec.replicas"),
            ("statusReplicasPath", false, &[".status."], ".status.replicas"),
            ("labelSelectorPath", true, &[".spec.", ".status."], ".status.selector"),
        ] {
            let path = scale.text(field).unwrap_or_default();
            if !(prefixes.iter().any(|prefix| path.starts_with(prefix)) || (is_optional && path.is_empty())) {
                report
                    .add(&scale.path.child(field), format!("`{field}` must start with `{}`", prefixes.join("` or `")))
                    .help(format!("write a path such as `{example}`"));
            }
        }
    }
}
