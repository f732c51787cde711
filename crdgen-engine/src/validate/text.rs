//! Validates the resources of one file, a batch at a time, so that memory does not grow with their number.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use anyhow::Result;
use crdgen_core::crd::{Crd, Located};
use rayon::prelude::*;
use serde_json::Value;

use super::catalog::Lookup;
use super::problem::Problem;
use super::rules::UNREADABLE_RESOURCE;
use super::{Judgement, Validation, identity, markdown};
use crate::document::{self, Document, Lines, ReadError, ReadErrorKind, limits};
use crate::examine::Reading;
use crate::finding::Finding;
use crate::lint;

/// About how many keys and values are judged at once.
const BATCH_NODES: usize = 50_000;

/// A file to validate.
#[derive(Clone, Copy)]
pub struct Text<'t> {
    pub bytes: &'t [u8],
    pub syntax: Syntax,
    /// Whether the user named it. A folder holds much that is no resource, and is not meant to be.
    pub is_named: bool,
}

/// What a file is written in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Syntax {
    /// YAML or JSON.
    Data,
    Markdown,
}

/// What validating some files gave.
#[derive(Debug, Default)]
pub struct Outcome {
    /// In the order of the text.
    pub findings: Vec<Finding>,
    /// The accepted resources, if they were asked for.
    pub printed: String,
    /// How many resources were judged.
    pub resources: usize,
    /// The names of their CRDs.
    pub crds: BTreeSet<String>,
    /// How many objects are of other groups.
    pub foreign: usize,
    /// How many templates and snippets hold no whole resource.
    pub fragments: usize,
    /// How many Lists there are, with items or without.
    pub lists: usize,
}

impl Outcome {
    /// Adds what a later file gave.
    pub fn append(&mut self, mut later: Outcome) {
        self.findings.append(&mut later.findings);
        self.printed.push_str(&later.printed);
        self.resources += later.resources;
        self.crds.append(&mut later.crds);
        self.foreign += later.foreign;
        self.fragments += later.fragments;
        self.lists += later.lists;
    }
}

impl Validation<'_, '_> {
    /// Judges each resource in a file. The findings have positions, and no file name.
    ///
    /// # Errors
    ///
    /// If a Rust type cannot be asked.
    pub fn check(&self, file: Text<'_>) -> Result<Outcome> {
        let mut run = FileRun {
            validation: self,
            file,
            outcome: Outcome::default(),
            spans: Vec::new(),
            room: limits::FINDING_BYTES,
        };
        let text = match document::decode(file.bytes) {
            Ok((text, _)) => text,
            Err(error) => {
                run.unreadable(error, &String::from_utf8_lossy(file.bytes));
                return Ok(run.outcome);
            }
        };
        match file.syntax {
            Syntax::Data => run.data(&text)?,
            Syntax::Markdown => markdown::blocks(&text).iter().try_for_each(|block| run.block(block))?,
        }
        let FileRun { mut outcome, spans, .. } = run;
        if !spans.is_empty() {
            let lines = Lines::new(&text);
            outcome
                .findings
                .iter_mut()
                .zip(spans)
                .for_each(|(finding, span)| finding.position = Some(lines.position(span)));
        }
        Ok(outcome)
    }
}

/// The validation of one file.
struct FileRun<'r, 'a> {
    validation: &'r Validation<'r, 'a>,
    file: Text<'r>,
    outcome: Outcome,
    /// The bytes of the file that each finding on a resource is about. Any other finding comes after those.
    spans: Vec<Range<usize>>,
    /// How much more text the findings may take.
    room: usize,
}

/// One object of a batch, and what has been made of it.
struct Judged<'b> {
    document: &'b Document,
    object: Located<'b>,
    /// Its CRD, if one serves it.
    crd: Option<Crd<'b>>,
    judgement: Judgement,
}

impl FileRun<'_, '_> {
    fn data(&mut self, text: &str) -> Result<()> {
        let (mut batch, mut nodes, mut failure) = (Vec::new(), 0, Ok(()));
        let read = document::stream(text, &mut |document| {
            nodes += document.marks.all().len();
            batch.push(document);
            if nodes > BATCH_NODES {
                if failure.is_ok() {
                    failure = self.batch(&batch, text);
                }
                batch.clear();
                nodes = 0;
            }
        });
        failure?;
        match read {
            Ok(()) => self.batch(&batch, text)?,
            Err(error) => self.unreadable(error, text),
        }
        Ok(())
    }

    /// A block that does not parse, or that is abridged, is a snippet.
    fn block(&mut self, block: &markdown::Block) -> Result<()> {
        let mut documents = Vec::new();
        let read = document::stream(&block.text, &mut |document| documents.push(document));
        if read.is_err() || markdown::is_abridged(&block.text) {
            self.outcome.fragments += usize::from(self.names_a_group(&block.text));
            return Ok(());
        }
        let known = self.spans.len();
        self.batch(&documents, &block.text)?;
        self.spans[known..].iter_mut().for_each(|span| *span = block.in_file(span.clone()));
        Ok(())
    }

    fn unreadable(&mut self, error: ReadError, text: &str) {
        let may_hold_resources = error.kind != ReadErrorKind::Template && self.names_a_group(text);
        if self.file.is_named || may_hold_resources {
            self.outcome.findings.push(lint::unreadable(error));
        } else {
            self.outcome.fragments += 1;
        }
    }

    fn names_a_group(&self, text: &str) -> bool {
        self.validation.catalog.groups().any(|group| text.contains(&format!("{group}/")))
    }

    fn batch(&mut self, documents: &[Document], text: &str) -> Result<()> {
        let mut objects: Vec<(&Document, Located<'_>)> = Vec::new();
        for document in documents {
            self.outcome.lists += usize::from(document::is_list(&document.value));
            for object in document.objects() {
                if self.is_snippet(object.value) {
                    self.outcome.fragments += usize::from(object.value.get("apiVersion").is_some());
                } else if !document::is_crd(object.value) {
                    objects.push((document, object));
                }
            }
        }
        let (validation, count) = (self.validation, objects.len());
        let mut judged: Vec<Judged<'_>> =
            objects.into_par_iter().filter_map(|(document, object)| judge(validation, document, object)).collect();
        self.outcome.foreign += count - judged.len();
        read_with_types(validation, &mut judged)?;
        if let Some(print) = validation.print {
            let accepted = judged.par_iter().filter_map(|it| it.judgement.stored.as_ref());
            self.outcome.printed.push_str(&accepted.map(print).collect::<String>());
        }
        judged.iter_mut().for_each(|judged| self.record(judged, text));
        judged.into_par_iter().for_each(drop);
        Ok(())
    }

    /// Whether `object` is only a part of a resource, in a place where such parts are usual.
    fn is_snippet(&self, object: &Value) -> bool {
        match self.file.syntax {
            Syntax::Markdown => !identity::is_whole_resource(object),
            Syntax::Data => !self.file.is_named && object.get("apiVersion").is_none() && object.get("kind").is_none(),
        }
    }

    fn record(&mut self, Judged { document, object, crd, judgement }: &mut Judged<'_>, text: &str) {
        self.outcome.resources += 1;
        let crd = crd.map(Crd::name);
        if let Some(crd) = crd.filter(|crd| !self.outcome.crds.contains(*crd)) {
            self.outcome.crds.insert(crd.to_owned());
        }
        let mut problems = std::mem::take(&mut judgement.problems);
        // Past the limit each resource keeps its worst problem, so that no verdict changes.
        if self.room == 0 {
            problems.sort_by_key(|problem| problem.level);
            problems.truncate(1);
        }
        for problem in problems {
            self.room = self.room.saturating_sub(size_of::<Finding>() + problem.message.len());
            self.spans.push(problem.aim.span(document, &object.path.inside(&problem.field), text));
            self.outcome.findings.push(problem.into_finding(&identity::describe(object.value), crd));
        }
    }
}

/// `None` is for an object of another group.
fn judge<'b, 'a: 'b>(
    validation: &Validation<'_, 'a>,
    document: &'b Document,
    object: Located<'b>,
) -> Option<Judged<'b>> {
    let (crd, judgement) = match validation.catalog.look_up(object.value) {
        Lookup::Served(admission) => (Some(admission.crd()), validation.judge(admission, object.value)),
        Lookup::Mistaken(problem) => (None, Judgement { problems: vec![problem], stored: None }),
        Lookup::Foreign => return None,
    };
    Some(Judged { document, object, crd, judgement })
}

/// Has each stored resource read by its Rust type, with one request for each type.
fn read_with_types(validation: &Validation<'_, '_>, judged: &mut [Judged<'_>]) -> Result<()> {
    let Some(types) = validation.types else { return Ok(()) };
    let mut by_type: BTreeMap<(&str, &str), Vec<&mut Judgement>> = BTreeMap::new();
    for Judged { object, crd, judgement, .. } in judged.iter_mut().filter(|it| it.judgement.stored.is_some()) {
        let (crd, version) = (crd.map(Crd::name).unwrap_or_default(), identity::group_and_version(object.value).1);
        by_type.entry((crd, version)).or_default().push(judgement);
    }
    for ((crd, version), judgements) in by_type {
        let resources: Vec<Value> = judgements.iter().filter_map(|judgement| judgement.stored.clone()).collect();
        for (judgement, reading) in judgements.into_iter().zip(types.read(crd, version, &resources)?) {
            if let Reading::Unreadable(why) = reading {
                let what = if why.field.is_root() { "this resource".to_owned() } else { format!("`{}`", why.field) };
                let message = format!("the server stores {what}, which the Rust type cannot read");
                let problem = Problem::new(&UNREADABLE_RESOURCE, why.field.clone(), message);
                judgement.problems.push(Problem { detail: Some(why.detail()), ..problem });
            }
        }
    }
    Ok(())
}
