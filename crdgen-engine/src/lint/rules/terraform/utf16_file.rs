use crdgen_core::crd::SchemaPath;

use crate::document::Encoding;
use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::written::holds_crd;
use crate::lint::{Check, Edit, Report, Text};

pub const RULE: Rule = Rule {
    name: "utf16-file",
    profiles: &[Profile::Terraform],
    level: Level::Error,
    summary: "The file is saved as UTF-16",
    explanation: "\
Windows PowerShell's `>` writes UTF-16. kubectl reads that, but Terraform (1.15.5, provider 3.1.0) and Helm do not:

```text
Call to function \"file\" failed: contents of \"crd.yaml\" are not valid UTF-8
```

Save the file as UTF-8. `fix` does.",
};

pub const CHECKS: &[Check] = &[Check::Text(check)];

fn check(text: &Text<'_>, report: &mut Report) {
    if text.index == 0 && text.source.encoding == Encoding::Utf16 && holds_crd(text.source) {
        report
            .add(&SchemaPath::root(), "Terraform cannot read a file that is saved as UTF-16")
            .at_span(0..0)
            .help("save it as UTF-8, as `cargo crdgen fix` does")
            .edit(Edit::ReEncode);
    }
}
