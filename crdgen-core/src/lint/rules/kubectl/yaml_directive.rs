use crate::document;
use crate::finding::{Level, Profile, Rule};
use crate::lint::{Check, Edit, Report, Text};
use crate::model::Path;

pub const RULE: Rule = Rule {
    name: "yaml-directive",
    profiles: &[Profile::Kubectl, Profile::Terraform],
    level: Level::Error,
    summary: "The file starts with a `%YAML` directive",
    explanation: "\
kubectl splits a file at each `---`, which parts a directive from its document. `yamldecode` reads `%YAML 1.1`, and
refuses any other version (Terraform 1.15.5, provider 3.1.0):

```text
error converting YAML to JSON: yaml: line 1: did not find expected <document start>
found incompatible YAML document
```

Remove the line. `fix` does.",
};

pub const CHECKS: &[Check] = &[Check::Text(check)];

fn check(text: &Text<'_>, report: &mut Report) {
    let (Some(version), Some(separator)) = (text.document.directive, &text.document.separator) else { return };
    if version == (1, 1) && !text.options.checks(Profile::Kubectl) {
        return;
    }
    let before = &text.source.text[..separator.start];
    let starts_line = |start: &usize| *start == 0 || before[..*start].ends_with('\n');
    let Some(start) = before.rmatch_indices("%YAML").map(|(start, _)| start).find(starts_line) else { return };
    let line = before[start..].split(['#', '\r', '\n']).next().unwrap_or_default().trim_end();
    if text.document.objects().iter().any(|object| document::is_crd(object.value)) {
        report
            .add(&Path::root(), format!("a client cannot read a file that has `{line}`"))
            .at_span(start..start + line.len())
            .help("remove the line")
            .edit(Edit::Rewrite(start..start + line.len(), String::new()));
    }
}
