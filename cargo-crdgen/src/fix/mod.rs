//! Applies the repairs that lint rules offer, to the text of a file.
//!
//! Only the text of what changes is touched. Each new text is read back, and is kept only if it means exactly what the
//! edits say, so an unusual layout can leave a finding unrepaired but cannot corrupt a file.
//!
//! ```
//! use cargo_crdgen::document::Source;
//! use crdgen_core::{fix, lint};
//!
//! let source = Source::read(b"kind: CustomResourceDefinition # ours\nstatus: {}\n").unwrap();
//! let fixed = fix::repair(source, &lint::Options::default(), &|_| true);
//! assert_eq!(fixed.source.text, "kind: CustomResourceDefinition # ours\n");
//! assert_eq!(fixed.repaired[0].rule.name, "root-status");
//! ```

mod aliases;
mod container;
mod inline;
mod layout;
mod list;
mod splice;
mod split;
mod structure;
#[cfg(test)]
mod tests;

pub use split::{Piece, file_names, split};

use crate::document::{Encoding, Source};
use crate::finding::Finding;
use crate::lint::{self, Edit, Options, Outcome, Repair};
use splice::Splice;

/// One repair can uncover another, as when quoting two keys parts them. Real files need three rounds at most.
const MOST_ROUNDS: usize = 32;

/// A file after its repairs.
#[derive(Debug)]
pub struct Fixed {
    /// The new text. If anything was repaired, its encoding is UTF-8.
    pub source: Source,
    /// The findings that were repaired. Their positions are not in the new text.
    pub repaired: Vec<Finding>,
    /// What checking the new text gives.
    pub remaining: Outcome,
}

impl Fixed {
    /// The bytes to save, unless nothing was repaired.
    pub fn bytes(&self) -> Option<Vec<u8>> {
        let mark = if self.source.encoding == Encoding::Utf8Bom { "\u{feff}" } else { "" };
        (!self.repaired.is_empty()).then(|| [mark, &self.source.text].concat().into_bytes())
    }
}

/// A new text, and the indices of the findings that it repairs.
type Round = Option<(Source, Vec<usize>)>;

/// Repairs each finding of `source` that `is_wanted` and has a repair, until none is left.
pub fn repair(mut source: Source, options: &Options, is_wanted: &dyn Fn(&Finding) -> bool) -> Fixed {
    let (mut repaired, mut outcome) = (Vec::new(), lint::lint(&source, options));
    for _ in 0..MOST_ROUNDS {
        let repairs: Vec<&Repair> =
            outcome.repairs.iter().filter(|it| is_wanted(&outcome.findings[it.finding])).collect();
        let wanted = |rule: &str| -> Vec<usize> {
            let findings = outcome.findings.iter().enumerate();
            findings
                .filter(|(_, finding)| finding.rule.name == rule && is_wanted(finding))
                .map(|(index, _)| index)
                .collect()
        };
        // Values come first: one that needs quotes must get them before its spelling as a number is tidied.
        let round = re_encode(&source, wanted("utf16-file"))
            .or_else(|| structure::apply(&source, &repairs))
            .or_else(|| rewrite(&source, &repairs))
            .or_else(|| unwrap_lists(&source, wanted("list-wrapper")));
        let Some((next, findings)) = round else { break };
        repaired.extend(findings.into_iter().map(|index| outcome.findings[index].clone()));
        let encoding = if source.encoding == Encoding::Utf16 { Encoding::Utf8 } else { source.encoding };
        source = Source { encoding, ..next };
        outcome = lint::lint(&source, options);
    }
    Fixed { source, repaired, remaining: outcome }
}

fn re_encode(source: &Source, findings: Vec<usize>) -> Round {
    findings.first()?;
    Some((splice::apply(source, Vec::new())?, findings))
}

fn rewrite(source: &Source, repairs: &[&Repair]) -> Round {
    let (mut splices, mut findings) = (Vec::new(), Vec::new());
    for repair in repairs {
        for edit in &repair.edits {
            let Edit::Rewrite(span, text) = edit else { continue };
            let span = if text.is_empty() { layout::with_blank_line(&source.text, span.clone()) } else { span.clone() };
            splices.push(Splice::new(span, text));
            findings.push(repair.finding);
        }
    }
    findings.dedup();
    findings.first()?;
    let next = splice::apply(source, splices)?;
    (splice::values(&next).count() == splice::values(source).count()).then_some((next, findings))
}

fn unwrap_lists(source: &Source, mut findings: Vec<usize>) -> Round {
    findings.first()?;
    let (next, count) = list::unwrap(source)?;
    findings.truncate(count);
    Some((next, findings))
}
