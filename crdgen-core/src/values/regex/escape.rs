//! Literals and what follows a backslash.

use super::Fault;
use super::extent::Extent;
use super::parser::{Parsed, Parser};

impl Parser<'_> {
    /// Code points are numbers here, because Go admits surrogates.
    pub fn literal(&mut self, code: u32) {
        self.begin(Extent::LITERAL);
        match char::from_u32(code) {
            Some(plain) if plain.is_ascii_alphanumeric() && !self.flags.fold_case => self.out.push(plain),
            _ => {
                self.open_class();
                self.write_range(code, code);
                self.close_class();
            }
        }
    }

    /// Reads what follows the backslash at `start`, outside brackets.
    pub fn escape(&mut self, start: usize) -> Parsed {
        const ANCHORS: [(&str, &str); 4] = [("A", "^"), ("z", "$"), ("b", r"(?-u:\b)"), ("B", r"(?-u:\B)")];
        if let Some((_, spelling)) = ANCHORS.iter().find(|(letter, _)| self.eat(letter)) {
            self.leaf(spelling);
        } else if self.eat("Q") {
            let (Ok(quoted) | Err(quoted)) = self.take_until(r"\E");
            quoted.chars().for_each(|c| self.literal(c.into()));
        } else if self.at_class_letter() {
            self.begin(Extent::LEAF);
            self.open_class();
            self.escaped_class(start)?;
            self.close_class();
        } else {
            let code = self.escaped_character(start)?;
            self.literal(code);
        }
        Ok(())
    }

    /// Reads the one character that the backslash at `start` introduces.
    pub fn escaped_character(&mut self, start: usize) -> Parsed<u32> {
        let code = match self.bump() {
            Some('a') => Some(0x07),
            Some('t') => Some(0x09),
            Some('n') => Some(0x0A),
            Some('v') => Some(0x0B),
            Some('f') => Some(0x0C),
            Some('r') => Some(0x0D),
            Some('x') => self.hexadecimal(),
            Some(first @ '0'..='7') => self.octal(first),
            Some(mark) if mark.is_ascii() && !mark.is_ascii_alphanumeric() => Some(mark.into()),
            _ => None,
        };
        code.ok_or_else(|| self.error(Fault::Escape, start))
    }

    fn hexadecimal(&mut self) -> Option<u32> {
        if !self.eat("{") {
            return Some(self.bump()?.to_digit(16)? * 16 + self.bump()?.to_digit(16)?);
        }
        let digits = self.take_until("}").ok().filter(|digits| !digits.starts_with('+'))?;
        u32::from_str_radix(digits, 16).ok().filter(|&code| code <= char::MAX.into())
    }

    /// Up to three digits. One alone, other than `0`, would be a back-reference.
    fn octal(&mut self, first: char) -> Option<u32> {
        let more = self.rest.bytes().take(2).take_while(|digit| (b'0'..=b'7').contains(digit)).count();
        if first != '0' && more == 0 {
            return None;
        }
        (0..more).try_fold(first.to_digit(8)?, |code, _| Some(code * 8 + self.bump()?.to_digit(8)?))
    }
}
