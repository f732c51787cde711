//! Turns what a rule reports into a finding, with its level, its CRD and its place in a file.

use std::collections::HashMap;

use crdgen_core::crd::{Crd, SchemaPath, Step};
use serde_json::Value;

use super::rules::input::{helm_template, input_limit};
use super::{Draft, Options, Outcome, Repair};
use crate::document::{self, Object, Position, Source, limits};
use crate::finding::{Finding, Level, Rule};

/// Gives the name `file`, and a position in `source`, to each finding that is on one of its CRDs and has no file yet.
pub fn place(findings: &mut [Finding], file: &str, source: &Source) {
    let crds: HashMap<Option<&str>, Object<'_>> =
        source.crds().map(|crd| (document::name_of(crd.value), crd)).collect();
    for finding in findings.iter_mut().filter(|finding| finding.file.is_none()) {
        if let Some(crd) = crds.get(&finding.crd.as_deref()) {
            finding.position = Some(crd.position(&finding.path.clone().unwrap_or_default()));
            finding.file = Some(file.to_owned());
        }
    }
}

/// Collects the findings of one file or CRD.
pub struct Placer<'a> {
    pub outcome: Outcome,
    options: &'a Options,
    /// About how much text the findings so far take. Each spells its whole path, so they can far outgrow the file.
    bytes: usize,
    /// How many findings came after the limit, and the worst of their levels.
    unlisted: Option<(usize, Level)>,
}

impl<'a> Placer<'a> {
    pub fn new(options: &'a Options) -> Self {
        Self { outcome: Outcome::default(), options, bytes: 0, unlisted: None }
    }

    /// Adds what rules have reported about a CRD that is in no file.
    pub fn add(&mut self, drafts: impl IntoIterator<Item = (&'static Rule, Draft)>, crd: Crd<'_>) {
        for (rule, draft) in drafts {
            if self.admits(rule, &draft) {
                self.push(rule, draft, document::name_of(crd.value), None);
            }
        }
    }

    /// Adds what rules have reported about `object`, which is in the document number `document` of its file.
    pub fn add_written(
        &mut self,
        drafts: impl IntoIterator<Item = (&'static Rule, Draft)>,
        object: &Object<'_>,
        document: usize,
    ) {
        for (rule, mut draft) in drafts {
            if !self.admits(rule, &draft) {
                continue;
            }
            let level = draft.level.unwrap_or(rule.level);
            let is_placed = level != Level::Note || self.options.places_notes;
            let position = is_placed.then(|| object.aimed_position(&draft.path, &draft.aim));
            if !draft.edits.is_empty() {
                let edits = draft.edits.drain(..).map(|edit| edit.under(&object.path)).collect();
                self.outcome.repairs.push(Repair { finding: self.outcome.findings.len(), document, edits });
            }
            let (holder, path) = innermost_object(object.value, &draft.path);
            draft.path = path;
            if position.as_ref().is_some_and(|position| helm_template::is_cause(level, &draft.path, position)) {
                draft.help(helm_template::HELP);
            }
            let crd = Some(holder).filter(|holder| document::is_crd(holder)).and_then(document::name_of);
            self.push(rule, draft, crd, position);
        }
    }

    /// The outcome. One finding stands for those past the limit, so that leaving them out does not change the verdict.
    pub fn finish(mut self) -> Outcome {
        if let Some((count, level)) = self.unlisted {
            self.outcome.findings.push(Finding {
                level,
                help: Some("mend the others first".to_owned()),
                ..Finding::new(&input_limit::RULE, format!("{count} more findings in this file are not listed"))
            });
        }
        self.outcome
    }

    /// Whether there is room for `draft`. If not, it is counted.
    fn admits(&mut self, rule: &Rule, draft: &Draft) -> bool {
        if self.bytes <= limits::FINDING_BYTES {
            return true;
        }
        let level = draft.level.unwrap_or(rule.level);
        let (count, worst) = self.unlisted.unwrap_or((0, level));
        self.unlisted = Some((count + 1, worst.min(level)));
        false
    }

    fn push(&mut self, rule: &'static Rule, draft: Draft, crd: Option<&str>, position: Option<Position>) {
        let help = draft.help_in_rust.filter(|_| self.options.is_generated).or(draft.help);
        let excerpt = position.as_ref().map(|position| position.excerpt.as_str());
        let texts = [crd, excerpt, Some(&draft.message), help.as_deref()];
        self.bytes += texts.into_iter().flatten().map(str::len).sum::<usize>();
        self.bytes += draft.path.steps().into_iter().map(|step| step.name().map_or(0, str::len) + 2).sum::<usize>();
        self.outcome.findings.push(Finding {
            profile: rule.profiles.iter().copied().find(|profile| self.options.checks(*profile)),
            level: draft.level.unwrap_or(rule.level),
            position,
            crd: crd.map(str::to_owned),
            path: Some(draft.path).filter(|path| !path.is_root()),
            details: draft.details,
            example: draft.example,
            help,
            ..Finding::new(rule, draft.message)
        });
    }
}

/// The object that `path` is in, and the path from there: a finding on the text of a List belongs to the item.
fn innermost_object<'a>(mut object: &'a Value, path: &SchemaPath) -> (&'a Value, SchemaPath) {
    if !document::is_list(object) {
        return (object, path.clone());
    }
    let steps = path.steps();
    let mut rest = &steps[..];
    while document::is_list(object)
        && let [first, Step::Index(index), inside @ ..] = rest
        && first.name() == Some("items")
    {
        (object, rest) = (&object["items"][*index], inside);
    }
    (object, rest.iter().fold(SchemaPath::root(), |path, step| path.push((*step).clone())))
}
