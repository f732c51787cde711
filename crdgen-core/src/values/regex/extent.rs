//! How deep and how large Go finds an expression, which it limits.

use super::Fault;

const MAX_HEIGHT: u32 = 1000;
pub(super) const MAX_COUNT: u32 = 1000;
/// 128 MiB of 40-byte instructions.
const MAX_INSTRUCTIONS: u64 = (128 << 20) / 40;

/// The kind of node at the top of an expression, where Go merges it with its like.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Top {
    Literal,
    Sequence,
    Choice,
    Other,
}

#[derive(Clone, Copy)]
pub(super) struct Extent {
    top: Top,
    pub height: u32,
    instructions: u64,
    /// The largest product of counted repetitions that lie inside one another.
    copies: u32,
}

impl Extent {
    pub const LITERAL: Self = Self { top: Top::Literal, height: 1, instructions: 1, copies: 1 };
    /// A class, an anchor or the empty expression.
    pub const LEAF: Self = Self { top: Top::Other, ..Self::LITERAL };

    pub fn followed_by(self, next: Self) -> Self {
        match (self.top, next.top) {
            (Top::Literal, Top::Literal) => Self { instructions: self.instructions + next.instructions, ..self },
            _ => self.join(next, Top::Sequence, 0),
        }
    }

    pub fn or(self, other: Self) -> Self {
        self.join(other, Top::Choice, 1)
    }

    fn join(self, other: Self, top: Top, overhead: u64) -> Self {
        let height = |part: Self| part.height + u32::from(part.top != top);
        Self {
            top,
            height: height(self).max(height(other)),
            instructions: self.instructions + other.instructions + overhead,
            copies: self.copies.max(other.copies),
        }
    }

    pub fn captured(self) -> Self {
        Self { top: Top::Other, height: self.height + 1, instructions: self.instructions + 2, ..self }
    }

    pub fn repeated(self, min: u32, max: Option<u32>) -> Self {
        let instructions = match max {
            None if min == 0 => self.instructions + 2,
            None => self.instructions * u64::from(min) + 1,
            Some(max) => self.instructions * u64::from(max) + u64::from(max - min),
        };
        let copies = if max == Some(0) { 1 } else { self.copies * max.unwrap_or(min).max(1) };
        Self { top: Top::Other, height: self.height + 1, instructions: instructions.max(1), copies }
    }

    pub fn within_limits(self) -> Result<Self, Fault> {
        if self.copies > MAX_COUNT {
            Err(Fault::RepeatCount)
        } else if self.height > MAX_HEIGHT {
            Err(Fault::TooDeep)
        } else if self.instructions > MAX_INSTRUCTIONS {
            Err(Fault::TooLarge)
        } else {
            Ok(self)
        }
    }
}
