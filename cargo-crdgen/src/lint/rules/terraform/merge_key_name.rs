use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::written::Written;
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "merge-key-name",
    profiles: &[Profile::Terraform],
    level: Level::Error,
    summary: "A property or key is named `<<`",
    explanation: "\
Terraform takes a key `<<` for YAML's merge key even in quotes, and spills its members into the object around it
(Terraform 1.15.5, provider 3.1.0). kustomize loses it too.

```text
failed to create typed patch object: .properties.type: expected map, got &{string}
Call to function \"yamldecode\" failed: cannot merge string into mapping
```

Give it another name.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for key in Written::all(crd).filter(|written| written.mark.is_key && !written.mark.is_merge) {
        if key.mark.span.len() <= r#""\u003c\u003c""#.len() && key.name() == "<<" {
            key.report(report, "Terraform takes the name `<<` for a merge, even in quotes").help("use another name");
        }
    }
}
