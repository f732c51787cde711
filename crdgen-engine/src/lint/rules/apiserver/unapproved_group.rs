use crdgen_core::server::Url;
use serde_json::Value;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "unapproved-group",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "The group is one of Kubernetes' own, and the CRD has no approval",
    explanation: "\
Groups under `k8s.io` and `kubernetes.io` belong to the Kubernetes project:

```text
protected groups must have approval annotation \"api-approved.kubernetes.io\"
```

Use a domain of your own. A CRD of the Kubernetes project sets that annotation to the URL of its review, or to text
that starts with `unapproved`.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

const ANNOTATION: &str = "api-approved.kubernetes.io";

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let group = crd.group();
    let is_under = |domain| group.strip_suffix(domain).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'));
    let path = crd.root.path.descend(&["metadata", "annotations", ANNOTATION]);
    let approval = path.find(crd.value).and_then(Value::as_str).unwrap_or_default();
    let is_approved =
        approval.starts_with("unapproved") || Url::parse_request(approval).is_some_and(|url| !url.host.is_empty());
    if (is_under("k8s.io") || is_under("kubernetes.io")) && !is_approved {
        report
            .add(&path, format!("the group `{group}` is reserved for Kubernetes"))
            .help(format!(
                "use a domain of yours, or set the annotation `{ANNOTATION}` to a review's URL or to `unapproved`"
            ))
            .help_in_rust(format!(
                "use a domain of yours, or add `#[crd(annotation(\"{ANNOTATION}\", \"unapproved\"))]`"
            ));
    }
}
