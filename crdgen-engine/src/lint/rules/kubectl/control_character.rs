use std::cell::LazyCell;
use std::collections::HashSet;

use crdgen_core::crd::SchemaPath;
use crdgen_core::crd::text::is_harmful;

use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::leaves::{self, Leaf};
use crate::lint::clients::openapi;
use crate::lint::{Check, CrdUnderCheck, Edit, OpenApi, Report};

pub const RULE: Rule = Rule {
    name: "control-character",
    profiles: &[Profile::Kubectl, Profile::Terraform],
    level: Level::Error,
    summary: "Text holds a character that YAML forbids",
    explanation: "\
The server reads a server-side apply as YAML, so kubectl and Terraform (provider 3.1.0) cannot apply a CRD that holds
U+007F, a C1 control, U+FFFE or U+FFFF, however the file spells it:

```text
error converting YAML to JSON: yaml: control characters are not allowed
```

Installed another way, it **breaks `/openapi/v2` for the whole cluster**. Then `kubectl apply` of any `List` fails with
`the server is currently unable to handle the request`.

U+0085 is turned into a space instead, which kubectl does silently and Terraform reports as
`Provider produced inconsistent result after apply`.

Remove the character. In a `pattern`, write the regex escape `\\x7f` as four characters; `fix` does.",
};

pub const CHECKS: &[Check] = &[Check::Crd(check), Check::OpenApi(check_served)];

/// YAML takes this for a line break.
const NEXT_LINE: char = '\u{85}';

/// The worst character of `leaf`, and where it is.
fn worst(leaf: Leaf<'_>) -> Option<(usize, char)> {
    let text = leaf.text().filter(|text| !text.is_ascii() || text.contains('\u{7f}'))?;
    text.char_indices().filter(|(_, character)| is_harmful(*character)).min_by_key(|(_, found)| *found == NEXT_LINE)
}

fn check(crd: &CrdUnderCheck<'_>, report: &mut Report) {
    let patterns = LazyCell::new(|| {
        crd.schemas.with("pattern").map(|schema| schema.path.child("pattern")).collect::<HashSet<SchemaPath>>()
    });
    for (path, leaf) in crd.odd_leaves.iter().cloned() {
        let (Some((offset, character)), Some(text)) = (worst(leaf), leaf.text()) else { continue };
        let is_folded = character == NEXT_LINE && !leaf.is_key();
        let fate = if is_folded { "turns into a space" } else { "refuses" };
        let draft =
            report.add(&path, format!("this text holds U+{:04X}, which server-side apply {fate}", character as u32));
        if is_folded && !crd.options.checks(Profile::Terraform) {
            draft.level(Level::Warning);
        }
        draft.help("remove the character");
        if leaf.is_key() {
            draft.at_key();
            continue;
        }
        draft.within(offset..offset + character.len_utf8());
        if let Some(escaped) = patterns.contains(&path).then(|| escape(text)).flatten() {
            draft
                .help(format!("write the regex escape `\\x{{{:x}}}`", character as u32))
                .edit(Edit::Set(path, escaped.into()));
        }
    }
}

/// `pattern` with regex escapes for the unsafe characters, unless one of them is quoted already.
fn escape(pattern: &str) -> Option<String> {
    let is_quoted =
        pattern.contains(r"\Q") || pattern.match_indices(is_harmful).any(|(at, _)| pattern[..at].ends_with('\\'));
    let spell = |character: char| {
        if is_harmful(character) { format!("\\x{{{:x}}}", character as u32) } else { character.to_string() }
    };
    (!is_quoted).then(|| pattern.chars().map(spell).collect())
}

fn check_served(document: &OpenApi<'_>, report: &mut Report) {
    let is_fatal = |leaf: Leaf<'_>| worst(leaf).is_some_and(|(_, character)| character != NEXT_LINE || leaf.is_key());
    // Terraform reads the document as JSON, and is unharmed.
    for (path, leaf) in leaves::find(&document.root, |leaf| document.options.checks(Profile::Kubectl) && is_fatal(leaf))
    {
        let code = worst(leaf).map_or(0, |(_, character)| character as u32);
        let message = format!("{} holds U+{code:04X}, which breaks `/openapi/v2` for kubectl", openapi::owner(&path));
        report.add(&path, message).help("remove the character");
    }
}
