//! How a rule says what it found. The engine adds the level, the CRD's name and the place in the file.

use std::ops::Range;

use crdgen_core::crd::SchemaPath;
use crdgen_core::server::cel;

use super::Edit;
use crate::document::Aim;
use crate::finding::{Example, Level};

/// Collects one rule's findings.
#[derive(Default)]
pub struct Report {
    pub(super) drafts: Vec<Draft>,
}

impl Report {
    /// Reports a fault at `path`. If nothing is written there, it is shown at the nearest value above.
    pub fn add(&mut self, path: &SchemaPath, message: impl Into<String>) -> &mut Draft {
        self.drafts.push_mut(Draft { path: path.clone(), message: message.into(), ..Draft::default() })
    }

    /// Reports a problem in CEL, at its place inside the expression if it has one.
    pub(super) fn add_cel(&mut self, problem: &cel::Problem) {
        let draft = self.add(&problem.path, &problem.message);
        draft.help.clone_from(&problem.help);
        draft.help_in_rust.clone_from(&problem.help_in_rust);
        draft.aim = problem.span.clone().map_or(Aim::Entry, Aim::Within);
    }
}

/// A finding that a rule is still describing.
#[derive(Default)]
pub struct Draft {
    pub(super) path: SchemaPath,
    pub(super) message: String,
    pub(super) help: Option<String>,
    pub(super) help_in_rust: Option<String>,
    pub(super) details: Vec<String>,
    pub(super) example: Option<Example>,
    pub(super) level: Option<Level>,
    pub(super) edits: Vec<Edit>,
    pub(super) aim: Aim,
}

impl Draft {
    /// Says what to do about it.
    pub fn help(&mut self, help: impl Into<String>) -> &mut Self {
        self.help = Some(help.into());
        self
    }

    /// Says what to do in the Rust source. For a generated CRD, this takes the place of [`Draft::help`].
    pub fn help_in_rust(&mut self, help: impl Into<String>) -> &mut Self {
        self.help_in_rust = Some(help.into());
        self
    }

    /// Adds a line of explanation.
    pub fn detail(&mut self, detail: impl Into<String>) -> &mut Self {
        self.details.push(detail.into());
        self
    }

    /// Gives a resource that shows the fault.
    pub fn example(&mut self, example: Example) -> &mut Self {
        self.example = Some(example);
        self
    }

    /// Gives it a milder level than the rule's.
    pub fn level(&mut self, level: Level) -> &mut Self {
        self.level = Some(level);
        self
    }

    /// Offers `fix` an edit that keeps the meaning.
    pub fn edit(&mut self, edit: Edit) -> &mut Self {
        self.edits.push(edit);
        self
    }

    /// Points at the key instead of the value.
    pub fn at_key(&mut self) -> &mut Self {
        self.aim = Aim::Key;
        self
    }

    /// Points at these bytes of the string at the path, however the string is quoted or folded.
    pub fn within(&mut self, bytes: Range<usize>) -> &mut Self {
        self.aim = Aim::Within(bytes);
        self
    }

    /// Points at these bytes of the source's text.
    pub fn at_span(&mut self, span: Range<usize>) -> &mut Self {
        self.aim = Aim::Span(span);
        self
    }
}
