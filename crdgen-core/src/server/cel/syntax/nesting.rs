//! The server's two limits on nesting, measured on the tokens so that no deeper tree is ever built.
//!
//! Its parser enters no grammar rule more than 250 times at once, and then refuses a tree in which more than 250
//! conditionals, comparisons, sums, selections and indexes stand on top of each other.

use cel::parser::pratt_parser::{Token, TokenKind};

use crate::server::cel::Error;

const MAX_DEPTH: usize = 250;

/// Binary operators from the tightest to the loosest.
const PRODUCT: usize = 0;
const SUM: usize = 1;
const RELATION: usize = 2;
const LOGIC: usize = 3;

/// What has been read of one expression between brackets or commas.
#[derive(Default)]
struct Level {
    /// How often the rules for an expression, a relation and a sum were entered outside these brackets.
    outer: [usize; 3],
    /// Whether the brackets are an index or the arguments of a member call, whose node stands above their content.
    is_suffix: bool,
    /// The height of the operand being read.
    operand: usize,
    /// The height of the left operand that waits at each precedence.
    waiting: [Option<usize>; 4],
    /// The conditionals that are open, and those of them that have reached their last branch.
    conditionals: usize,
    last_branches: usize,
    /// The height of the tallest finished part.
    tallest: usize,
}

impl Level {
    fn entered(&self) -> [usize; 3] {
        let waits = |precedence: usize| usize::from(self.waiting[precedence].is_some());
        let [expressions, relations, sums] = self.outer;
        [expressions + 1 + self.last_branches, relations + 1 + waits(RELATION), sums + 1 + waits(SUM) + waits(PRODUCT)]
    }

    /// Ends the operand and the operators that bind at least as tightly as `precedence`; returns their height.
    fn reduce(&mut self, precedence: usize) -> usize {
        let mut height = std::mem::take(&mut self.operand);
        for (tighter, left) in self.waiting.iter_mut().enumerate().take(precedence + 1) {
            if let Some(left) = left.take() {
                height = height.max(left) + usize::from(tighter != LOGIC);
            }
        }
        height
    }

    fn operator(&mut self, precedence: usize) {
        self.waiting[precedence] = Some(self.reduce(precedence));
    }

    fn end_part(&mut self) {
        self.tallest = self.tallest.max(self.reduce(LOGIC) + self.conditionals);
    }

    fn end_expression(&mut self) {
        self.end_part();
        (self.conditionals, self.last_branches) = (0, 0);
    }
}

pub(super) fn check(tokens: &[Token]) -> Result<(), Error> {
    use TokenKind::*;
    if tokens.len() < MAX_DEPTH {
        return Ok(());
    }
    let too_deep = |at| Err(Error::limit(at, format!("the expression nests more than {MAX_DEPTH} levels deep")));
    let (mut outer, mut level) = (Vec::new(), Level::default());
    let mut before = [TokEnd; 2];
    for token in tokens {
        let after_operand = matches!(
            before[1],
            TokIdent | TokReservedWord | TokRightParen | TokRightBracket | TokRightBrace | TokNull | TokTrue | TokFalse
        ) || matches!(before[1], TokInt | TokUint | TokFloat | TokString | TokBytes);
        match token.kind {
            TokDot if after_operand => level.operand += 1,
            TokAsterisk | TokSlash | TokPercent => level.operator(PRODUCT),
            TokPlus | TokMinus if after_operand => level.operator(SUM),
            TokLess | TokLessEqual | TokGreater | TokGreaterEqual | TokEqualEqual | TokExclamationEqual | TokIn => {
                level.operator(RELATION);
            }
            TokLogicalAnd | TokLogicalOr => level.operator(LOGIC),
            TokQuestion if after_operand => {
                level.conditionals += 1;
                level.end_part();
            }
            TokColon if level.last_branches < level.conditionals => {
                level.end_part();
                level.last_branches += 1;
            }
            TokColon | TokComma => level.end_expression(),
            TokLeftParen | TokLeftBracket | TokLeftBrace => {
                let is_index = token.kind == TokLeftBracket && after_operand;
                level.operand += usize::from(is_index);
                let is_suffix = is_index || (token.kind == TokLeftParen && before[0] == TokDot);
                let inner = Level { outer: level.entered(), is_suffix, ..Level::default() };
                outer.push(std::mem::replace(&mut level, inner));
            }
            TokRightParen | TokRightBracket | TokRightBrace => {
                if let Some(mut parent) = outer.pop() {
                    level.end_expression();
                    parent.operand = parent.operand.max(level.tallest + usize::from(level.is_suffix));
                    level = parent;
                }
            }
            _ => {}
        }
        let opens = matches!(token.kind, TokLeftParen | TokLeftBracket | TokLeftBrace);
        // Empty brackets enter no rule, so the newest pair counts from the token after it.
        let entered = if opens { level.outer } else { level.entered() };
        let heights = level.waiting.into_iter().flatten().chain([level.operand, level.tallest]);
        if heights.chain(entered).any(|depth| depth > MAX_DEPTH) {
            return too_deep(token.start);
        }
        before = [before[1], token.kind];
    }
    level.end_expression();
    if level.tallest > MAX_DEPTH { too_deep(0) } else { Ok(()) }
}
