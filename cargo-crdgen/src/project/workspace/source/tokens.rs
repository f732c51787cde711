//! Rust source as tokens.
//!
//! Tokens, unlike a syntax tree, look the same inside a function or a macro call such as `cfg_if!`.

use std::fs;
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use proc_macro2::{Delimiter, Spacing, TokenStream, TokenTree};

/// A token and its lines. Those of `proc_macro2` cannot leave their thread.
#[derive(Clone, Debug)]
pub struct Token {
    kind: TokenKind,
    pub lines: RangeInclusive<u32>,
}

#[derive(Clone, Debug)]
enum TokenKind {
    Word(Box<str>),
    Punctuation(char, Spacing),
    Literal(Box<str>),
    Group(Delimiter, Arc<[Token]>),
}

/// The tokens of a file, unless it cannot be read as Rust.
pub fn of_file(path: &Path) -> Option<Vec<Token>> {
    of_text(&fs::read_to_string(path).ok()?)
}

pub fn of_text(text: &str) -> Option<Vec<Token>> {
    Some(text.parse::<TokenStream>().ok()?.into_iter().map(|tree| Token::new(tree, &|line| line as u32)).collect())
}

pub fn to_text(tokens: &[Token]) -> String {
    let mut text = Text::default();
    text.write(tokens, Some(0));
    text.text
}

/// Tokens on their way through code that takes those of `proc_macro2`. They come back with their lines.
#[derive(Default)]
pub struct Text {
    text: String,
    /// The line of source that each line of the text stands for.
    lines: Vec<u32>,
}

impl Text {
    /// Adds `tokens` and gives them as a stream. With a `line`, they all count as being on that one.
    pub fn stream(&mut self, tokens: &[Token], line: Option<u32>) -> Option<TokenStream> {
        // A stream counts its lines from 1, so each starts after as many empty lines as those before it took.
        self.text = "\n".repeat(self.lines.len());
        self.lines.push(line.unwrap_or_default());
        self.write(tokens, line);
        self.text.parse().ok()
    }

    /// The tokens of `stream`, which is made of the streams that this gave.
    pub fn tokens(&self, stream: TokenStream) -> Vec<Token> {
        let source_line = |line: usize| self.lines.get(line.saturating_sub(1)).copied().unwrap_or_default();
        stream.into_iter().map(|tree| Token::new(tree, &source_line)).collect()
    }

    fn write(&mut self, tokens: &[Token], line: Option<u32>) {
        for token in tokens {
            self.go_to(line.unwrap_or(token.line()));
            match &token.kind {
                TokenKind::Word(text) | TokenKind::Literal(text) => {
                    self.text += text;
                    self.lines.extend(text.matches('\n').map(|_| line.unwrap_or(token.line())));
                }
                TokenKind::Punctuation(character, _) => self.text.push(*character),
                TokenKind::Group(delimiter, inside) => {
                    let (open, close) = match delimiter {
                        Delimiter::Brace => ('{', '}'),
                        Delimiter::Bracket => ('[', ']'),
                        Delimiter::Parenthesis | Delimiter::None => ('(', ')'),
                    };
                    self.text.push(open);
                    self.write(inside, line);
                    self.go_to(line.unwrap_or(*token.lines.end()));
                    self.text.push(close);
                }
            }
            if !matches!(token.kind, TokenKind::Punctuation(_, Spacing::Joint)) {
                self.text.push(' ');
            }
        }
    }

    fn go_to(&mut self, line: u32) {
        if self.lines.last().is_some_and(|current| *current != line) {
            self.text.push('\n');
            self.lines.push(line);
        }
    }
}

/// How many tokens there are, with those in brackets.
pub fn count(tokens: &[Token]) -> usize {
    tokens.iter().map(|token| 1 + count(token.inside().unwrap_or_default())).sum()
}

impl Token {
    fn new(tree: TokenTree, source_line: &dyn Fn(usize) -> u32) -> Self {
        let lines = source_line(tree.span().start().line)..=source_line(tree.span().end().line);
        let kind = match tree {
            TokenTree::Ident(word) => TokenKind::Word(word.to_string().into()),
            TokenTree::Punct(punctuation) => TokenKind::Punctuation(punctuation.as_char(), punctuation.spacing()),
            TokenTree::Literal(literal) => TokenKind::Literal(literal.to_string().into()),
            TokenTree::Group(group) => {
                let inside = group.stream().into_iter().map(|tree| Self::new(tree, source_line));
                TokenKind::Group(group.delimiter(), inside.collect())
            }
        };
        Self { kind, lines }
    }

    pub fn line(&self) -> u32 {
        *self.lines.start()
    }

    /// The identifier or keyword that it is.
    pub fn word(&self) -> Option<&str> {
        match &self.kind {
            TokenKind::Word(word) => Some(word.trim_start_matches("r#")),
            _ => None,
        }
    }

    pub fn is_word(&self, word: &str) -> bool {
        self.word() == Some(word)
    }

    pub fn is(&self, punctuation: char) -> bool {
        matches!(self.kind, TokenKind::Punctuation(found, _) if found == punctuation)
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
