//! Text to tree. The `cel` crate parses; this module adds the server's limits, source offsets and macros.

mod lower;
mod macros;
mod nesting;
mod recent;
#[cfg(test)]
mod tests;
mod tokens;

use std::borrow::Cow;
use std::ops::Index;

use cel::common::ast::LiteralValue;
use cel::parser::PrattParser;

use super::Error;
use crate::crd::KubeVersion;

pub(super) use macros::{ACCUMULATOR, NAMES as MACROS};
pub use recent::parse;

/// How many nodes macros may add to an expression, beyond ten for each token.
pub(super) const SPARE_NODES: usize = 10_000;

/// A node's place in its [`Tree`], and in the tables that later stages keep beside it.
pub type Id = usize;

/// An expression with its macros expanded. Children come before their parents, so the root is last.
#[derive(Debug, Default)]
pub struct Tree {
    pub nodes: Vec<Expr>,
}

#[derive(Debug)]
pub struct Expr {
    pub kind: ExprKind,
    /// The byte offset of the name, operator or literal in the text.
    pub at: usize,
    /// False for the nodes that a macro added.
    pub written: bool,
}

#[derive(Debug)]
pub enum ExprKind {
    Literal(LiteralValue),
    Ident(Cow<'static, str>),
    /// `operand.field`, or `has(operand.field)` if it is a `test`.
    Select {
        operand: Id,
        field: String,
        test: bool,
    },
    /// A function or operator. The receiver of a `member` call is its first argument.
    Call {
        name: Cow<'static, str>,
        member: bool,
        args: Vec<Id>,
    },
    List(Vec<Entry>),
    Map(Vec<(Id, Entry)>),
    Message {
        name: String,
        fields: Vec<(String, Entry)>,
    },
    Loop(Box<Loop>),
}

/// A value in a list, map or message literal; `optional` if it follows a `?`.
#[derive(Debug, Clone, Copy)]
pub struct Entry {
    pub value: Id,
    pub optional: bool,
}

/// A fold over a list or map, which is what most macros expand to.
#[derive(Debug)]
pub struct Loop {
    pub range: Id,
    /// The element or key; or the index or key, and then the value. None if the loop only binds its accumulator.
    pub variables: Vec<String>,
    pub accumulator: Cow<'static, str>,
    pub init: Id,
    pub condition: Id,
    pub step: Id,
    pub result: Id,
}

impl Tree {
    pub fn root(&self) -> Id {
        self.nodes.len() - 1
    }

    /// The text of a string literal.
    pub fn string(&self, id: Id) -> Option<&str> {
        match &self[id].kind {
            ExprKind::Literal(LiteralValue::String(text)) => Some(text.inner()),
            _ => None,
        }
    }

    /// The value of an integer literal.
    pub fn int(&self, id: Id) -> Option<i64> {
        match &self[id].kind {
            ExprKind::Literal(LiteralValue::Int(number)) => Some(*number.inner()),
            _ => None,
        }
    }

    /// The nodes directly under `id`.
    pub fn children(&self, id: Id) -> Vec<Id> {
        match &self[id].kind {
            ExprKind::Literal(_) | ExprKind::Ident(_) => Vec::new(),
            ExprKind::Select { operand, .. } => vec![*operand],
            ExprKind::Call { args, .. } => args.clone(),
            ExprKind::List(entries) => entries.iter().map(|entry| entry.value).collect(),
            ExprKind::Map(entries) => entries.iter().flat_map(|(key, entry)| [*key, entry.value]).collect(),
            ExprKind::Message { fields, .. } => fields.iter().map(|(_, entry)| entry.value).collect(),
            ExprKind::Loop(fold) => vec![fold.range, fold.init, fold.condition, fold.step, fold.result],
        }
    }
}

impl Index<Id> for Tree {
    type Output = Expr;

    fn index(&self, id: Id) -> &Expr {
        &self.nodes[id]
    }
}

fn parse_anew(text: &str, version: KubeVersion) -> Result<Tree, Error> {
    // The crate's parser has no bound on chains of operators and can panic on a stray non-ASCII character,
    // so it only sees text that passed these two.
    let tokens = tokens::read(text)?;
    nesting::check(&tokens)?;
    let parser = PrattParser::new().enable_optional_syntax(true).max_recursion_depth(u16::MAX).error_recovery_limit(0);
    let parsed = parser.parse(&tokens::without_lone_commas(text, &tokens)).map_err(|failure| {
        let first = failure.errors.iter().find(|error| error.pos.0 > 0);
        first.map_or_else(|| Error::syntax(0, "the expression does not parse"), |e| tokens::explain(text, &tokens, e))
    })?;
    lower::lower(&parsed, text, &tokens, version)
}
