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
    for version in crd.versions() {
        let Some(scale) = version.scale() else { continue };
        for (field, path, prefixes, example) in [
            ("specReplicasPath", Some(scale.spec_replicas), &[".spec."][..], ".spec.replicas"),
            ("statusReplicasPath", Some(scale.status_replicas), &[".status."], ".status.replicas"),
            ("labelSelectorPath", scale.label_selector, &[".spec.", ".status."], ".status.selector"),
        ] {
            if path.is_some_and(|path| !prefixes.iter().any(|prefix| path.starts_with(prefix))) {
                let message = format!("`{field}` must start with `{}`", prefixes.join("` or `"));
                report
                    .add(&version.path().descend(&["subresources", "scale", field]), message)
                    .help(format!("write a path such as `{example}`"))
                    .help_in_rust(format!("in `#[kube(scale(…))]`, write a path such as `{example}`"));
            }
        }
    }
}
