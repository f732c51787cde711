//! Character classes: `[…]`, `\d`, `[:alpha:]` and `\p{…}`.

use std::fmt::Write;

use super::extent::Extent;
use super::parser::{Parsed, Parser};
use super::{Fault, unicode};
use crate::values::Feature;

const POSIX_NAMES: [&str; 14] = [
    "alnum", "alpha", "ascii", "blank", "cntrl", "digit", "graph", "lower", "print", "punct", "space", "upper", "word",
    "xdigit",
];
const SURROGATES: std::ops::RangeInclusive<u32> = 0xD800..=0xDFFF;
/// A class that matches nothing, in the `regex` crate's spelling.
pub(super) const NOTHING: &str = "[a&&b]";

impl Parser<'_> {
    pub fn open_class(&mut self) {
        self.out.push_str(if self.flags.fold_case { "(?i:[" } else { "[" });
    }

    pub fn close_class(&mut self) {
        self.out.push_str(if self.flags.fold_case { "])" } else { "]" });
    }

    pub fn write_range(&mut self, low: u32, high: u32) {
        // No text holds a surrogate, and the `regex` crate cannot name one.
        let low = if SURROGATES.contains(&low) { SURROGATES.end() + 1 } else { low };
        let high = if SURROGATES.contains(&high) { SURROGATES.start() - 1 } else { high };
        if low > high {
            self.out.push_str(NOTHING);
        } else {
            let _ = write!(self.out, r"\x{{{low:x}}}-\x{{{high:x}}}");
        }
    }

    /// Reads what follows the `[` at `start`.
    pub fn bracketed_class(&mut self, start: usize) -> Parsed {
        self.begin(Extent::LEAF);
        self.open_class();
        if self.eat("^") {
            self.out.push('^');
        }
        // The first member may be `]`.
        self.class_member(start)?;
        while !self.eat("]") {
            self.class_member(start)?;
        }
        self.close_class();
        Ok(())
    }

    fn class_member(&mut self, class_start: usize) -> Parsed {
        let (start, before) = (self.offset(), self.rest);
        if self.last_named_class_end.is_some_and(|end| end >= start + 2) && self.eat("[:") {
            return self.posix_class(start);
        }
        if self.eat("\\") && self.at_class_letter() {
            return self.escaped_class(start);
        }
        self.rest = before;
        let low = self.class_character(class_start)?;
        let is_range = self.rest != "-" && !self.rest.starts_with("-]") && self.eat("-");
        let high = if is_range { self.class_character(class_start)? } else { low };
        if high < low {
            return Err(self.error(Fault::Range, start));
        }
        self.write_range(low, high);
        Ok(())
    }

    fn class_character(&mut self, class_start: usize) -> Parsed<u32> {
        let start = self.offset();
        match self.bump() {
            None => Err(self.error(Fault::UnclosedClass, class_start)),
            Some('\\') => self.escaped_character(start),
            Some(plain) => Ok(plain.into()),
        }
    }

    fn posix_class(&mut self, start: usize) -> Parsed {
        let name = self.take_until(":]").unwrap_or_default();
        if !POSIX_NAMES.contains(&name.strip_prefix('^').unwrap_or(name)) {
            return Err(self.error(Fault::ClassName, start));
        }
        let _ = write!(self.out, "[:{name}:]");
        Ok(())
    }

    /// Whether the next character, after a backslash, names a class.
    pub fn at_class_letter(&self) -> bool {
        self.rest.starts_with(['d', 'D', 's', 'S', 'w', 'W', 'p', 'P'])
    }

    /// Writes the class that the backslash at `start` introduces. `\d`, `\s` and `\w` are ASCII in Go.
    pub fn escaped_class(&mut self, start: usize) -> Parsed {
        let letter = self.bump().unwrap_or_default();
        let negated = letter.is_ascii_uppercase();
        let members = match letter.to_ascii_lowercase() {
            'd' => "0-9",
            's' => r"\t\n\f\r ",
            'w' => "0-9A-Za-z_",
            _ => return self.unicode_class(negated, start),
        };
        let _ = write!(self.out, "[{}{members}]", if negated { "^" } else { "" });
        Ok(())
    }

    fn unicode_class(&mut self, negated: bool, start: usize) -> Parsed {
        let before = self.rest;
        let name = if self.eat("{") {
            self.take_until("}").unwrap_or_default()
        } else {
            &before[..self.bump().map_or(0, char::len_utf8)]
        };
        let (name, negated) = name.strip_prefix('^').map_or((name, negated), |name| (name, !negated));

        let (exact, loose) = (|| unicode::by_exact_name(name), || unicode::by_loose_name(name));
        let found = match self.version.map(|version| Feature::RegexLooseClassNames.is_in(version)) {
            None => exact().or_else(loose),
            Some(true) => loose(),
            Some(false) if exact().is_none() && loose().is_some() => {
                return Err(self.error(Fault::TooNew(Feature::RegexLooseClassNames), start));
            }
            Some(false) => exact(),
        };
        let members = unicode::members(found.ok_or_else(|| self.error(Fault::ClassName, start))?);
        let class = format!("[{}{members}]", if negated { "^" } else { "" });
        match &self.narrowing.alphabet {
            Some(alphabet) => self.out.extend(["[", &class, r"&&[\x00-\x7f", alphabet, "]]"]),
            None => self.out.push_str(&class),
        }
        Ok(())
    }
}
