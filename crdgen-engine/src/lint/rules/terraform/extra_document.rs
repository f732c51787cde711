use crdgen_core::crd::SchemaPath;

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::written::holds_crd;
use crate::lint::{Check, Edit, Report, Text};

pub const RULE: Rule = Rule {
    name: "extra-document",
    profiles: &[Profile::Terraform],
    level: Level::Warning,
    summary: "The file holds more than one document",
    explanation: "\
`yamldecode` reads exactly one document. A second object stops it, and so does a `---` with nothing after it, or with
only a comment before the next `---` (Terraform 1.15.5, provider 3.1.0):

```text
Call to function \"yamldecode\" failed: on line 24, column 1: unexpected extra content after value.
```

Write one object a file, with at most one `---`, at the top. `fix` removes empty documents, and splits the others under
`--out-dir`. For a bundle that Terraform reads with `provider::kubernetes::manifest_decode_multi`, allow this rule.",
};

pub const CHECKS: &[Check] = &[Check::Text(check)];

fn check(text: &Text<'_>, report: &mut Report) {
    let documents = &text.source.documents;
    if text.index != 1 || !holds_crd(text.source) {
        return;
    }
    let draft = match documents.iter().filter(|document| !document.value.is_null()).count() {
        1 => report
            .add(&SchemaPath::root(), "this `---` adds an empty document, and Terraform's `yamldecode` reads only one")
            .help("remove the extra `---`, as `cargo crdgen fix` does"),
        count => report
            .add(
                &SchemaPath::root(),
                format!("the file holds {count} documents, and Terraform's `yamldecode` reads only one"),
            )
            .help("write one object a file, as `cargo crdgen fix --out-dir DIR` does"),
    };
    if let Some(separator) = &text.document.separator {
        draft.at_span(separator.clone());
    }
    for empty in documents.iter().filter(|document| document.value.is_null()) {
        // A written `null` is a document even without its `---`.
        let written = empty.marks.all().first().map(|null| null.span.clone()).filter(|span| !span.is_empty());
        for span in empty.separator.clone().into_iter().chain(written) {
            draft.edit(Edit::Rewrite(span, String::new()));
        }
    }
}
