use crate::document::Style;
use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::written::Written;
use crate::lint::{Check, Report, WrittenCrd};

pub const RULE: Rule = Rule {
    name: "unsupported-yaml",
    profiles: &[Profile::Terraform],
    level: Level::Error,
    summary: "The file uses YAML that `yamldecode` lacks",
    explanation: "\
kubectl reads a merge of several objects, `<<: [*a, *b]`, and ignores a tag that it does not know. `yamldecode` refuses
both (Terraform 1.15.5, provider 3.1.0):

```text
Call to function \"yamldecode\" failed: cannot merge tuple into mapping
Call to function \"yamldecode\" failed: unsupported tag \"!foo\"
```

Merge one object at a time, and remove the tag. `fix --out-dir` writes files that have neither.",
};

pub const CHECKS: &[Check] = &[Check::Written(check)];

fn check(crd: &WrittenCrd<'_>, report: &mut Report) {
    let marks = &crd.object.document.marks;
    for written in Written::all(crd) {
        if written.mark.is_merge && matches!(marks.all()[marks.resolve(written.id + 1)].style, Style::List { .. }) {
            written
                .report(report, "Terraform cannot merge a list of objects")
                .help("merge one object, and write out the rest");
        }
        if let Some(tag) = written.mark.is_tagged.then(|| tag(crd, &written)).flatten()
            && !tag.starts_with("!!")
            && !tag.starts_with("!<")
            && tag != "!"
        {
            written.report(report, format!("Terraform does not know the tag `{tag}`")).help("remove the tag");
        }
    }
}

/// A tag is among the last few words before its value, with at most an anchor and a block scalar's header.
fn tag<'a>(crd: &WrittenCrd<'a>, written: &Written<'_>) -> Option<&'a str> {
    let words = crd.object.source.text[..written.mark.span.start].rsplit([' ', '\t', '\r', '\n', '[', '{']);
    words.filter(|word| !word.is_empty()).take(3).find(|word| word.starts_with('!'))
}
