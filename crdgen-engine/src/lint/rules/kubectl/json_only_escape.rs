use crate::document::Style;
use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::written::Written;
use crate::lint::{Check, Edit, Report, WrittenCrd};

pub const RULE: Rule = Rule {
    name: "json-only-escape",
    profiles: &[Profile::Terraform, Profile::Kubectl],
    level: Level::Error,
    summary: "A string uses an escape that only JSON has",
    explanation: "\
JSON may write `/` as `\\/`, and a character such as an emoji as a pair, `\\ud83d\\ude00`. The YAML readers of Terraform
(1.15.5, provider 3.1.0), kubectl, Helm and kustomize know neither. kubectl is spared only when the whole file is JSON.

```text
found unknown escape character
found invalid Unicode character escape code
```

Write the character itself. `fix` does.",
};

pub const CHECKS: &[Check] = &[Check::Written(check)];

/// The length of an escape such as `\ud83d`.
const UNIT: usize = 6;

fn check(crd: &WrittenCrd<'_>, report: &mut Report) {
    if crd.object.source.is_json && !crd.options.checks(Profile::Terraform) {
        return;
    }
    for written in Written::all(crd).filter(|written| written.mark.style == Style::DoubleQuoted) {
        let (text, start) = (written.text(), written.mark.span.start);
        let (mut escapes, mut from) = (Vec::new(), 0);
        while let Some(at) = text.get(from..).and_then(|rest| rest.find('\\')).map(|offset| from + offset) {
            let found = json_escape(&text[at..]);
            from = text.ceil_char_boundary(at + found.map_or(2, |(length, _)| length));
            escapes.extend(found.map(|(_, character)| (start + at..start + from, character)));
        }
        let Some((first, character)) = escapes.first() else { continue };
        let message = format!("a YAML reader does not know the escape `{}`", &crd.object.source.text[first.clone()]);
        let draft = written.report(report, message).at_span(first.clone()).help(format!("write `{character}` itself"));
        for (span, character) in escapes {
            draft.edit(Edit::Rewrite(span, character.to_string()));
        }
    }
}

/// The length and meaning of the escape at the start of `text`, if only JSON has it.
fn json_escape(text: &str) -> Option<(usize, char)> {
    if text.starts_with(r"\/") {
        return Some((2, '/'));
    }
    let unit = |at: usize| u16::from_str_radix(text.get(at..at + UNIT)?.strip_prefix(r"\u")?, 16).ok();
    let character = char::decode_utf16([unit(0)?, unit(UNIT)?]).next()?.ok()?;
    (character.len_utf16() == 2).then_some((2 * UNIT, character))
}
