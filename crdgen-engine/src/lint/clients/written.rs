//! A CRD's keys and values as they are written, for faults that reading the file hides.

use crdgen_core::crd::SchemaPath;

use crate::document::{Mark, MarkId, Source, Style};
use crate::lint::{Draft, Edit, Report, WrittenCrd};

/// One key or value of a CRD, with its text.
#[derive(Clone, Copy)]
pub struct Written<'a> {
    pub id: MarkId,
    pub mark: &'a Mark,
    crd: &'a WrittenCrd<'a>,
}

impl<'a> Written<'a> {
    /// Every key and value of `crd`, in the order of the text.
    pub fn all(crd: &'a WrittenCrd<'a>) -> impl Iterator<Item = Written<'a>> {
        let marks = &crd.object.document.marks;
        let first = marks.resolve(marks.nearest(&crd.object.path, &crd.object.source.text).0.value);
        let end = marks.all()[first].span.end;
        let inside = marks.all()[first..].iter().take_while(move |mark| mark.span.start < end);
        inside.zip(first..).map(move |(mark, id)| Written { id, mark, crd })
    }

    /// The keys and values of `crd` whose type a reader has to guess: those with no quotes and no tag.
    pub fn plain(crd: &'a WrittenCrd<'a>) -> impl Iterator<Item = Written<'a>> {
        Self::all(crd).filter(Written::is_plain)
    }

    /// The value at `path` of `crd`, or what it is an alias of.
    pub fn at(crd: &'a WrittenCrd<'a>, path: &SchemaPath) -> Option<Written<'a>> {
        let marks = &crd.object.document.marks;
        let id = marks.resolve(marks.find(&crd.object.path.join(path), &crd.object.source.text)?.value);
        Some(Written { id, mark: &marks.all()[id], crd })
    }

    pub fn is_plain(&self) -> bool {
        self.mark.style == Style::Plain && !self.mark.is_tagged
    }

    /// Its text, with any quotes.
    pub fn text(&self) -> &'a str {
        self.crd.object.source.text.get(self.mark.span.clone()).unwrap_or_default()
    }

    /// The name that this key gives its member.
    pub fn name(&self) -> &'a str {
        self.crd.object.document.marks.name(self.id, &self.crd.object.source.text)
    }

    /// Its path from the CRD.
    pub fn path(&self) -> SchemaPath {
        let whole = self.crd.object.document.marks.path(self.id, &self.crd.object.source.text);
        if self.crd.object.path.is_root() {
            return whole;
        }
        let steps = whole.steps().into_iter().skip(self.crd.object.path.steps().len());
        steps.fold(SchemaPath::root(), |path, step| path.push(step.clone()))
    }

    /// Reports a fault here.
    pub fn report<'r>(&self, report: &'r mut Report, message: impl Into<String>) -> &'r mut Draft {
        report.add(&self.path(), message).at_span(self.mark.span.clone())
    }

    /// The edit that writes `text` in its place.
    pub fn rewrite(&self, text: impl Into<String>) -> Edit {
        Edit::Rewrite(self.mark.span.clone(), text.into())
    }

    /// The edit that puts this plain scalar in quotes.
    pub fn quote(&self) -> Edit {
        self.rewrite(format!("\"{}\"", self.text()))
    }
}

/// Whether `source` holds a CRD. A file of other kinds is skipped, however it is written.
pub fn holds_crd(source: &Source) -> bool {
    source.crds().next().is_some()
}
