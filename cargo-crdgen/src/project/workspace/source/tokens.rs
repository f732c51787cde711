//! Rust source as tokens, split into items, fields and variants.
//!
//! Tokens, unlike a syntax tree, look the same inside a function or a macro call such as `cfg_if!`.

use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use super::attributes::Attribute;
use crate::project::workspace::Gate;

/// A token and its lines. Those of `proc_macro2` cannot leave their thread.
#[derive(Clone, Debug)]
pub struct Token {
    kind: TokenKind,
    pub lines: RangeInclusive<u32>,
}

#[derive(Clone, Debug)]
enum TokenKind {
    Word(Box<str>),
    Punctuation(char),
    Literal(Box<str>),
    Group(Delimiter, Arc<[Token]>),
}

/// The tokens of a file, unless it cannot be read as Rust.
pub fn of_file(path: &Path) -> Option<Vec<Token>> {
    of_text(&fs::read_to_string(path).ok()?)
}

pub fn of_text(text: &str) -> Option<Vec<Token>> {
    Some(text.parse::<TokenStream>().ok()?.into_iter().map(Token::new).collect())
}

/// `tokens` as text that has the same meaning in a `cfg`.
pub fn to_text(tokens: &[Token]) -> String {
    let spell = |token: &Token| match &token.kind {
        TokenKind::Word(text) | TokenKind::Literal(text) => text.to_string(),
        TokenKind::Punctuation(character) => character.to_string(),
        TokenKind::Group(_, inside) => format!("({})", to_text(inside)),
    };
    tokens.iter().map(spell).collect()
}

impl Token {
    fn new(tree: TokenTree) -> Self {
        let lines = tree.span().start().line as u32..=tree.span().end().line as u32;
        let kind = match tree {
            TokenTree::Ident(word) => TokenKind::Word(word.to_string().trim_start_matches("r#").into()),
            TokenTree::Punct(punctuation) => TokenKind::Punctuation(punctuation.as_char()),
            TokenTree::Literal(literal) => TokenKind::Literal(literal.to_string().into()),
            TokenTree::Group(it) => TokenKind::Group(it.delimiter(), it.stream().into_iter().map(Self::new).collect()),
        };
        Self { kind, lines }
    }

    pub fn line(&self) -> u32 {
        *self.lines.start()
    }

    /// The identifier or keyword that it is.
    pub fn word(&self) -> Option<&str> {
        match &self.kind {
            TokenKind::Word(word) => Some(word),
            _ => None,
        }
    }

    pub fn is_word(&self, word: &str) -> bool {
        self.word() == Some(word)
    }

    pub fn is(&self, punctuation: char) -> bool {
        matches!(self.kind, TokenKind::Punctuation(found) if found == punctuation)
    }

    /// What stands between the quotes of a string.
    pub fn string(&self) -> Option<&str> {
        let TokenKind::Literal(text) = &self.kind else { return None };
        text.trim_start_matches(['r', '#']).trim_end_matches('#').strip_prefix('"')?.strip_suffix('"')
    }

    /// What it holds, if it is a pair of brackets of any kind.
    pub fn inside(&self) -> Option<&[Token]> {
        match &self.kind {
            TokenKind::Group(_, inside) => Some(inside),
            _ => None,
        }
    }

    pub fn is_braced(&self) -> bool {
        matches!(self.kind, TokenKind::Group(Delimiter::Brace, _))
    }
}

/// An item, statement, field or variant, with its attributes set apart. It has at least one token.
#[derive(Clone, Debug)]
pub struct Fragment {
    pub attributes: Vec<Attribute>,
    pub tokens: Vec<Token>,
}

impl Fragment {
    /// Splits items or statements, each of which ends with a `;` or a pair of braces.
    pub fn statements(tokens: &[Token]) -> Vec<Self> {
        split(tokens, |token| token.is(';') || token.is_braced())
    }

    /// Splits fields, variants or options, each of which ends with a `,` outside angle brackets.
    pub fn list(tokens: &[Token]) -> Vec<Self> {
        let (mut depth, mut follows_dash) = (0_u32, false);
        let mut entries = split(tokens, |token| {
            if token.is('<') {
                depth += 1;
            } else if token.is('>') && !follows_dash {
                depth = depth.saturating_sub(1);
            }
            follows_dash = token.is('-');
            token.is(',') && depth == 0
        });
        for entry in &mut entries {
            entry.tokens.pop_if(|last| last.is(','));
        }
        entries.retain(|entry| !entry.tokens.is_empty());
        entries
    }

    /// The line on which it starts, after its attributes.
    pub fn line(&self) -> u32 {
        self.tokens.first().map_or(0, Token::line)
    }

    pub fn spans(&self, line: u32) -> bool {
        self.line() <= line && self.tokens.last().is_some_and(|last| line <= *last.lines.end())
    }

    /// Its tokens after `pub` or `pub(crate)`.
    pub fn after_visibility(&self) -> &[Token] {
        let starts_scope = |token: &Token| ["crate", "super", "self", "in"].iter().any(|word| token.is_word(word));
        let is_scope = |token: &Token| token.inside().and_then(<[Token]>::first).is_some_and(starts_scope);
        match &self.tokens[..] {
            [first, scope, rest @ ..] if first.is_word("pub") && is_scope(scope) => rest,
            [first, rest @ ..] if first.is_word("pub") => rest,
            all => all,
        }
    }

    /// The name after `keyword`, if it is such an item: `mod NAME`, `struct NAME`.
    pub fn declares(&self, keyword: &str) -> Option<&Token> {
        match self.after_visibility() {
            [first, name, ..] if first.is_word(keyword) && name.word().is_some() => Some(name),
            _ => None,
        }
    }

    /// The name of the struct or enum that it is.
    pub fn declares_type(&self) -> Option<&Token> {
        self.declares("struct").or_else(|| self.declares("enum"))
    }

    /// The name of the macro that it calls, and the arguments.
    pub fn macro_call(&self) -> Option<(&str, &[Token])> {
        let path_length = self.tokens.iter().take_while(|token| token.word().is_some() || token.is(':')).count();
        match self.tokens.get(path_length.checked_sub(1)?..)? {
            [name, bang, arguments, ..] if bang.is('!') => Some((name.word()?, arguments.inside()?)),
            _ => None,
        }
    }

    /// Its attributes of that name.
    pub fn attributes_named<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a Attribute> {
        self.attributes.iter().filter(move |attribute| attribute.name == name)
    }

    /// The conditions on which it exists.
    pub fn gate(&self) -> Gate {
        self.attributes.iter().fold(Gate::default(), |gate, attribute| match attribute.name.as_str() {
            "cfg" if attribute.condition.has_conditions() => {
                let is_removed = attribute.condition.clone().and(&Gate::of(&to_text(&attribute.arguments)).negated());
                gate.and(&is_removed.negated())
            }
            "cfg" => gate.and(&Gate::of(&to_text(&attribute.arguments))),
            "test" => gate.and(&Gate::of("test")),
            _ => gate,
        })
    }

    /// The conditions on which it derives `name`, if it ever does.
    pub fn derives(&self, name: &str) -> Option<&Gate> {
        let lists_it = |derive: &&Attribute| derive.arguments.iter().any(|token| token.is_word(name));
        self.attributes_named("derive").find(lists_it).map(|derive| &derive.condition)
    }
}

/// An inner attribute such as `#![cfg(test)]` counts for every fragment after it.
fn split(tokens: &[Token], mut is_end: impl FnMut(&Token) -> bool) -> Vec<Fragment> {
    let mut fragments = Vec::new();
    let mut inner: Vec<Attribute> = Vec::new();
    let mut next = Fragment { attributes: Vec::new(), tokens: Vec::new() };
    let mut tokens = tokens.iter().peekable();
    while let Some(token) = tokens.next() {
        if token.is('#') {
            let is_inner = tokens.next_if(|token| token.is('!')).is_some();
            let brackets = tokens.next_if(|token| token.inside().is_some());
            let attributes = Attribute::parse(brackets.and_then(Token::inside).unwrap_or_default());
            if is_inner {
                inner.extend(attributes.iter().cloned());
            }
            next.attributes.extend(attributes);
            continue;
        }
        next.tokens.push(token.clone());
        if is_end(token) || tokens.peek().is_none() {
            fragments.push(std::mem::replace(&mut next, Fragment { attributes: inner.clone(), tokens: Vec::new() }));
        }
    }
    fragments
}
