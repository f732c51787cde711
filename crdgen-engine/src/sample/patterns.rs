//! Strings that a pattern matches, by walking its syntax tree with seeded choices.

use crdgen_core::server::regex;
use fastrand::Rng;
use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind, Repetition};

const RANDOM_STRINGS: u64 = 16;
/// How far past its least count a repetition goes when it has no greatest, and when it has one.
const OPEN_REPEATS: u32 = 3;
const BOUNDED_REPEATS: u32 = 64;
const MAX_BYTES: usize = 4096;

#[derive(Clone, Copy)]
enum Manner {
    /// The fewest repeats, the first branch and the plainest characters.
    Least,
    /// The most repeats, and the last character of each class.
    Most,
    Random,
}

/// Varied strings for a pattern in Go's syntax, a short one first. Assertions such as `\b` are ignored, so the caller
/// checks each.
pub fn matching(pattern: &str) -> Vec<String> {
    let Some(tree) = regex::respell(pattern).and_then(|pattern| regex_syntax::parse(&pattern).ok()) else {
        return Vec::new();
    };
    let walk = |manner: Manner, seed: u64| {
        let mut walk = Walk { manner, random: Rng::with_seed(seed), text: String::new(), steps: 0 };
        walk.visit(&tree);
        walk.text
    };
    let least = walk(Manner::Least, 0);
    let mut texts = vec![least.clone()];
    texts.extend((0..RANDOM_STRINGS).map(|seed| walk(Manner::Random, seed)));
    texts.sort_by_key(String::len);
    // A pattern matches anywhere in a string, unless it is anchored.
    texts.extend([walk(Manner::Most, 0), format!("{least}?"), format!("?{least}")]);
    texts
}

struct Walk {
    manner: Manner,
    random: Rng,
    text: String,
    steps: usize,
}

impl Walk {
    fn visit(&mut self, tree: &Hir) {
        self.steps += 1;
        if self.text.len() > MAX_BYTES || self.steps > 8 * MAX_BYTES {
            return;
        }
        match tree.kind() {
            HirKind::Empty | HirKind::Look(_) => {}
            HirKind::Literal(literal) => self.text.push_str(&String::from_utf8_lossy(&literal.0)),
            HirKind::Class(Class::Unicode(class)) => self.push_member(class),
            HirKind::Class(Class::Bytes(class)) => {
                self.push_member(&class.to_unicode_class().unwrap_or_else(ClassUnicode::empty));
            }
            HirKind::Repetition(repetition) => (0..self.count(repetition)).for_each(|_| self.visit(&repetition.sub)),
            HirKind::Capture(capture) => self.visit(&capture.sub),
            HirKind::Concat(parts) => parts.iter().for_each(|part| self.visit(part)),
            HirKind::Alternation(branches) => {
                let branch = self.position(branches.len());
                self.visit(&branches[branch]);
            }
        }
    }

    fn count(&mut self, repetition: &Repetition) -> u32 {
        let least = repetition.min;
        let most = repetition.max.map_or(least + OPEN_REPEATS, |max| max.min(least + BOUNDED_REPEATS));
        match self.manner {
            Manner::Least => least,
            Manner::Most => most,
            Manner::Random => self.random.u32(least..=most.min(least + OPEN_REPEATS)),
        }
    }

    /// Keeps to printable ASCII if the class has any.
    fn push_member(&mut self, class: &ClassUnicode) {
        let has = |wanted: &char| class.iter().any(|range| (range.start()..=range.end()).contains(wanted));
        let punctuation = (' '..='~').filter(|symbol| !symbol.is_ascii_alphanumeric());
        let printable = ('a'..='z').chain('A'..='Z').chain('0'..='9').chain(punctuation);
        let mut members: Vec<char> = printable.filter(has).collect();
        if members.is_empty() {
            members.extend(class.iter().map(|range| range.start()));
        }
        if !members.is_empty() {
            let member = self.position(members.len());
            self.text.push(members[member]);
        }
    }

    fn position(&mut self, count: usize) -> usize {
        match self.manner {
            Manner::Least => 0,
            Manner::Most => count - 1,
            Manner::Random => self.random.usize(..count),
        }
    }
}
