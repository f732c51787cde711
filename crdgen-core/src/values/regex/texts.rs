//! Texts that a pattern matches, by walking its syntax tree.

use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind};

const MAX_BYTES: usize = 4096;

/// Makes texts for one pattern. Assertions such as `\b` are ignored, so the caller checks each.
pub struct Texts(Hir);

/// Decides what a pattern leaves open.
pub trait Choices {
    /// How often to repeat something.
    fn repeats(&mut self, least: u32, most: Option<u32>) -> u32;

    /// Which of `count` branches or characters to take. The plainest characters come first.
    fn position(&mut self, count: usize) -> usize;
}

/// Takes the first branch and the plainest character.
pub struct Plain {
    /// How far past its least count each repetition goes, where it can.
    pub extra_repeats: u32,
}

impl Choices for Plain {
    fn repeats(&mut self, least: u32, most: Option<u32>) -> u32 {
        (least + self.extra_repeats).min(most.unwrap_or(u32::MAX))
    }

    fn position(&mut self, _: usize) -> usize {
        0
    }
}

impl Texts {
    /// For a pattern in Go's syntax. `None` if it is invalid or too large.
    pub fn of(pattern: &str) -> Option<Self> {
        regex_syntax::parse(&super::respell(pattern)?).ok().map(Self)
    }

    /// The text that `choices` lead to.
    pub fn make(&self, choices: &mut dyn Choices) -> String {
        let mut walk = Walk { choices, text: String::new(), steps: 0 };
        walk.visit(&self.0);
        walk.text
    }
}

struct Walk<'a> {
    choices: &'a mut dyn Choices,
    text: String,
    steps: usize,
}

impl Walk<'_> {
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
            HirKind::Repetition(repetition) => {
                (0..self.choices.repeats(repetition.min, repetition.max)).for_each(|_| self.visit(&repetition.sub));
            }
            HirKind::Capture(capture) => self.visit(&capture.sub),
            HirKind::Concat(parts) => parts.iter().for_each(|part| self.visit(part)),
            HirKind::Alternation(branches) => {
                let branch = self.choices.position(branches.len());
                self.visit(&branches[branch]);
            }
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
            self.text.push(members[self.choices.position(members.len())]);
        }
    }
}
