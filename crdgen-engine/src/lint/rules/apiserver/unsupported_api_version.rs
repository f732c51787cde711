use crdgen_core::crd::{Crd, Located};
use serde_json::Value;

use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "unsupported-api-version",
    profiles: &[Profile::Apiserver],
    level: Level::Error,
    summary: "The CRD is not an `apiextensions.k8s.io/v1` CustomResourceDefinition",
    explanation: "\
Servers have read CRDs only as `apiextensions.k8s.io/v1` since Kubernetes 1.22 removed `v1beta1`:

```text
no matches for kind \"CustomResourceDefinition\" in version \"apiextensions.k8s.io/v1beta1\"
```

To move a `v1beta1` CRD, change its `apiVersion`, move `validation`, `subresources` and `additionalPrinterColumns`
into each entry of `spec.versions`, and lint it again. Nothing else is checked until then.

Every client refuses a CRD with no `apiVersion` or `kind`. With the `apiserver` profile alone that is a warning, because
the server fills them in from the URL.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

const API_VERSION: &str = "apiextensions.k8s.io/v1";

/// Whether the CRD has the layout of another API, so that the other rules would only add noise.
pub fn is_v1beta1(object: &Value) -> bool {
    Crd::new(object).is_v1beta1() && Located::root(object).text("kind") == Some("CustomResourceDefinition")
}

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    if is_v1beta1(crd.root.value) {
        report.add(&crd.root.path.child("apiVersion"), "`apiextensions.k8s.io/v1beta1` was removed in Kubernetes 1.22").help(format!(
            "use `{API_VERSION}`, and move `validation` (as `schema`), `subresources` and `additionalPrinterColumns` \
             into each entry of `spec.versions`"
        ));
        return;
    }
    let has_client = crd.options.profiles.iter().any(|profile| *profile != Profile::Apiserver);
    let if_missing = if has_client { Level::Error } else { Level::Warning };
    for (field, expected) in [("apiVersion", API_VERSION), ("kind", "CustomResourceDefinition")] {
        let path = crd.root.path.child(field);
        let finding = match crd.root.text(field).unwrap_or_default() {
            given if given == expected => continue,
            "" => report.add(&path, format!("`{field}` is missing, so no client can send this")).level(if_missing),
            given => report.add(&path, format!("`{given}` is not the `{field}` of a CRD")),
        };
        finding.help(format!("write `{field}: {expected}`"));
    }
}
