//! The tokens of an expression, and the faults that show at that level.

use std::borrow::Cow;

use cel::ParseError;
use cel::parser::pratt_parser::{Lexer, Token, TokenKind};

use crate::server::cel::Error;

/// The longest expression that the server parses, in characters.
const MAX_LENGTH: usize = 100_000;

/// Splits `text` into tokens, without spaces and comments.
pub(super) fn read(text: &str) -> Result<Vec<Token>, Error> {
    if text.len() > MAX_LENGTH && text.chars().count() > MAX_LENGTH {
        return Err(Error::limit(0, format!("the expression is longer than {MAX_LENGTH} characters")));
    }
    let mut lexer = Lexer::new(text);
    let mut tokens = Vec::with_capacity(text.len() / 3);
    loop {
        let token = lexer.lex();
        let rest = &text[token.start..];
        match token.kind {
            TokenKind::TokEnd => return Ok(tokens),
            TokenKind::TokWhitespace | TokenKind::TokComment => {}
            TokenKind::TokError => {
                let message = lexer.get_error().map_or("unexpected character", |error| &error.message);
                return Err(Error::syntax(token.start, message));
            }
            // Two spellings that the crate reads and the server does not.
            TokenKind::TokBytes if rest.starts_with(['r', 'R']) => {
                return Err(Error::syntax(token.start, "raw bytes start with `br`"));
            }
            TokenKind::TokInt | TokenKind::TokUint if rest.starts_with("0X") => {
                return Err(Error::syntax(token.start, "a hexadecimal number starts with `0x`"));
            }
            _ => tokens.push(token),
        }
    }
}

/// Blanks the comma of `[,]` and `{,}`, which the server reads and the crate does not.
pub(super) fn without_lone_commas<'t>(text: &'t str, tokens: &[Token]) -> Cow<'t, str> {
    use TokenKind::{TokComma, TokLeftBrace, TokLeftBracket, TokRightBrace, TokRightBracket};
    let mut text = Cow::Borrowed(text);
    for [open, comma, close] in tokens.array_windows() {
        if let (TokLeftBracket, TokComma, TokRightBracket) | (TokLeftBrace, TokComma, TokRightBrace) =
            (open.kind, comma.kind, close.kind)
        {
            text.to_mut().replace_range(comma.start..comma.end, " ");
        }
    }
    text
}

/// Rewords one of the parser's errors, with advice for habits from other languages.
pub(super) fn explain(text: &str, tokens: &[Token], error: &ParseError) -> Error {
    let (line, column) = (error.pos.0.unsigned_abs(), error.pos.1.unsigned_abs());
    let line_start: usize = text.split_inclusive('\n').take(line - 1).map(str::len).sum();
    let at = text.floor_char_boundary(line_start + column.saturating_sub(1));
    let found = tokens.iter().find(|token| token.start == at).map(|token| &text[token.start..token.end]);
    let message = match found {
        None => "the expression ends too early".to_owned(),
        Some(token) if error.msg.contains("mismatched input") || error.msg == "unexpected token" => {
            format!("unexpected `{}`", &token[..token.floor_char_boundary(40)])
        }
        Some(_) => error.msg.clone(),
    };
    let help = match found.unwrap_or_default() {
        "=" => "compare with `==`",
        "and" | "AND" => "write `&&`",
        "or" | "OR" => "write `||`",
        "not" => "negate with `!`, as in `!(a in b)`",
        ">" if text[..at].ends_with('<') => "write `!=`",
        "if" | "else" | "then" => "write a condition as `a ? b : c`",
        "in" | "true" | "false" | "null" if text[..at].ends_with('.') => {
            "a field with this name is written between double underscores, as in `self.__in__`"
        }
        _ if error.msg.contains("unescape") => r"double each backslash, or use a raw string such as `r'\d+'`",
        _ if error.msg.contains("has()") => {
            "`has` takes a field, as in `has(self.name)`; test a map key with `'key' in self`"
        }
        _ if error.msg.contains('`') => {
            "escape the name instead: `-` is `__dash__`, `.` is `__dot__` and `/` is `__slash__`"
        }
        _ => return Error::syntax(at, message),
    };
    Error::syntax(at, message).help(help)
}
