//! Writes aliases out, for when what they share has to change in one place only.

use std::ops::Range;

use super::inline;
use super::splice::{self, Splice};
use crate::document::{Source, Style};

/// `source` with each alias written out whose anchored text `is_wanted`. `None` if there is none.
pub fn expand(source: &Source, is_wanted: impl Fn(&Range<usize>) -> bool) -> Option<Source> {
    let mut splices = Vec::new();
    for document in &source.documents {
        let marks = &document.marks;
        for (id, alias) in marks.all().iter().enumerate().filter(|(_, mark)| mark.style == Style::Alias) {
            let target = marks.resolve(id);
            if is_wanted(&marks.all()[target].span) {
                let value = marks.path(target, &source.text).find(&document.value)?;
                splices.push(Splice::new(alias.span.clone(), inline::value(value, false)));
            }
        }
    }
    splices.first()?;
    splice::apply(source, splices).filter(|expanded| splice::values(expanded).eq(splice::values(source)))
}
