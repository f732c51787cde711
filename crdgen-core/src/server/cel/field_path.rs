//! A rule's `fieldPath`: steps of `.name` or `['name']` from the schema that has the rule.

use super::types::decl::MAX_SUGGESTED;
use super::{Error, Problem};
use crate::crd::cel_names::unescape;
use crate::crd::{FieldPath, Schema, SchemaPath};

/// Why the server refuses `text` as the `fieldPath` of a rule on `schema`. `path` is where `text` is written.
pub fn check_field_path(text: &str, schema: Schema<'_>, path: &SchemaPath) -> Option<Problem> {
    follow(text, schema).err().map(|error| Problem::within(path.clone(), text, error))
}

/// The field that `text` leads to, from a value with that schema.
pub(super) fn follow(text: &str, mut schema: Schema<'_>) -> Result<FieldPath, Error> {
    let (mut tokens, mut field) = (Tokens { text, at: 0 }, FieldPath::root());
    while let Some((start, token)) = tokens.next() {
        let malformed = |message| Error::syntax(start, message).help("write each step as `.name` or `['name']`");
        let (at, name) = match token {
            "." => tokens
                .next()
                .map(|(at, name)| (at, name.to_owned()))
                .ok_or_else(|| malformed("a name must follow `.`"))?,
            "[" => {
                let quoted = tokens.next().and_then(|(at, quoted)| Some((at, unquote(quoted)?)));
                let closed = quoted.filter(|_| tokens.next().is_some_and(|(_, close)| close == "]"));
                closed
                    .ok_or_else(|| malformed("brackets must hold a name in single quotes; a list cannot be indexed"))?
            }
            _ => return Err(malformed("a step must start with `.` or `[`")),
        };
        field = if schema.has_properties() { field.field(&name) } else { field.key(&name) };
        schema = schema.follow(&name).ok_or_else(|| undeclared(&name, schema, at, text))?;
    }
    Ok(field)
}

/// The error for the step `name`, which is at `at` in `text` and leads nowhere from `schema`.
fn undeclared(name: &str, schema: Schema<'_>, at: usize, text: &str) -> Error {
    let error = Error::syntax(at, format!("`fieldPath` names `{name}`, which the schema does not declare"));
    if schema.property_count() > MAX_SUGGESTED {
        return error;
    }
    let names = || schema.properties().map(|(known, _)| known);
    let unescaped = unescape(name).and_then(|plain| names().find(|known| *known == plain));
    let dotted = || names().find(|known| known.contains('.') && text[at..].starts_with(known));
    match unescaped.or_else(dotted) {
        Some(plain) => error.help(format!("write `['{plain}']`")),
        None => error.guess(name, names()),
    }
}

/// Splits at `.`, `[` and `]`, except inside single quotes.
struct Tokens<'t> {
    text: &'t str,
    at: usize,
}

impl<'t> Iterator for Tokens<'t> {
    type Item = (usize, &'t str);

    fn next(&mut self) -> Option<Self::Item> {
        let (start, rest) = (self.at, &self.text[self.at..]);
        let length = match rest.as_bytes() {
            [] => return None,
            [b'\'', ..] => {
                rest.as_bytes().array_windows().position(|[a, b]| *a != b'\\' && *b == b'\'').map(|end| end + 2)
            }
            _ => rest.find(['.', '[', ']']).map(|end| end.max(1)),
        };
        self.at += length.unwrap_or(rest.len());
        Some((start, &self.text[start..self.at]))
    }
}

fn unquote(quoted: &str) -> Option<String> {
    let mut characters = quoted.strip_prefix('\'')?.strip_suffix('\'')?.chars();
    let mut name = String::new();
    while let Some(character) = characters.next() {
        name.push(match character {
            '\\' => "\x07\x08\x0c\n\r\t\x0b'\\".chars().nth("abfnrtv'\\".find(characters.next().unwrap_or('\\'))?)?,
            plain => plain,
        });
    }
    Some(name)
}
