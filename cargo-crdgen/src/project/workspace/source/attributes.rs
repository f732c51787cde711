//! Attributes, and the options inside them.

use super::fragments::Fragment;
use super::tokens::{self, Token};
use crate::project::workspace::Gate;

/// `name`, `name = value` or `name(arguments)`: an attribute, or one of its options.
#[derive(Clone, Debug)]
pub struct Attribute {
    /// The last part of its path.
    pub name: String,
    /// The value, or what is in the brackets.
    pub arguments: Vec<Token>,
    /// That of the `cfg_attr` that it is in.
    pub condition: Gate,
    pub line: u32,
}

impl Attribute {
    /// Reads what is inside `#[...]`. A `cfg_attr` gives the attributes in it, and a doc comment gives none.
    pub fn parse(tokens: &[Token]) -> Vec<Self> {
        Self::read(tokens, &Gate::default()).map(Self::unfold).unwrap_or_default()
    }

    /// The entries of its list.
    pub fn options(&self) -> Vec<Self> {
        Fragment::list(&self.arguments).iter().filter_map(|entry| Self::read(&entry.tokens, &self.condition)).collect()
    }

    /// The strings that it gives: one for `rename = "a"`, and two for `rename(serialize = "a", deserialize = "b")`.
    pub fn strings(&self) -> impl Iterator<Item = &str> {
        self.arguments.iter().filter_map(Token::string)
    }

    /// Its value as code, whether or not that is quoted: `status = "Status"`, `status = Status`.
    pub fn code(&self) -> Vec<Token> {
        match self.strings().next() {
            Some(quoted) => tokens::of_text(quoted).unwrap_or_default(),
            None => self.arguments.clone(),
        }
    }

    fn read(tokens: &[Token], condition: &Gate) -> Option<Self> {
        let path_length = tokens.iter().take_while(|token| token.word().is_some() || token.is(':')).count();
        let (path, rest) = tokens.split_at(path_length);
        let arguments = match rest {
            [equals, value @ ..] if equals.is('=') => value,
            [list] => list.inside()?,
            _ => &[],
        };
        let name = path.last()?;
        Some(Self {
            name: name.word()?.to_owned(),
            arguments: arguments.to_vec(),
            condition: condition.clone(),
            line: name.line(),
        })
    }

    fn unfold(self) -> Vec<Self> {
        match self.name.as_str() {
            "doc" => Vec::new(),
            "cfg_attr" => {
                let entries = Fragment::list(&self.arguments);
                let Some((first, attributes)) = entries.split_first() else { return Vec::new() };
                let condition = self.condition.and(&Gate::of(&tokens::to_text(&first.tokens)));
                let attributes = attributes.iter().filter_map(|entry| Self::read(&entry.tokens, &condition));
                attributes.flat_map(Self::unfold).collect()
            }
            _ => vec![self],
        }
    }
}
