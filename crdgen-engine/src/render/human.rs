//! Findings in rustc's style.

use std::borrow::Cow;

use annotate_snippets::renderer::{AnsiColor, Style};
use annotate_snippets::{AnnotationKind, Element, Origin, Renderer, Snippet};

use super::group::Group;
use super::text::{is_unprintable, printable};
use super::{Location, locations, wording};
use crate::document::Position;
use crate::finding::{Finding, Level};

/// How many repeats of a finding are named before the rest are counted.
const NAMED_REPEATS: usize = 3;

/// The most characters of a message or path that are shown. Both can quote any amount of input.
const LONGEST_TEXT: usize = 600;

pub fn render(groups: &[Group<'_>]) -> String {
    let renderer = Renderer::styled();
    let block = |group: &Group<'_>| {
        let diff = group.first.diff.as_deref().map(colored_diff).unwrap_or_default();
        format!("{}\n{diff}\n", renderer.render(&[diagnostic(group)]))
    };
    groups.iter().map(block).collect()
}

fn colored_diff(diff: &str) -> String {
    let line = |line: &str| {
        let color =
            [('+', AnsiColor::Green), ('-', AnsiColor::Red)].into_iter().find(|(sign, _)| line.starts_with(*sign));
        let style = Style::new().fg_color(color.map(|(_, color)| color.into()));
        format!("{style}{}{style:#}\n", clip(line))
    };
    diff.lines().map(line).collect()
}

fn diagnostic<'a>(group: &Group<'a>) -> annotate_snippets::Group<'a> {
    use annotate_snippets::Level as Label;

    let finding = group.first;
    let level = match finding.level {
        Level::Error => Label::ERROR,
        Level::Warning => Label::WARNING,
        Level::Note => Label::NOTE,
    };
    let example = wording::example(finding).map(|example| Label::NOTE.with_name("example").message(clip(&example)));
    let details = finding.details.iter().map(|detail| Label::NOTE.no_name().message(clip(detail)));
    let subject = wording::subject(finding).map(|subject| Label::NOTE.with_name("at").message(clip(&subject)));
    let help = finding.help.as_ref().map(|help| Label::HELP.message(clip(help)));
    let repeats = repeats(group).into_iter().map(|line| Label::NOTE.with_name("also").message(line));
    let title = level.primary_title(clip(&finding.message)).id(finding.rule.name);
    title
        .elements(place(finding))
        .elements(subject.into_iter().chain(example).chain(details).chain(help).chain(repeats))
}

fn place(finding: &Finding) -> Option<Element<'_>> {
    let Location { file, line, column } = locations(finding).next()?;
    let file = printable(if file == "-" { "<stdin>" } else { file });
    Some(match (&finding.position, line) {
        (Some(position), _) if column.is_some() => snippet(file, position),
        (_, Some(line)) => Origin::path(file).line(line).into(),
        _ => Origin::path(file).into(),
    })
}

fn snippet<'a>(file: Cow<'a, str>, position: &Position) -> Element<'a> {
    let (before, rest) = position.excerpt.split_at(position.highlight.start);
    let (marked, after) = rest.split_at(position.highlight.len());
    // The renderer counts the column itself, so an excerpt that starts mid-line cannot be given to it.
    if before.chars().count() + 1 != position.column {
        return Origin::path(file).line(position.line).char_column(position.column).into();
    }
    let [before, marked, after] =
        [before, marked, after].map(|part| part.replace('\t', " ").replace(is_unprintable, "\u{fffd}"));
    let annotation = AnnotationKind::Primary.span(before.len()..before.len() + marked.len());
    Snippet::source(before + &marked + &after).path(file).line_start(position.line).annotation(annotation).into()
}

/// Where the first few repeats are, and how many others there are. An error that says something new gets its own line.
fn repeats(group: &Group<'_>) -> Vec<String> {
    let (mut lines, mut places) = (Vec::new(), Vec::new());
    for finding in group.repeats.iter().take(NAMED_REPEATS) {
        let line = finding.position.as_ref().filter(|_| finding.origin.is_none()).map(|at| format!("line {}", at.line));
        match line.or_else(|| finding.place()) {
            Some(place) if finding.level > Level::Error || finding.message == group.first.message => places.push(place),
            Some(place) => lines.push(clip(&format!("{place}: {}", finding.message))),
            None => lines.push(clip(&finding.message)),
        }
    }
    if group.repeats.len() > NAMED_REPEATS {
        places.push(format!("{} more (-v shows each)", group.repeats.len() - NAMED_REPEATS));
    }
    lines.extend((!places.is_empty()).then(|| clip(&places.join(", "))));
    lines
}

fn clip(text: &str) -> String {
    match text.char_indices().nth(LONGEST_TEXT) {
        Some((end, _)) => format!("{}…", printable(&text[..end])),
        None => printable(text).into_owned(),
    }
}
