//! Tokens split into items, fields and variants.

use super::attributes::Attribute;
use super::tokens::{Token, to_text};
use crate::project::workspace::Gate;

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

    /// What is in the brackets that it ends with.
    pub fn body(&self) -> Option<&[Token]> {
        self.tokens.last()?.inside()
    }

    /// The name of the struct or enum that it is.
    pub fn declares_type(&self) -> Option<&Token> {
        self.declares("struct").or_else(|| self.declares("enum"))
    }

    /// The name of the function, constant or static that it is.
    pub fn declares_value(&self) -> Option<&str> {
        let words = Vec::from_iter(self.after_visibility().iter().map_while(Token::word));
        let is_value = words.iter().any(|word| ["fn", "const", "static"].contains(word));
        words.last().copied().filter(|_| is_value)
    }

    /// The `Type` of `impl<..> Trait<..> for Type<..>`.
    pub fn implements(&self) -> Option<&str> {
        let (_, header) = self.tokens.split_first().filter(|(first, _)| first.is_word("impl"))?;
        let mut depth = 0;
        let outside_brackets = header.iter().take_while(|token| !token.is_word("where")).filter(|token| {
            depth += i32::from(token.is('<')) - i32::from(token.is('>'));
            depth <= 0
        });
        outside_brackets.filter_map(Token::word).last()
    }

    /// The name after `extern crate`.
    pub fn extern_crate(&self) -> Option<&str> {
        self.declares("extern").filter(|next| next.is_word("crate"))?;
        self.after_visibility().get(2)?.word()
    }

    /// The name and the rules of the macro that it defines.
    pub fn defines_macro(&self) -> Option<(&str, &[Token])> {
        match &self.tokens[..] {
            [keyword, _bang, name, rules, ..] if keyword.is_word("macro_rules") => {
                Some((name.word()?, rules.inside()?))
            }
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
