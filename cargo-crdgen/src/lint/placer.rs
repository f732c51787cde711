//! Turns what a rule reports into a finding, with its level, its CRD and its place in the file.

use std::cell::OnceCell;

use serde_json::Value;

use super::rules::input::{helm_template, input_limit};
use super::{Draft, Outcome, Repair, Text};
use crate::document::{self, Lines, limits};
use crate::finding::{Finding, Level, Rule};
use crdgen_core::crd::{SchemaPath, Step};

/// Places the findings of one file.
#[derive(Default)]
pub struct Placer<'a> {
    /// Made only if there is a finding to place.
    lines: OnceCell<Lines<'a>>,
    /// About how much text the findings so far take. Each spells its whole path, so they can far outgrow the file.
    bytes: usize,
    /// How many findings came after the limit, and the worst of their levels.
    unlisted: Option<(usize, Level)>,
}

impl<'a> Placer<'a> {
    /// Adds to `outcome` what `rule` has reported about the object at `base`.
    pub fn add(&mut self, rule: &'static Rule, draft: Draft, text: Text<'a>, base: &SchemaPath, outcome: &mut Outcome) {
        let level = draft.level.unwrap_or(rule.level);
        if self.bytes > limits::FINDING_BYTES {
            let (count, worst) = self.unlisted.unwrap_or((0, level));
            self.unlisted = Some((count + 1, worst.min(level)));
            return;
        }
        let span = draft.span(text.document, base, &text.source.text);
        let position = self.lines.get_or_init(|| Lines::new(&text.source.text)).position(span);
        if !draft.edits.is_empty() {
            let edits = draft.edits.into_iter().map(|edit| edit.under(base)).collect();
            outcome.repairs.push(Repair { finding: outcome.findings.len(), document: text.index, edits });
        }
        let (object, path) = innermost_object(text, base, draft.path);
        let crd = object.filter(|object| document::is_crd(object)).and_then(document::name_of);

        let steps =
            [base, &path].into_iter().flat_map(SchemaPath::steps).map(|step| step.name().map_or(0, str::len) + 2);
        let texts =
            [crd.unwrap_or_default(), &position.excerpt, &draft.message, draft.help.as_deref().unwrap_or_default()];
        self.bytes += steps.chain(texts.map(str::len)).sum::<usize>();
        // A template parses if all its actions are inside strings, and then fails as a bad name or the like.
        let marked = &position.excerpt[position.highlight.clone()];
        let is_action = level == Level::Error && marked.contains("{{") && marked.contains("}}");
        let help = if is_action && path.field().to_string().is_empty() {
            Some(helm_template::HELP.to_owned())
        } else {
            draft.help
        };
        outcome.findings.push(Finding {
            profile: rule.profiles.iter().copied().find(|profile| text.options.checks(*profile)),
            level,
            position: Some(position),
            crd: crd.map(str::to_owned),
            path: path.last().is_some().then_some(path),
            help,
            ..Finding::new(rule, draft.message)
        });
    }

    /// One finding that stands for those past the limit, so that leaving them out does not change the verdict.
    pub fn unlisted(&self) -> Option<Finding> {
        let (count, level) = self.unlisted?;
        let message = format!("{count} more findings in this file are not listed");
        Some(Finding {
            level,
            help: Some("mend the others first".to_owned()),
            ..Finding::new(&input_limit::RULE, message)
        })
    }
}

/// The object that `path` is in, and the path from there: a finding on the text of a List belongs to the item.
fn innermost_object<'a>(text: Text<'a>, base: &SchemaPath, path: SchemaPath) -> (Option<&'a Value>, SchemaPath) {
    let (mut object, steps) = (base.find(&text.document.value), path.steps());
    let mut rest = &steps[..];
    while let Some(list) = object.filter(|object| document::is_list(object))
        && let [first, Step::Index(index), inside @ ..] = rest
        && first.name() == Some("items")
    {
        (object, rest) = (list["items"].get(index), inside);
    }
    match rest.len() == steps.len() {
        true => (object, path.clone()),
        false => (object, rest.iter().fold(SchemaPath::root(), |path, step| path.push((*step).clone()))),
    }
}
