//! Applies the repairs that lint rules offer, to the text of a file.
//!
//! Only the text of what changes is touched. Each new text is read back, and is kept only if it means exactly what the
//! edits say, so an unusual layout can leave a finding unrepaired but cannot corrupt a file.
//!
//! ```
//! use crdgen_engine::document::Source;
//! use crdgen_engine::{fix, lint};
//!
//! let source = Source::read(b"# Ours.\nkind: List\nitems:\n- kind: Secret\n").unwrap();
//! let fixed = fix::repair(source, &lint::Options::default(), &|_| true);
//! assert_eq!(fixed.source.text, "# Ours.\nkind: Secret\n");
//! assert_eq!(fixed.repaired[0].rule.name, "list-wrapper");
//! ```

mod aliases;
mod container;
mod inline;
mod layout;
mod list;
mod rewrite;
mod splice;
mod split;
mod structure;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use crdgen_core::crd::Crd;
use serde_json::Value;

use crate::document::{self, Encoding, Source};
use crate::finding::Finding;
use crate::lint::{self, Edit, Options, Outcome, Repair};

pub use split::{ObjectFile, ObjectId, file_names, split};

/// One repair can uncover another, as when quoting two keys parts them. Real files need a few rounds.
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
struct Round {
    source: Source,
    repaired: Vec<usize>,
}

/// Repairs each finding of `source` that `is_wanted` and has a repair, until none is left.
///
/// A kustomize patch is left as it is, because there an empty list or a null removes something.
pub fn repair(mut source: Source, options: &Options, is_wanted: &dyn Fn(&Finding) -> bool) -> Fixed {
    let (mut repaired, mut outcome) = (Vec::new(), lint::lint(&source, options));
    for _ in 0..MOST_ROUNDS {
        let Some(round) = next_round(&source, &outcome, is_wanted) else { break };
        repaired.extend(round.repaired.into_iter().map(|index| outcome.findings[index].clone()));
        let encoding = if source.encoding == Encoding::Utf16 { Encoding::Utf8 } else { source.encoding };
        source = Source { encoding, ..round.source };
        outcome = lint::lint(&source, options);
    }
    Fixed { source, repaired, remaining: outcome }
}

fn next_round(source: &Source, outcome: &Outcome, is_wanted: &dyn Fn(&Finding) -> bool) -> Option<Round> {
    let holds_patch: Vec<bool> =
        source.documents.iter().map(|it| it.objects().iter().any(|object| may_be_patch(object.value))).collect();
    let is_due = |repair: &&Repair| !holds_patch[repair.document] && is_wanted(&outcome.findings[repair.finding]);
    let repairs: Vec<&Repair> = outcome.repairs.iter().filter(is_due).collect();
    let offering = |edit: Edit| -> Vec<usize> {
        repairs.iter().filter(|repair| repair.edits.contains(&edit)).map(|repair| repair.finding).collect()
    };
    // Values come first: one that needs quotes must get them before its spelling as a number is tidied.
    re_encode(source, offering(Edit::ReEncode))
        .or_else(|| structure::apply(source, &repairs))
        .or_else(|| rewrite::apply(source, &repairs, &outcome.findings))
        .or_else(|| unwrap_lists(source, offering(Edit::UnwrapList)))
}

/// Whether `object` is a patch, or could be one. A CRD with a part missing can wait for its repairs until it is whole.
fn may_be_patch(object: &Value) -> bool {
    let crd = Crd::new(object);
    let lacks_a_part =
        crd.group().is_empty() || crd.kind().is_empty() || crd.plural().is_empty() || crd.versions().len() == 0;
    document::is_patch(object) || (document::is_crd(object) && !crd.name().is_empty() && lacks_a_part)
}

fn re_encode(source: &Source, repaired: Vec<usize>) -> Option<Round> {
    repaired.first()?;
    let next = splice::apply(source, Vec::new())?;
    splice::values(&next).eq(splice::values(source)).then_some(Round { source: next, repaired })
}

fn unwrap_lists(source: &Source, mut repaired: Vec<usize>) -> Option<Round> {
    repaired.first()?;
    let (source, count) = list::unwrap(source)?;
    repaired.truncate(count);
    Some(Round { source, repaired })
}

/// Each object of `source` as a file of its own, with its repairs. `None` if one cannot be written so that it reads back.
///
/// Canonical text has no anchors or odd layout, so it takes any repair that the text of `source` did not.
pub fn repair_apart(
    source: &Source,
    options: &Options,
    is_wanted: &dyn Fn(&Finding) -> bool,
) -> Option<Vec<(ObjectFile, Fixed)>> {
    let mut files = Vec::new();
    for object in split::objects(source) {
        let file = ObjectFile::new(&object);
        let alone = Source::read(file.yaml.as_bytes()).ok()?;
        if !matches!(&alone.documents[..], [only] if splice::is_same_value(&only.value, &object)) {
            return None;
        }
        let fixed = repair(alone, options, is_wanted);
        let file = ObjectFile { yaml: fixed.source.text.clone(), ..file };
        files.push((if document::is_patch(&object) { file.into_patch() } else { file }, fixed));
    }
    Some(files)
}

/// A line for each of the `repaired` findings if `one_by_one`, or else for each rule in each CRD.
pub fn describe(repaired: &[Finding], one_by_one: bool) -> Vec<String> {
    let mut groups: BTreeMap<_, (&Finding, usize)> = BTreeMap::new();
    for (index, finding) in repaired.iter().enumerate() {
        let key = (&finding.crd, finding.rule.name, one_by_one.then_some(index));
        groups.entry(key).and_modify(|(_, more)| *more += 1).or_insert((finding, 0));
    }
    let line = |(first, more): (&Finding, usize)| {
        let place = first.place().map(|place| format!(" at {place}")).unwrap_or_default();
        let more = if more > 0 { format!(", and {more} more") } else { String::new() };
        format!("{}{place}{more}", first.rule.name)
    };
    groups.into_values().map(line).collect()
}
