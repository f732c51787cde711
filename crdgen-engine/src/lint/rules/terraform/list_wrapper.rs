use crdgen_core::crd::SchemaPath;

use crate::document;
use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, Edit, Report, Text};

pub const RULE: Rule = Rule {
    name: "list-wrapper",
    profiles: &[Profile::Terraform],
    level: Level::Error,
    summary: "Objects are wrapped in a `List`",
    explanation: "\
`kubernetes_manifest` takes one object. It refuses a `List`, a `CustomResourceDefinitionList` and every other `*List`
(providers 2.7.1 to 3.1.0):

```text
Attribute key missing from \"manifest\" value: 'metadata' attribute key is missing from manifest configuration
```

With a `metadata`, as `kubectl get -o yaml` writes, the error is `Kind=List resource not found in OpenAPI index`.

Write one object a file. `fix --out-dir` does so, and `fix --in-place` turns each item into a document.",
};

pub const CHECKS: &[Check] = &[Check::Text(check)];

fn check(text: &Text<'_>, report: &mut Report) {
    let object = &text.document.value;
    if let Some(kind) = object["kind"].as_str().filter(|kind| *kind == "List" || document::is_list(object)) {
        report
            .add(&SchemaPath::root().child("kind"), format!("Terraform cannot install a `{kind}`"))
            .help("write one object a file, as `cargo crdgen fix --out-dir DIR` does")
            .edit(Edit::UnwrapList);
    }
}
