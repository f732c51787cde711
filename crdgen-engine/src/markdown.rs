//! Puts users' text into Markdown so that it stays text.
//!
//! Every function returns one line, which is safe as a paragraph, a heading, a list item or a table cell.

use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

/// Escapes `text`, but for its `code spans`, which stay code, and its web addresses, which become links.
pub(crate) fn inline(text: &str) -> String {
    let mut out = String::new();
    let mut rest = text.trim();
    while let Some((before, after)) = rest.split_once('`') {
        push_linked(&mut out, before);
        match after.split_once('`') {
            // A span that touched another would merge its backticks with ours.
            Some((span, after)) if !span.trim().is_empty() && !out.ends_with('`') => {
                out += &code(span);
                rest = after;
            }
            _ => {
                out += "&#96;";
                rest = after;
            }
        }
    }
    push_linked(&mut out, rest);
    out
}

/// Shows `text` in a fixed-width font.
pub(crate) fn code(text: &str) -> String {
    // Renderers disagree on how a pipe is escaped in a code span in a table, but all of them read entities.
    if text.trim().is_empty() || text.contains(|c: char| matches!(c, '`' | '|') || c.is_control()) {
        let entity = |c: char| match c {
            _ if c.is_control() => "&#32;".to_owned(),
            '<' | '>' | '&' | '|' | '`' => format!("&#{};", c as u32),
            '\\' | '*' | '_' | '[' | ']' | '~' | '$' => format!("\\{c}"),
            _ => c.to_string(),
        };
        return format!("<code>{}</code>", text.chars().map(entity).collect::<String>());
    }
    format!("`{text}`")
}

/// Renders a description: wrapped lines are joined, while paragraphs, list items and code keep their breaks.
pub(crate) fn prose(description: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    let mut sentence = String::new();
    let mut fenced = false;
    for line in description.trim().lines() {
        let words = line.trim();
        let fence = words.starts_with("```");
        let starts_line = fenced || fence || words.is_empty() || words.starts_with("- ") || words.starts_with("* ");
        if starts_line && !sentence.is_empty() {
            lines.push(inline(&std::mem::take(&mut sentence)));
        }
        if fence {
            fenced = !fenced;
        } else if words.is_empty() {
            lines.push(String::new());
        } else if fenced {
            let indent = line.len() - line.trim_start().len();
            lines.push("&nbsp;".repeat(indent) + &code(words));
        } else {
            sentence.extend([" ", words]);
        }
    }
    if !sentence.is_empty() {
        lines.push(inline(&sentence));
    }
    lines.dedup_by(|a, b| a.is_empty() && b.is_empty());
    lines.join("<br>")
}

/// `a, b and c`.
pub(crate) fn joined(items: impl IntoIterator<Item = String>, conjunction: &str) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} {conjunction} {last}", items.join(", ")) }
}

/// `clause` with a capital, unless it starts with code.
pub(crate) fn sentence(mut clause: String) -> String {
    clause.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
    clause
}

/// A backslash or an entity would become a part of an address, so each goes between `<` and `>`, where none is needed.
fn push_linked(out: &mut String, mut text: &str) {
    while let Some(address) = first_address(text) {
        let (before, after) = (&text[..address.start], &text[address.end..]);
        // rustdoc asks authors to write these brackets themselves.
        let (before, after) = before.strip_suffix('<').zip(after.strip_prefix('>')).unwrap_or((before, after));
        push_escaped(out, before);
        out.extend(["<", &text[address], ">"]);
        text = after;
    }
    push_escaped(out, text);
}

/// Where the first web address in `text` is, without the punctuation of the sentence around it.
fn first_address(text: &str) -> Option<Range<usize>> {
    static ADDRESS: LazyLock<Regex> = LazyLock::new(|| {
        let part = r#"(?:[!-~&&[^<>"|`\\()\[\]{}]]|\([[:word:]-]*\))"#;
        Regex::new(&format!(r"(?-u:\b)https?://[[:alnum:]]{part}*")).expect("the pattern is valid")
    });
    let found = ADDRESS.find(text)?;
    Some(
        found.start()..found.start() + found.as_str().trim_end_matches(['.', ',', ':', ';', '!', '?', '\'', '*']).len(),
    )
}

fn push_escaped(out: &mut String, text: &str) {
    let mut chars = text.chars().peekable();
    let mut only_digits = out.is_empty();
    while let Some(c) = chars.next() {
        let inside_word = out.ends_with(char::is_alphanumeric) && chars.peek().is_some_and(|c| c.is_alphanumeric());
        match c {
            '<' => *out += "&lt;",
            '>' => *out += "&gt;",
            '&' => *out += "&amp;",
            '|' => *out += "&#124;",
            '_' if inside_word => out.push(c),
            '\\' | '*' | '_' | '[' | ']' | '~' | '$' | '#' => out.extend(['\\', c]),
            '-' | '+' | '=' if out.is_empty() => out.extend(['\\', c]),
            '.' | ')' if only_digits && chars.peek().is_none_or(|c| c.is_whitespace()) => out.extend(['\\', c]),
            _ if c.is_control() => out.push(' '),
            _ => out.push(c),
        }
        only_digits &= c.is_ascii_digit();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_is_escaped() {
        assert_eq!(inline("<img src=x> [a](b) *c* a|b"), r"&lt;img src=x&gt; \[a\](b) \*c\* a&#124;b");
        assert_eq!(inline("# not a heading"), r"\# not a heading");
        assert_eq!(inline("1. not a list, max_surge 1.5"), r"1\. not a list, max_surge 1.5");
        assert_eq!(inline("two\nlines\u{1b}[0m"), r"two lines \[0m");
    }

    #[test]
    fn an_address_is_a_link_and_keeps_every_character() {
        for (text, markdown) in [
            ("See https://a.example/b_c_#d-e.", "See <https://a.example/b_c_#d-e>."),
            ("(http://a.example/~b?c=1&d=$e)", "(<http://a.example/~b?c=1&d=$e>)"),
            ("<https://a.example/B_(c)>, #1", r"<https://a.example/B_(c)>, \#1"),
            ("[a](https://b.example)", r"\[a\](<https://b.example>)"),
            ("https://a.example|<b>", "<https://a.example>&#124;&lt;b&gt;"),
            ("https://<host>/a", "https://&lt;host&gt;/a"),
        ] {
            assert_eq!(inline(text), markdown);
        }
    }

    #[test]
    fn code_spans_stay_code() {
        assert_eq!(inline("set `a<b>` or `x|y` ` end"), "set `a<b>` or <code>x&#124;y</code> &#96; end");
        assert_eq!(inline("`a``<b>`"), "`a`&#96;&lt;b&gt;&#96;");
    }

    #[test]
    fn a_description_becomes_one_line() {
        let text = "Wrapped\nline.\n\n\n- one\n- two\n```yaml\na:\n  b: 1\n```";
        assert_eq!(prose(text), r"Wrapped line.<br><br>\- one<br>\- two<br>`a:`<br>&nbsp;&nbsp;`b: 1`");
    }
}
