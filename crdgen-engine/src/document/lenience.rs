//! YAML that clients read and our parser, which follows the standard, refuses.
//!
//! Each such place is respelled with as many bytes, so that offsets hold, and the text is parsed again.

use std::borrow::Cow;

use super::Style;

/// Stands for `\'` while the parser reads a string. It takes two bytes too, and Unicode has not assigned it.
const ESCAPED_APOSTROPHE: &str = "\u{7fb}";

/// A spelling that only clients read.
#[derive(Clone, Copy)]
pub enum Lenience {
    /// A comment with no space before it, as in `"a"#b`.
    TouchingComment,
    /// `\'` in double quotes.
    EscapedApostrophe,
    /// A `-` alone in brackets, as in `[+, -]`.
    LoneDash,
    /// A line in brackets that is indented with tabs, as pasted JSON may be.
    TabInBrackets,
}

impl Lenience {
    /// Respells the place of `text` at which the parser stopped. Gives false if it is not of this kind.
    pub fn respell(self, text: &mut String, offset: usize) -> bool {
        let start = match self {
            Lenience::TabInBrackets => text[..offset].trim_end_matches([' ', '\t']).len(),
            _ => offset,
        };
        let rest = &text[start..];
        let respelled = match self {
            Lenience::TouchingComment if rest.starts_with('#') => " ".repeat(line_length(rest)),
            Lenience::EscapedApostrophe if rest.starts_with('"') => without_escaped_apostrophes(rest),
            Lenience::LoneDash if rest.starts_with('-') => "_".to_owned(),
            Lenience::TabInBrackets => " ".repeat(rest.len() - rest.trim_start_matches([' ', '\t']).len()),
            _ => return false,
        };
        let is_changed = !rest.starts_with(&respelled);
        text.replace_range(start..start + respelled.len(), &respelled);
        is_changed
    }
}

/// The scalar that the parser read as `parsed` and that is `written` so in the file.
pub fn restore<'a>(parsed: Cow<'a, str>, written: &str, style: Style) -> Cow<'a, str> {
    match style {
        Style::Plain if written == "-" => Cow::Borrowed("-"),
        Style::DoubleQuoted if written.contains("\\'") => parsed.replace(ESCAPED_APOSTROPHE, "'").into(),
        _ => parsed,
    }
}

/// Respells what kubectl drops when it splits a file at `---`: a comment that touches the dashes, and the byte order
/// mark that joining files leaves at the start of each.
pub fn tidy_separators(text: &str) -> Cow<'_, str> {
    let mut tidy = Cow::Borrowed(text);
    if text.contains('\u{feff}') {
        tidy = text.replace("---\n\u{feff}", "---\n\n\n\n").replace("---\r\n\u{feff}", "---\r\n\n\n\n").into();
    }
    for offset in memchr::memmem::find_iter(text.as_bytes(), "---#")
        .filter(|offset| *offset == 0 || text[..*offset].ends_with('\n'))
    {
        Lenience::TouchingComment.respell(tidy.to_mut(), offset + "---".len());
    }
    tidy
}

fn line_length(text: &str) -> usize {
    text.find(['\r', '\n']).unwrap_or(text.len())
}

/// The string in double quotes that `text` starts with, up to its closing quote.
fn without_escaped_apostrophes(text: &str) -> String {
    let mut respelled = String::from('"');
    let mut characters = text.chars().skip(1);
    while let Some(character) = characters.next().filter(|character| *character != '"') {
        if character != '\\' {
            respelled.push(character);
            continue;
        }
        match characters.next() {
            Some('\'') => respelled.push_str(ESCAPED_APOSTROPHE),
            escaped => respelled.extend(std::iter::once('\\').chain(escaped)),
        }
    }
    respelled
}
