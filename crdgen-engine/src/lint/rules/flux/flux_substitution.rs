use std::ops::Range;

use crdgen_core::crd::Step;

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::leaves;
use crate::lint::{Check, CrdUnderCheck, Report};

pub const RULE: Rule = Rule {
    name: "flux-substitution",
    profiles: &[Profile::Flux],
    level: Level::Error,
    summary: "Flux's variable substitution changes this text, or fails on it",
    explanation: "\
A Kustomization with `postBuild` substitutes variables in all the text of every object, a CRD's descriptions, defaults,
patterns and rules included (Flux 2.8.8). `${NAME}` becomes empty unless it is set, or fails in strict mode, and `$$`
becomes `$`. A `${` that opens no variable stops the whole Kustomization:

```text
variable not set (strict mode): \"HOME\"
unable to parse variable name
missing closing brace
```

The last two are errors, and changed text is a warning. `$$` in a description is a note. So is a variable outside
`spec.versions`, where it may be meant.

Give the CRD the annotation `kustomize.toolkit.fluxcd.io/substitute: disabled`. Doubling the `$` would help Flux, and
change the text for every other client.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check)];

/// As a label or an annotation with the value `disabled`, this exempts an object.
const SWITCH: &str = "kustomize.toolkit.fluxcd.io/substitute";

/// What Flux makes of a `$`, mildest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Reading {
    Escape,
    Variable,
    Malformed,
}

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let is_switched_off =
        |map: &str| crd.root.descend(&["metadata", map]).is_some_and(|map| map.text(SWITCH) == Some("disabled"));
    if is_switched_off("labels") || is_switched_off("annotations") {
        return;
    }
    for (path, leaf) in leaves::find(&crd.root, |leaf| leaf.text().and_then(worst).is_some()) {
        let text = leaf.text().unwrap_or_default();
        let Some((reading, span)) = worst(text) else { continue };
        let is_prose = matches!(path.last(), Some(Step::Field(name)) if matches!(&**name, "description" | "title"));
        let (level, message) = match reading {
            Reading::Malformed => (Level::Error, "Flux fails on this `${`, which opens no variable".to_owned()),
            Reading::Variable => (
                if path.version_index().is_some() { Level::Warning } else { Level::Note },
                format!("Flux replaces `{}` with the value of a variable", &text[span.clone()]),
            ),
            Reading::Escape => {
                (if is_prose { Level::Note } else { Level::Warning }, "Flux turns this `$$` into `$`".to_owned())
            }
        };
        let draft = report
            .add(&path, message)
            .level(level)
            .help(format!("give the CRD the annotation `{SWITCH}: disabled`"))
            .help_in_rust(format!("add `#[crd(annotation(\"{SWITCH}\", \"disabled\"))]`"));
        if leaf.is_key() {
            draft.at_key();
        } else {
            draft.within(span);
        }
    }
}

/// The first of the worst things that Flux finds in `text`, with its bytes.
fn worst(text: &str) -> Option<(Reading, Range<usize>)> {
    let mut worst: Option<(Reading, Range<usize>)> = None;
    let mut end = 0;
    while let Some(start) = text[end..].find('$').map(|offset| end + offset) {
        let (reading, length) = match text.as_bytes().get(start + 1) {
            Some(b'$') => (Reading::Escape, 2),
            Some(b'{') => match variable_length(&text[start..]) {
                Some(length) => (Reading::Variable, length),
                None => return Some((Reading::Malformed, start..start + 2)),
            },
            _ => {
                end = start + 1;
                continue;
            }
        };
        end = start + length;
        if worst.as_ref().is_none_or(|(so_far, _)| reading > *so_far) {
            worst = Some((reading, start..end));
        }
    }
    worst
}

/// The length of the variable that `text` starts with: `${name}`, `${#name}`, or a name with an operator, as in
/// `${name:=default}`. A variable inside an operator's argument ends the outer one, and is read by itself.
fn variable_length(text: &str) -> Option<usize> {
    let inside = text.strip_prefix("${")?;
    let name = inside.strip_prefix('#').unwrap_or(inside);
    let after = name.trim_start_matches(|character: char| character.is_alphanumeric() || character == '_');
    let (end, closer) =
        after.match_indices(['}', '$']).find(|(at, found)| *found == "}" || after[*at..].starts_with("${"))?;
    let (operation, is_nested) = (&after[..end], closer == "$");
    let is_well_formed = match operation.as_bytes() {
        [] => !is_nested,
        _ if name.len() < inside.len() => false,
        [b':' | b'#' | b'%' | b'/'] => is_nested,
        [b':' | b'#' | b'%' | b'=', ..] => true,
        [b'/', _, rest @ ..] => is_nested || rest.contains(&b'/'),
        _ => matches!(operation, "," | ",," | "^" | "^^"),
    };
    (after.len() < name.len() && is_well_formed).then_some(text.len() - after.len() + end + usize::from(!is_nested))
}
