//! Writes a value on one line, so that it fits anywhere in a YAML or JSON file.

use crdgen_core::crd::Located;
use serde_json::Value;

use crate::document::to_yaml;

/// `value` in flow style.
pub fn value(value: &Value, is_json: bool) -> String {
    match value {
        Value::String(text) => string(text, is_json),
        Value::Array(items) => {
            format!("[{}]", items.iter().map(|item| self::value(item, is_json)).collect::<Vec<String>>().join(", "))
        }
        Value::Object(_) => {
            let members = Located::root(value).members().map(|(name, node)| member(name, node.value, is_json));
            format!("{{{}}}", members.collect::<Vec<String>>().join(", "))
        }
        scalar => to_yaml(scalar).trim_end().to_owned(),
    }
}

/// `name: value`.
pub fn member(name: &str, value: &Value, is_json: bool) -> String {
    format!("{}: {}", string(name, is_json), self::value(value, is_json))
}

fn string(text: &str, is_json: bool) -> String {
    let is_word = text.chars().all(|character| character.is_ascii_alphanumeric() || "-./".contains(character));
    if is_word && !is_json {
        return to_yaml(&text.into()).trim_end().to_owned();
    }
    // JSON leaves these as they are, and YAML does not read them so.
    let spell = |character: char| match character {
        '\u{7f}'..='\u{9f}' | '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}' => {
            format!("\\u{:04x}", character as u32)
        }
        _ => character.to_string(),
    };
    Value::from(text).to_string().chars().map(spell).collect()
}
