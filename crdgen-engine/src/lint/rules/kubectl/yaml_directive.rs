use crdgen_core::crd::SchemaPath;

use crate::document;
use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, Edit, Report, Text};

pub const RULE: Rule = Rule {
    name: "yaml-directive",
    profiles: &[Profile::Kubectl, Profile::Terraform],
    level: Level::Error,
    summary: "A document starts with a directive such as `%YAML`",
    explanation: "\
kubectl splits a file at each `---`, which parts a directive from its document. `yamldecode` reads `%YAML 1.1`, and
refuses any other version (Terraform 1.15.5, provider 3.1.0):

```text
error converting YAML to JSON: yaml: line 1: did not find expected <document start>
found incompatible YAML document
```

Remove the line. `fix` removes a `%YAML`.",
};

pub const CHECKS: &[Check] = &[Check::Text(check)];

fn check(text: &Text<'_>, report: &mut Report) {
    let Some(separator) = &text.document.separator else { return };
    let is_for_crd = || text.document.objects().iter().any(|object| document::is_crd(object.value));
    let lines = text.source.text[..separator.start].split_inclusive('\n').rev();
    let mut start = separator.start;
    for line in lines.take_while(|line| line.trim().is_empty() || line.starts_with(['%', '#'])) {
        start -= line.len();
        let directive = line.split('#').next().unwrap_or_default().trim_end();
        let is_version = directive.starts_with("%YAML");
        let stops_terraform = is_version && text.document.directive != Some((1, 1));
        if directive.is_empty() || !(stops_terraform || text.options.checks(Profile::Kubectl)) || !is_for_crd() {
            continue;
        }
        let span = start..start + directive.len();
        let draft = report.add(&SchemaPath::root(), format!("a client cannot read a file that has `{directive}`"));
        draft.at_span(span.clone()).help("remove the line");
        if is_version {
            draft.edit(Edit::Rewrite(span, String::new()));
        }
    }
}
