//! A rule's `fieldPath`: steps of `.name` or `['name']` from the schema that has the rule.

use serde_json::Value;

use super::types::shape::MAX_SUGGESTED;
use super::{Error, Problem, did_you_mean};
use crate::crd::SchemaPath;
use crate::crd::cel_names::unescape;

/// Why the server refuses `text` as the `fieldPath` of a rule on `schema`. `path` is where `text` is written.
pub fn check_field_path(text: &str, schema: &Value, path: &SchemaPath) -> Option<Problem> {
    follow(text, schema).err().map(|error| Problem::within(path.clone(), text, error))
}

fn follow(text: &str, mut schema: &Value) -> Result<(), Error> {
    let mut tokens = Tokens { text, at: 0 };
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
        let properties = schema["properties"].as_object().filter(|properties| !properties.is_empty());
        schema = match (properties, &schema["additionalProperties"]) {
            (Some(properties), _) if let Some(property) = properties.get(&name) => property,
            (None, values) if !values.is_null() => values,
            _ => {
                let few = properties.filter(|properties| properties.len() <= MAX_SUGGESTED);
                let names = few.into_iter().flat_map(|properties| properties.keys()).map(String::as_str);
                let mut dotted = names.clone().filter(|known| known.contains('.') && text[at..].starts_with(known));
                let plain = unescape(&name).and_then(|plain| names.clone().find(|known| *known == plain));
                let help = match plain.or_else(|| dotted.next()) {
                    Some(plain) => Some(format!("write `['{plain}']`")),
                    None => did_you_mean(&name, names),
                };
                return Err(Error::syntax(
                    at,
                    format!("`fieldPath` names `{name}`, which the schema does not declare"),
                )
                .maybe_help(help));
            }
        };
    }
    Ok(())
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
