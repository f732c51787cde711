use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::leaves::Leaf;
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
    for (path, _) in crd.odd_leaves.iter().filter(|(_, leaf)| matches!(leaf, Leaf::Key("<<"))) {
        report
            .add(path, "Terraform takes the name `<<` for a merge, even in quotes")
            .at_key()
            .help("use another name")
            .help_in_rust("give the field another name with `#[serde(rename = \"…\")]`");
    }
}
