use std::cell::LazyCell;

use crdgen_core::crd::SchemaPath;
use memchr::memchr;

use crate::document::{self, Document, MarkId, Style};
use crate::finding::{Level, Profile, Rule};
use crate::lint::clients::written::holds_crd;
use crate::lint::{Check, Edit, Report, Text};

pub const RULE: Rule = Rule {
    name: "unreadable-yaml",
    profiles: &[Profile::Kubectl, Profile::Terraform],
    level: Level::Error,
    summary: "The file has a tab or a `?` where clients allow none",
    explanation: "\
Editors pass these, because YAML 1.2 allows them. kubectl and Terraform (1.15.5, provider 3.1.0) read an older YAML, which
refuses a tab at the start of a line, even one that is otherwise blank or a comment; a tab after a list's `-`; a tab that
opens a block of text; and a `?` in unquoted text inside brackets, as in `{pattern: ^a?$}`:

```text
found character that cannot start any token
found a tab character that violates indentation
did not find expected ',' or '}'
```

Use spaces, and put the text in quotes. `fix` does, except in a block of text.",
};

pub const CHECKS: &[Check] = &[Check::Text(check_tabs), Check::Text(check_question_marks)];

fn check_tabs(text: &Text<'_>, report: &mut Report) {
    let source = text.source;
    if text.index > 0 || source.is_json || memchr(b'\t', source.text.as_bytes()).is_none() || !holds_crd(source) {
        return;
    }
    let marks =
        source.documents.iter().flat_map(|document| (0..document.marks.all().len()).map(move |id| (document, id)));
    let mut marks = marks.peekable();
    let mut last: Option<(&Document, MarkId)> = None;
    let mut line_start = 0;
    for line in source.text.split_inclusive('\n') {
        let column = line.len() - line.trim_start_matches([' ', '-']).len();
        let at = line_start + column;
        line_start += line.len();
        let has_dash = line[..column].contains('-');
        if !line[column..].starts_with('\t') || line[..column].contains("--") {
            continue;
        }
        while let Some(mark) = marks.next_if(|(document, id)| document.marks.all()[*id].span.start <= at) {
            last = Some(mark);
        }
        let place = last.map_or(TabPlace::Indentation, |(document, id)| place_of_tab(&source.text, document, id, at));
        let tabs = at..at + line[column..].len() - line[column..].trim_start_matches([' ', '\t']).len();
        match place {
            TabPlace::Harmless => {}
            TabPlace::AfterPlainText { indent } if column > indent && !has_dash => {}
            TabPlace::OpensBlock => {
                let message = "clients cannot read a block of text that starts with a tab";
                report
                    .add(&SchemaPath::root(), message)
                    .at_span(tabs)
                    .help("remove the tab, or use double quotes and `\\t`");
            }
            TabPlace::AfterPlainText { .. } | TabPlace::Indentation => {
                report
                    .add(&SchemaPath::root(), "clients cannot read a tab here")
                    .at_span(tabs.clone())
                    .help("use spaces, as `cargo crdgen fix` does")
                    .edit(Edit::Rewrite(tabs, " ".to_owned()));
            }
        }
    }
}

/// Where a tab stands that has only spaces and dashes before it on its line.
enum TabPlace {
    /// In text or in brackets.
    Harmless,
    /// At the start of the text under a `|` or `>`.
    OpensBlock,
    /// In the white space after unquoted text, where it may stand to the right of the indentation.
    AfterPlainText {
        indent: usize,
    },
    Indentation,
}

/// `last` is the last key or value to start at or before the tab, which is the byte `at` of `text`.
fn place_of_tab(text: &str, document: &Document, last: MarkId, at: usize) -> TabPlace {
    let marks = document.marks.all();
    let mark = &marks[last];
    let mut around = std::iter::successors(Some(last), |id| document.marks.parent(*id));
    if around.any(|id| marks[id].style.is_flow() && at < marks[id].span.end) {
        return TabPlace::Harmless;
    }
    let is_blank = |text: &str| text.trim_end().is_empty();
    match mark.style {
        Style::Block if at < mark.span.end && is_blank(&text[mark.span.start..at]) => {
            let header = text[..mark.span.start].trim_end().trim_end_matches(['+', '-']);
            let states_indentation = header.ends_with(|last: char| last.is_ascii_digit());
            if states_indentation { TabPlace::Harmless } else { TabPlace::OpensBlock }
        }
        Style::Block | Style::Plain | Style::SingleQuoted | Style::DoubleQuoted if at < mark.span.end => {
            TabPlace::Harmless
        }
        Style::Plain if !mark.span.is_empty() && is_blank(&text[mark.span.end..at]) => {
            let holder = &marks[document.marks.parent(last).unwrap_or(last)];
            let mut start = holder.span.start;
            // A list that is not indented under its key starts after its first dash.
            if matches!(holder.style, Style::List { .. }) && !text[start..].starts_with("- ") {
                start = text[..start].rfind('-').unwrap_or(start);
            }
            TabPlace::AfterPlainText { indent: start - text[..start].rfind('\n').map_or(0, |end| end + 1) }
        }
        _ => TabPlace::Indentation,
    }
}

fn check_question_marks(text: &Text<'_>, report: &mut Report) {
    let (marks, written) = (&text.document.marks, text.source.text.as_str());
    let is_for_crd =
        LazyCell::new(|| text.source.objects_of(text.document).any(|object| document::is_crd(object.value)));
    for (id, mark) in marks.all().iter().enumerate().filter(|(_, mark)| mark.style == Style::Plain) {
        let is_in_brackets = marks.parent(id).is_some_and(|parent| marks.all()[parent].style.is_flow());
        let scalar = written.get(mark.span.clone()).unwrap_or_default();
        if is_in_brackets && scalar.contains('?') && *is_for_crd {
            report
                .add(&marks.path(id, written), "clients cannot read a `?` in unquoted text inside brackets")
                .at_span(mark.span.clone())
                .help("put the text in quotes")
                .edit(Edit::Rewrite(mark.span.clone(), format!("'{}'", scalar.replace('\'', "''"))));
        }
    }
}
