//! Whether a pattern matches every string, or none.
//!
//! Only an automaton can say for certain, and building one is dear. So the shape of the pattern is looked at first,
//! which clears nearly all of them.

use std::cell::RefCell;
use std::collections::HashMap;

use crdgen_core::crd::SizeBounds;
use crdgen_core::server::regex;
use regex_syntax::hir::{Class, Hir, HirKind, Look};

use super::Prover;
use crate::sample::strings::Found;

/// CRDs repeat a few patterns many times, within a file and across files.
const REMEMBERED: usize = 256;

/// What the shape of a pattern shows.
#[derive(Clone, Copy)]
struct Outline {
    may_match_all: bool,
    may_match_none: bool,
    /// The bytes of its shortest and its longest match.
    shortest: usize,
    longest: Option<usize>,
}

impl Prover {
    /// Whether `pattern` is certain to match somewhere in every string.
    pub fn matches_everything(&self, pattern: &str) -> bool {
        outline(pattern).is_some_and(|outline| outline.may_match_all)
            && self.strings.borrow_mut().find(vec![(pattern.into(), false)], 0, u64::MAX) == Found::None
    }

    /// Whether `pattern` is certain to match no string whose number of characters is within `length`.
    pub fn matches_nothing(&self, pattern: &str, length: SizeBounds) -> bool {
        let least = length.min.map_or(0, |least| least.max(0).unsigned_abs());
        let most = length.max.map_or(u64::MAX, |most| most.max(0).unsigned_abs());
        let is_suspect = |outline: Outline| {
            let is_too_short = outline.longest.is_some_and(|longest| (longest as u64) < least);
            outline.may_match_none || is_too_short || outline.shortest as u64 > most
        };
        least <= most
            && outline(pattern).is_some_and(is_suspect)
            && self.strings.borrow_mut().find(vec![(pattern.into(), true)], least, most) == Found::None
    }
}

/// `None` if the pattern is invalid, or too large to look at.
fn outline(pattern: &str) -> Option<Outline> {
    thread_local!(static KNOWN: RefCell<HashMap<String, Option<Outline>>> = RefCell::default());
    KNOWN.with_borrow_mut(|known| {
        if let Some(outline) = known.get(pattern) {
            return *outline;
        }
        if known.len() >= REMEMBERED {
            known.clear();
        }
        let tree = regex::respell(pattern).and_then(|respelled| regex_syntax::parse(&respelled).ok());
        *known.entry(pattern.to_owned()).or_insert(tree.as_ref().map(Outline::of))
    })
}

impl Outline {
    fn of(tree: &Hir) -> Self {
        let properties = tree.properties();
        let is_anchored =
            properties.look_set_prefix().contains(Look::Start) && properties.look_set_suffix().contains(Look::End);
        Self {
            may_match_all: properties.minimum_len() == Some(0) && (!is_anchored || takes_last_character(tree)),
            may_match_none: !plainly_matches(tree, true, true),
            shortest: properties.minimum_len().unwrap_or(0),
            longest: properties.maximum_len(),
        }
    }
}

/// Whether some class in `tree` reaches the end of Unicode, as one must if the pattern is to span any text.
fn takes_last_character(tree: &Hir) -> bool {
    match tree.kind() {
        HirKind::Class(Class::Unicode(class)) => class.ranges().last().is_some_and(|range| range.end() == char::MAX),
        kind => kind.subs().iter().any(takes_last_character),
    }
}

/// Whether `tree` surely matches something, given whether that may be at the start and at the end of the string.
fn plainly_matches(tree: &Hir, at_start: bool, at_end: bool) -> bool {
    match tree.kind() {
        HirKind::Empty | HirKind::Literal(_) => true,
        HirKind::Class(class) => !class.is_empty(),
        HirKind::Look(look) => (*look == Look::Start && at_start) || (*look == Look::End && at_end),
        HirKind::Repetition(repetition) => {
            let is_once = repetition.min == 1;
            repetition.min == 0 || plainly_matches(&repetition.sub, at_start && is_once, at_end && is_once)
        }
        HirKind::Capture(capture) => plainly_matches(&capture.sub, at_start, at_end),
        HirKind::Alternation(branches) => branches.iter().any(|branch| plainly_matches(branch, at_start, at_end)),
        HirKind::Concat(parts) => {
            let takes_text = |part: &Hir| part.properties().maximum_len() != Some(0);
            let first = parts.iter().position(takes_text).unwrap_or(parts.len());
            let last = parts.iter().rposition(takes_text).unwrap_or(0);
            let mut parts = parts.iter().enumerate();
            parts.all(|(index, part)| plainly_matches(part, at_start && index <= first, at_end && index >= last))
        }
    }
}

#[cfg(test)]
mod tests {
    use crdgen_core::crd::KubeVersion;

    use super::*;

    #[test]
    fn the_outline_never_clears_a_pattern_that_the_automaton_would_report() {
        let pieces = ["a", "b?", "^", "$", "|", "(?s:.)*", "[^a]*", "(a|$)", "(^|b)", "(a$)+", "a*", ".*"];
        let mut random = fastrand::Rng::with_seed(1);
        let (mut all, mut none) = (0, 0);
        for _ in 0..300 {
            let pattern: String = (0..random.usize(1..5)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let prover = Prover::new(KubeVersion::default());
            let has_no = |wanted| prover.strings.borrow_mut().find(vec![(pattern.as_str().into(), wanted)], 0, 99);
            let (matches_all, matches_none) = (has_no(false) == Found::None, has_no(true) == Found::None);
            assert_eq!(prover.matches_everything(&pattern), matches_all, "{pattern}");
            assert_eq!(prover.matches_nothing(&pattern, SizeBounds::default()), matches_none, "{pattern}");
            all += usize::from(matches_all);
            none += usize::from(matches_none);
        }
        assert!(all > 20 && none > 5, "{all} match everything, and {none} nothing");
    }
}
