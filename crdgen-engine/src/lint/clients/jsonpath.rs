//! The JSONPath dialect in which the server reads a printer column's path.

use crdgen_core::crd::JsonType;

/// How deep filters and bracketed names may nest. The dialect itself cannot nest a filter at all.
const DEEPEST: usize = 16;

/// One step of a path.
#[derive(Clone, Debug, PartialEq)]
pub enum Selector {
    /// `.name`, or `['name']`.
    Field(String),
    /// `[0]`, `[1:3]` or `[*]`.
    Items,
    /// `.*`.
    Wildcard,
    /// `[?(left operator right)]`. The operator is empty when the filter only tests that `left` exists.
    Filter { left: Vec<Selector>, operator: String, right: Vec<Selector> },
    /// A string, number or boolean.
    Literal(JsonType),
    /// A bare word, which selects nothing.
    Word(String),
    /// `..` or a union, which may select anything.
    Anything,
}

/// Parses `path`, or says why the server cannot.
pub fn parse(path: &str) -> Result<Vec<Selector>, String> {
    parse_nested(path, 0)
}

fn parse_nested(path: &str, depth: usize) -> Result<Vec<Selector>, String> {
    if depth > DEEPEST {
        return Err("it nests too deeply".to_owned());
    }
    let (mut rest, mut selectors) = (path, Vec::new());
    // The server puts the path in braces, so a closing one ends it early.
    while let Some(first) = rest.chars().next().filter(|first| *first != '}') {
        let after = &rest[first.len_utf8()..];
        rest = match first {
            '[' if after.starts_with("?(") => filter(&after[2..], depth, &mut selectors)?,
            '[' => {
                let (inside, after) = after.split_once(']').ok_or("a `[` is not closed")?;
                selectors.extend(bracket(inside, depth)?);
                after
            }
            '.' if after.starts_with("...") => return Err("`..` follows `..`".to_owned()),
            '.' if after.starts_with('.') => {
                selectors.push(Selector::Anything);
                if after[1..].starts_with(is_word_character) { after } else { &after[1..] }
            }
            '.' => {
                let (name, after) = field(after)?;
                selectors.push(if name == "*" { Selector::Wildcard } else { Selector::Field(name.replace('\\', "")) });
                after
            }
            ' ' | '@' | '$' => after,
            '"' | '\'' => {
                selectors.push(Selector::Literal(JsonType::String));
                &after[closing_quote(after, first).ok_or("a quote is not closed")? + 1..]
            }
            '+' | '-' | '0'..='9' => {
                let after = after.trim_start_matches(|next: char| next == '.' || next.is_ascii_digit());
                let number = &rest[..rest.len() - after.len()];
                number.parse::<f64>().map_err(|_| format!("`{number}` is not a number"))?;
                selectors.push(Selector::Literal(if number.contains('.') {
                    JsonType::Number
                } else {
                    JsonType::Integer
                }));
                after
            }
            _ if is_word_character(first) => {
                let (word, after) = rest.split_at(rest.find(ends_name).unwrap_or(rest.len()));
                let is_boolean = matches!(word, "true" | "false");
                selectors.push(if is_boolean {
                    Selector::Literal(JsonType::Boolean)
                } else {
                    Selector::Word(word.to_owned())
                });
                after
            }
            _ => return Err(format!("`{}` has no meaning here", first.escape_debug())),
        };
    }
    Ok(selectors)
}

fn is_word_character(character: char) -> bool {
    character == '_' || character.is_alphanumeric()
}

fn ends_name(character: char) -> bool {
    " \t\r\n.,[]$@{}".contains(character)
}

/// Splits a field's name from what follows it. A backslash protects the next character.
fn field(text: &str) -> Result<(&str, &str), String> {
    let mut characters = text.char_indices();
    while let Some((position, character)) = characters.next() {
        if character == '\\' {
            characters.next().ok_or("it ends in a backslash")?;
        } else if ends_name(character) {
            return Ok(text.split_at(position));
        }
    }
    Ok((text, ""))
}

fn closing_quote(text: &str, quote: char) -> Option<usize> {
    text.match_indices(quote).map(|(position, _)| position).find(|position| !text[..*position].ends_with('\\'))
}

fn bracket(inside: &str, depth: usize) -> Result<Vec<Selector>, String> {
    if inside.contains(',') {
        inside.split(',').try_for_each(|part| bracket(part.trim_matches(' '), depth).map(drop))?;
        return Ok(vec![Selector::Anything]);
    }
    // A quoted name is read as a path of its own, so the dots in it still separate fields.
    if let Some(name) = inside.strip_prefix('\'').and_then(|name| name.strip_suffix('\''))
        && !name.contains('\'')
    {
        return parse_nested(&format!(".{name}"), depth + 1);
    }
    let is_index = |part: &str| part.is_empty() || (!part.starts_with('+') && part.parse::<i64>().is_ok());
    if inside == "*" || (inside.split(':').count() <= 3 && inside.split(':').all(is_index)) {
        return Ok(vec![Selector::Items]);
    }
    Err(format!("`[{inside}]` is not an index, a range or a name in single quotes"))
}

/// Reads a filter from just after its `[?(`, and returns what follows it.
fn filter<'a>(text: &'a str, depth: usize, selectors: &mut Vec<Selector>) -> Result<&'a str, String> {
    const UNCLOSED: &str = "a filter is not closed by `)]`";
    // Only the first quoted string can hide a parenthesis.
    let mut from = text.find(['"', '\'', ')']).ok_or(UNCLOSED)?;
    if let Some(quote) = text[from..].chars().next().filter(|first| *first != ')') {
        from += 1 + closing_quote(&text[from + 1..], quote).ok_or(UNCLOSED)?;
    }
    let (test, after) = text.split_at(from + text[from..].find(')').ok_or(UNCLOSED)?);
    let after = after.strip_prefix(")]").ok_or(UNCLOSED)?;

    let is_operator = |character: char| "!<>=".contains(character);
    let (left, comparison) = test.split_at(test.find(is_operator).unwrap_or(test.len()));
    let right = comparison.trim_start_matches(is_operator);
    let operator = comparison[..comparison.len() - right.len()].to_owned();
    if !operator.is_empty() && (left.is_empty() || right.is_empty()) {
        return Err(format!("`{operator}` lacks an operand"));
    }
    let (left, right) = (parse_nested(left, depth + 1)?, parse_nested(right, depth + 1)?);
    selectors.push(Selector::Filter { left, operator, right });
    Ok(after)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_dot_separates_fields_even_in_brackets_unless_it_is_escaped() {
        let fields = |names: &[&str]| Ok(names.iter().map(|name| Selector::Field((*name).to_owned())).collect());
        assert_eq!(parse(".labels['a.b/c']"), fields(&["labels", "a", "b/c"]));
        assert_eq!(parse(r".labels.a\.b/c"), fields(&["labels", "a.b/c"]));
    }

    #[test]
    fn agrees_with_the_server_on_what_parses() {
        for path in [".a[-1:]", ".a[*].b", ".a[?(@.b == 'x)')].c", ".a[?(@.b)]", "..a", ".a['b','c']", ".a[?(@.b=1)]"] {
            assert!(parse(path).is_ok(), "{path}");
        }
        for path in [".a[0", ".a[b]", ".a[\"b\"]", ".a[?(@.b==1 && @.c==2)]", ".a[?(@.b==1]", ".a,.b", ".a | b", ".a]"]
        {
            assert!(parse(path).is_err(), "{path}");
        }
    }

    #[test]
    fn any_text_gives_a_bounded_path_or_a_reason() {
        let pieces = [".", "[", "]", "[?(", ")]", ")", "'", "\"", "\\", "é", "=", ",", ":", "1", "-", " ", "@", "*"];
        for number in 0..pieces.len().pow(4) {
            let path: String = (0..4).map(|place| pieces[number / pieces.len().pow(place) % pieces.len()]).collect();
            match parse(&path) {
                Ok(selectors) => assert!(selectors.len() <= path.len(), "{path}"),
                Err(reason) => assert!(!reason.is_empty(), "{path}"),
            }
        }
    }
}
