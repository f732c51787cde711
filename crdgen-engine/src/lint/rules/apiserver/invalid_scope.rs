use crdgen_core::server::suggest;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "invalid-scope",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "`scope` is neither `Namespaced` nor `Cluster`",
    explanation: "\
The scope has no default, and its case matters:

```text
spec.scope: Unsupported value: \"namespaced\": supported values: \"Cluster\", \"Namespaced\"
```

Write `Namespaced` for resources that live in a namespace, and `Cluster` for the others.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

const SCOPES: [&str; 2] = ["Namespaced", "Cluster"];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let scope = crd.root.value["spec"]["scope"].as_str().unwrap_or_default();
    if !SCOPES.contains(&scope) {
        let message =
            if scope.is_empty() { "`scope` is missing".to_owned() } else { format!("unknown scope `{scope}`") };
        report.add(&crd.root.path.descend(&["spec", "scope"]), message).help(suggest::one_of(scope, &SCOPES));
    }
}
