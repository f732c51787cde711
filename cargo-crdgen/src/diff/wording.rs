//! Values and lists as a message shows them.

use serde_json::Value;

/// The most characters of a value, and the most items of a list, that a message shows.
const SHOWN_CHARACTERS: usize = 100;
const SHOWN_ITEMS: usize = 8;

/// A value as JSON, shortened if it is long.
pub fn show(value: &Value) -> String {
    shorten(&value.to_string())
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
