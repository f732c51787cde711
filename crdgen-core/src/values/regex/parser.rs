//! Groups, alternatives and repetitions. Open groups are kept on a list, so no pattern can exhaust the stack.

use std::fmt::Write;
use std::mem;

use super::extent::{Extent, MAX_COUNT};
use super::{Fault, SyntaxError};
use crate::crd::KubeVersion;
use crate::values::Feature;

pub(super) type Parsed<T = ()> = Result<T, SyntaxError>;

/// A pattern in the `regex` crate's spelling.
pub(super) struct Translation {
    pub text: String,
    pub height: u32,
}

/// What is known of the text that a pattern is respelled for.
#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Narrowing {
    /// All its characters beyond ASCII.
    pub alphabet: Option<String>,
    /// More than its length, so that any higher count acts like this one.
    pub max_count: Option<u32>,
}

/// Flags are applied to each piece as it is written, because `(?i)` may stand where the `regex` crate has no room for it.
#[derive(Clone, Copy, Default)]
pub(super) struct Flags {
    pub fold_case: bool,
    multi_line: bool,
    dot_matches_newline: bool,
    lazy: bool,
}

/// The latest piece of a sequence, which a repetition would apply to.
struct Piece {
    extent: Extent,
    written_at: usize,
    repeated: bool,
}

#[derive(Default)]
struct Group {
    opened_at: usize,
    written_at: usize,
    captures: bool,
    outer_flags: Flags,
    alternatives: Option<Extent>,
    sequence: Option<Extent>,
    last: Option<Piece>,
}

impl Group {
    fn settle_last(&mut self) {
        if let Some(Piece { extent, .. }) = self.last.take() {
            self.sequence = Some(self.sequence.map_or(extent, |before| before.followed_by(extent)));
        }
    }

    /// Ends the current alternative, and returns the extent of all so far.
    fn end_alternative(&mut self) -> Extent {
        self.settle_last();
        let sequence = self.sequence.take().unwrap_or(Extent::LEAF);
        *self.alternatives.insert(self.alternatives.map_or(sequence, |before| before.or(sequence)))
    }
}

pub(super) struct Parser<'a> {
    pattern: &'a str,
    pub rest: &'a str,
    /// `None` admits what any server admits.
    pub version: Option<KubeVersion>,
    pub narrowing: &'a Narrowing,
    /// Where the last `:]` is. Searching for one from each `[:` would be quadratic.
    pub last_named_class_end: Option<usize>,
    pub flags: Flags,
    pub out: String,
    group: Group,
    outer_groups: Vec<Group>,
}

impl<'a> Parser<'a> {
    pub fn new(pattern: &'a str, version: Option<KubeVersion>, narrowing: &'a Narrowing) -> Self {
        Self {
            pattern,
            rest: pattern,
            version,
            narrowing,
            last_named_class_end: pattern.rfind(":]"),
            flags: Flags::default(),
            out: String::with_capacity(pattern.len() * 2),
            group: Group::default(),
            outer_groups: Vec::new(),
        }
    }

    pub fn run(mut self) -> Parsed<Translation> {
        let mut previous_repeat = None;
        loop {
            let start = self.offset();
            if let Some((min, max)) = self.repetition() {
                self.repeat(min, max, start, previous_repeat)?;
                previous_repeat = Some(start);
                continue;
            }
            previous_repeat = None;
            let Some(next) = self.bump() else { break };
            match next {
                '(' => self.open_group(start)?,
                ')' => self.close_group(start)?,
                '|' => {
                    self.group.end_alternative();
                    self.out.push('|');
                }
                '^' => self.leaf(if self.flags.multi_line { "(?m:^)" } else { "^" }),
                '$' => self.leaf(if self.flags.multi_line { "(?m:$)" } else { "$" }),
                '.' => self.leaf(if self.flags.dot_matches_newline { "(?s:.)" } else { "." }),
                '[' => self.bracketed_class(start)?,
                '\\' => self.escape(start)?,
                other => self.literal(other.into()),
            }
        }
        if !self.outer_groups.is_empty() {
            return Err(self.error(Fault::UnclosedGroup, self.group.opened_at));
        }
        let extent = self.group.end_alternative().within_limits().map_err(|fault| self.error(fault, 0))?;
        Ok(Translation { text: self.out, height: extent.height })
    }

    pub fn offset(&self) -> usize {
        self.pattern.len() - self.rest.len()
    }

    pub fn bump(&mut self) -> Option<char> {
        let mut chars = self.rest.chars();
        let next = chars.next();
        self.rest = chars.as_str();
        next
    }

    pub fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    /// Takes the text up to `end`, and `end` too. Without one, takes everything and returns it as the error.
    pub fn take_until(&mut self, end: &str) -> Result<&'a str, &'a str> {
        let all = mem::take(&mut self.rest);
        let (taken, rest) = all.split_once(end).ok_or(all)?;
        self.rest = rest;
        Ok(taken)
    }

    /// A fault in the text from `start` to here.
    pub fn error(&self, fault: Fault, start: usize) -> SyntaxError {
        SyntaxError { fault, span: start..self.offset() }
    }

    /// Starts a piece that is about to be written.
    pub fn begin(&mut self, extent: Extent) {
        self.group.settle_last();
        self.group.last = Some(Piece { extent, written_at: self.out.len(), repeated: false });
    }

    pub fn leaf(&mut self, spelling: &str) {
        self.begin(Extent::LEAF);
        self.out.push_str(spelling);
    }

    fn open_group(&mut self, start: usize) -> Parsed {
        let outer_flags = self.flags;
        let captures = if !self.eat("?") {
            true
        } else if self.eat("=") || self.eat("!") || self.eat("<=") || self.eat("<!") {
            return Err(self.error(Fault::GroupSyntax, start));
        } else if self.eat("P<") {
            self.group_name(start)?;
            true
        } else if self.eat("<") {
            self.group_name(start)?;
            if self.version.is_some_and(|version| !Feature::RegexShortGroupNames.is_in(version)) {
                return Err(self.error(Fault::TooNew(Feature::RegexShortGroupNames), start));
            }
            true
        } else if self.set_flags(start)? == ')' {
            return Ok(());
        } else {
            false
        };
        let inner = Group { opened_at: start, written_at: self.out.len(), captures, outer_flags, ..Group::default() };
        self.outer_groups.push(mem::replace(&mut self.group, inner));
        self.out.push_str("(?:");
        Ok(())
    }

    fn group_name(&mut self, start: usize) -> Parsed {
        match self.take_until(">") {
            Ok(name) if !name.is_empty() && name.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_') => Ok(()),
            _ => Err(self.error(Fault::GroupName, start)),
        }
    }

    /// Reads flags such as `i-s`, and returns the `:` or `)` after them.
    fn set_flags(&mut self, start: usize) -> Parsed<char> {
        let (mut on, mut dangling_minus) = (true, false);
        loop {
            let flag = match self.bump() {
                Some('i') => &mut self.flags.fold_case,
                Some('m') => &mut self.flags.multi_line,
                Some('s') => &mut self.flags.dot_matches_newline,
                Some('U') => &mut self.flags.lazy,
                Some('-') if on => {
                    (on, dangling_minus) = (false, true);
                    continue;
                }
                Some(end @ (':' | ')')) if !dangling_minus => return Ok(end),
                _ => return Err(self.error(Fault::GroupSyntax, start)),
            };
            (*flag, dangling_minus) = (on, false);
        }
    }

    fn close_group(&mut self, start: usize) -> Parsed {
        let outer = self.outer_groups.pop().ok_or_else(|| self.error(Fault::UnopenedGroup, start))?;
        let mut inner = mem::replace(&mut self.group, outer);
        let content = inner.end_alternative();
        let extent = if inner.captures { content.captured() } else { content };
        let extent = extent.within_limits().map_err(|fault| self.error(fault, inner.opened_at))?;
        self.flags = inner.outer_flags;
        self.out.push(')');
        self.group.settle_last();
        self.group.last = Some(Piece { extent, written_at: inner.written_at, repeated: false });
        Ok(())
    }

    /// Takes a repetition operator, if one is next. A brace that starts no well-formed count is plain text.
    fn repetition(&mut self) -> Option<(u32, Option<u32>)> {
        let after = self.rest.get(1..)?;
        let (bounds, rest) = match self.rest.as_bytes()[0] {
            b'*' => ((0, None), after),
            b'+' => ((1, None), after),
            b'?' => ((0, Some(1)), after),
            b'{' => {
                let (min, after) = count(after)?;
                let (max, after) = match after.strip_prefix(',') {
                    None => (Some(min), after),
                    Some(after) if after.starts_with('}') => (None, after),
                    Some(after) => count(after).map(|(max, after)| (Some(max), after))?,
                };
                ((min, max), after.strip_prefix('}')?)
            }
            _ => return None,
        };
        self.rest = rest;
        Some(bounds)
    }

    fn repeat(&mut self, min: u32, max: Option<u32>, start: usize, previous_repeat: Option<usize>) -> Parsed {
        if min > MAX_COUNT || max.is_some_and(|max| max > MAX_COUNT || max < min) {
            return Err(self.error(Fault::RepeatCount, start));
        }
        let lazy = self.eat("?") != self.flags.lazy;
        if let Some(previous) = previous_repeat {
            return Err(self.error(Fault::DoubleRepeat, previous));
        }
        let piece = self.group.last.take().ok_or_else(|| self.error(Fault::NothingToRepeat, start))?;
        let extent = piece.extent.repeated(min, max).within_limits().map_err(|fault| self.error(fault, start))?;
        // Something that writes nothing, such as `(?i)`, can stand between two repetitions.
        if piece.repeated {
            self.out.insert_str(piece.written_at, "(?:");
            self.out.push(')');
        }
        let narrowed = |count: u32| count.min(self.narrowing.max_count.unwrap_or(count));
        let min = narrowed(min);
        let _ = match max.map(narrowed) {
            Some(max) => write!(self.out, "{{{min},{max}}}"),
            None => write!(self.out, "{{{min},}}"),
        };
        if lazy {
            self.out.push('?');
        }
        self.group.last = Some(Piece { extent, repeated: true, ..piece });
        Ok(())
    }
}

/// The decimal number, with no leading zero, that `text` starts with.
fn count(text: &str) -> Option<(u32, &str)> {
    let (digits, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    let well_formed = digits == "0" || !(digits.is_empty() || digits.starts_with('0'));
    well_formed.then(|| (digits.parse().unwrap_or(u32::MAX), rest))
}
