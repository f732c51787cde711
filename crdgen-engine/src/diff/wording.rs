//! Values and lists as a message shows them.

use serde_json::Value;

/// The most characters of a value, and the most items of a list, that a message shows.
const SHOWN_CHARACTERS: usize = 100;
const SHOWN_ITEMS: usize = 8;

/// A value as JSON, shortened if it is long.
pub fn show(value: &Value) -> String {
    shorten(&value.to_string())
}

/// A value as JSON, unless it is long.
pub fn show_whole(value: &Value) -> Option<String> {
    Some(value.to_string()).filter(|text| text.chars().nth(SHOWN_CHARACTERS).is_none())
}

/// Two different values as JSON. If they are long, each starts shortly before where they part.
pub fn show_apart(a: &Value, b: &Value) -> [String; 2] {
    let texts = [a, b].map(Value::to_string);
    let shared = texts[0].chars().zip(texts[1].chars()).take_while(|(a, b)| a == b).count();
    let is_long = show_whole(a).is_none() || show_whole(b).is_none();
    let skipped = if is_long { shared.saturating_sub(SHOWN_CHARACTERS / 4) } else { 0 };
    let lead = if skipped > 0 { "…" } else { "" };
    texts.map(|text| format!("{lead}{}", shorten(&text.chars().skip(skipped).collect::<String>())))
}

/// `text` on one line, shortened if it is long.
pub fn shorten(text: &str) -> String {
    let line = text.lines().map(str::trim).collect::<Vec<_>>().join(" ");
    match line.char_indices().nth(SHOWN_CHARACTERS) {
        Some((end, _)) => format!("{}…", &line[..end]),
        None => line,
    }
}

/// `a, b and c`.
pub fn and_list(items: impl IntoIterator<Item = String>) -> String {
    let mut items: Vec<String> = items.into_iter().collect();
    if items.len() > SHOWN_ITEMS + 1 {
        let more = items.drain(SHOWN_ITEMS..).count();
        items.push(format!("{more} more"));
    }
    crate::markdown::joined(items, "and")
}
