use crdgen_core::crd::JsonType;

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::provider;
use crate::lint::{Check, CrdUnderCheck, Edit, Report};

pub const RULE: Rule = Rule {
    name: "array-with-values-schema",
    profiles: &[Profile::Terraform],
    level: Level::Error,
    summary: "A list has both `items` and `additionalProperties`",
    explanation: "\
`additionalProperties` means nothing on a list, and the server accepts it. The provider cannot tell which of the two
describes the items, so no resource of the kind can be planned (provider 3.1.0):

```text
failed to determine resource type ID: unknown type: array
```

Remove `additionalProperties`. `fix` does.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    for list in crd.schemas.with("additionalProperties").filter(|schema| schema.is(JsonType::Array)) {
        if list.values().is_some() && list.has("items") && provider::is_reached(crd, list) {
            let path = list.path.child("additionalProperties");
            report
                .add(&path, "Terraform cannot plan a kind that has a list with `additionalProperties`")
                .help("remove `additionalProperties`")
                .edit(Edit::Remove(path));
        }
    }
}
