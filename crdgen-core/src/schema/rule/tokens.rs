//! A rule's text as tokens, which any text can be split into.

pub fn is_word(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

/// `text` with each use of `from`, which is a variable or a field of one, replaced.
pub fn substitute(text: &str, from: &str, to: &str) -> String {
    let (all, wanted): (Vec<&str>, Vec<&str>) = (tokens(text).collect(), tokens(from).collect());
    let (mut out, mut at) = (String::new(), 0);
    while let Some(token) = all.get(at) {
        let is_use = all[at..].starts_with(&wanted) && !out.trim_end().ends_with('.');
        out.push_str(if is_use { to } else { token });
        at += if is_use { wanted.len() } else { 1 };
    }
    out
}

pub fn contains(text: &str, expression: &str) -> bool {
    substitute(text, expression, "") != tokens(text).collect::<String>()
}

/// Words, string literals and single characters. Comments are left out.
pub fn tokens(mut text: &str) -> impl Iterator<Item = &str> {
    let mut is_raw = false;
    std::iter::from_fn(move || {
        if text.starts_with("//") {
            text = &text[text.find('\n').unwrap_or(text.len())..];
        }
        let length = match text.chars().next()? {
            '\'' | '"' => literal_length(text, is_raw),
            c if is_word(c) => text.find(|c| !is_word(c)).unwrap_or(text.len()),
            c => c.len_utf8(),
        };
        let token;
        (token, text) = text.split_at(length);
        is_raw = ["r", "br"].iter().any(|prefix| token.eq_ignore_ascii_case(prefix));
        Some(token)
    })
}

fn literal_length(text: &str, is_raw: bool) -> usize {
    let quote = if text.starts_with("'''") || text.starts_with("\"\"\"") { &text[..3] } else { &text[..1] };
    let mut characters = text.char_indices().skip(quote.len());
    while let Some((at, c)) = characters.next() {
        if text[at..].starts_with(quote) {
            return at + quote.len();
        } else if c == '\\' && !is_raw {
            characters.next();
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_variable_is_renamed() {
        let text = r#"self.self + 'self \' self' + r"\" + self + myself + '''it's self''' // self"#;
        assert_eq!(substitute(text, "self", "x"), r#"x.self + 'self \' self' + r"\" + x + myself + '''it's self''' "#);
    }

    #[test]
    fn any_text_can_be_rewritten() {
        let mut random = fastrand::Rng::with_seed(1);
        let pieces = ["'", "\"", "\\", "r", "é", "self", ".", "/", "\n", " "];
        for _ in 0..2000 {
            let text: String = (0..random.usize(..12)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            assert!(text.contains("//") || substitute(&text, "self", "self") == text, "{text}");
        }
    }
}
