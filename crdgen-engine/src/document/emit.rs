//! Canonical YAML: the same bytes for the same value, read alike by YAML 1.1 and 1.2.

use std::fmt::Write;

use crdgen_core::crd::SchemaPath;
use serde_json::{Map, Number, Value};

use super::{key_order, scalar};

/// Readers look only this far for the colon after a key.
const LONGEST_SIMPLE_KEY: usize = 1000;

/// Past this indentation, a list or object is written on one line. Otherwise the output would grow with the product of a
/// value's size and its depth.
const DEEPEST_INDENT: usize = 256;

/// What to do with `{{` in text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Braces {
    /// Write it as it is.
    Keep,
    /// Escape it, so that a Go template engine passes the file through unchanged.
    Escape,
}

/// One YAML document, with no `---`.
///
/// ```
/// let value = serde_json::json!({"enum": ["on", "1.0"], "type": "string"});
/// assert_eq!(crdgen_engine::document::to_yaml(&value), "type: string\nenum:\n- \"on\"\n- \"1.0\"\n");
/// ```
pub fn to_yaml(value: &Value) -> String {
    to_yaml_with(value, Braces::Keep)
}

/// [`to_yaml`], with a choice about `{{`.
pub fn to_yaml_with(value: &Value, braces: Braces) -> String {
    let mut emitter = Emitter { out: String::new(), braces };
    emitter.value(value, &SchemaPath::root(), 0);
    emitter.out
}

struct Emitter {
    out: String,
    braces: Braces,
}

impl Emitter {
    /// Writes `value` from the current column to the end of a line. Its further lines are indented by `indent`.
    fn value(&mut self, value: &Value, path: &SchemaPath, indent: usize) {
        match value {
            _ if indent > DEEPEST_INDENT => self.flow(value, path),
            Value::Object(members) if !members.is_empty() => return self.object(members, path, indent),
            Value::Array(items) if !items.is_empty() => return self.list(items, path, indent),
            Value::String(text) if self.fits_block(text) => return self.block(text, indent.max(2)),
            Value::String(text) => self.inline(text),
            Value::Number(number) => self.out.push_str(&spell_number(number)),
            other => self.out.push_str(&other.to_string()),
        }
        self.out.push('\n');
    }

    fn object(&mut self, members: &Map<String, Value>, path: &SchemaPath, indent: usize) {
        for (position, (name, value)) in in_order(members, path).into_iter().enumerate() {
            self.indent(if position == 0 { 0 } else { indent });
            let start = self.out.len();
            self.inline(name);
            if self.out.len() - start > LONGEST_SIMPLE_KEY {
                self.out.insert_str(start, "? ");
                self.out.push('\n');
                self.indent(indent);
            }
            let (inner, on_next_line) = match value {
                Value::Object(members) => (indent + 2, !members.is_empty()),
                Value::Array(items) => (indent, !items.is_empty()),
                _ => (indent + 2, false),
            };
            self.out.push_str(if on_next_line { ":\n" } else { ": " });
            self.indent(if on_next_line { inner } else { 0 });
            self.value(value, &path.child(name), inner);
        }
    }

    fn list(&mut self, items: &[Value], path: &SchemaPath, indent: usize) {
        for (index, item) in items.iter().enumerate() {
            self.indent(if index == 0 { 0 } else { indent });
            self.out.push_str("- ");
            self.value(item, &path.index(index), indent + 2);
        }
    }

    /// Writes `value` in brackets and quotes, with no line break.
    fn flow(&mut self, value: &Value, path: &SchemaPath) {
        match value {
            Value::Object(members) => {
                self.out.push('{');
                for (position, (name, member)) in in_order(members, path).into_iter().enumerate() {
                    self.out.push_str(if position == 0 { "" } else { ", " });
                    let start = self.out.len();
                    self.double_quoted(name);
                    if self.out.len() - start > LONGEST_SIMPLE_KEY {
                        self.out.insert_str(start, "? ");
                    }
                    self.out.push_str(": ");
                    self.flow(member, &path.child(name));
                }
                self.out.push('}');
            }
            Value::Array(items) => {
                self.out.push('[');
                for (index, item) in items.iter().enumerate() {
                    self.out.push_str(if index == 0 { "" } else { ", " });
                    self.flow(item, &path.index(index));
                }
                self.out.push(']');
            }
            Value::String(text) => self.double_quoted(text),
            Value::Number(number) => self.out.push_str(&spell_number(number)),
            other => self.out.push_str(&other.to_string()),
        }
    }

    fn indent(&mut self, width: usize) {
        self.out.extend(std::iter::repeat_n(' ', width));
    }

    fn is_literal(&self, text: &str) -> bool {
        (self.braces == Braces::Keep || !text.contains("{{")) && text.chars().all(is_printable)
    }

    /// Text of several lines that needs no indentation indicator, and that an editor's trimming would not change.
    fn fits_block(&self, text: &str) -> bool {
        text.trim_end_matches('\n').contains('\n')
            && !text.starts_with(char::is_whitespace)
            && !text.ends_with("\n\n")
            && text.split('\n').all(|line| self.is_literal(line) && !line.ends_with(char::is_whitespace))
    }

    fn block(&mut self, text: &str, indent: usize) {
        self.out.push_str(if text.ends_with('\n') { "|\n" } else { "|-\n" });
        for line in text.lines() {
            self.indent(if line.is_empty() { 0 } else { indent });
            self.out.extend([line, "\n"]);
        }
    }

    fn inline(&mut self, text: &str) {
        if self.is_literal(text) && can_be_plain(text) {
            return self.out.push_str(text);
        }
        if self.is_literal(text) && text.contains(['"', '\\']) {
            return self.out.extend(["'", &text.replace('\'', "''"), "'"]);
        }
        self.double_quoted(text);
    }

    fn double_quoted(&mut self, text: &str) {
        self.out.push('"');
        for character in text.chars() {
            match character {
                '"' | '\\' => self.out.extend(['\\', character]),
                '\n' => self.out.push_str("\\n"),
                '\t' => self.out.push_str("\\t"),
                '{' if self.braces == Braces::Escape && self.out.ends_with('{') => self.out.push_str("\\x7b"),
                _ if is_printable(character) => self.out.push(character),
                _ => write!(self.out, "\\u{:04X}", character as u32).unwrap_or_default(),
            }
        }
        self.out.push('"');
    }
}

/// The members of the object at `path`, in the order that people expect.
fn in_order<'a>(members: &'a Map<String, Value>, path: &SchemaPath) -> Vec<(&'a String, &'a Value)> {
    let mut members: Vec<(&String, &Value)> = members.iter().collect();
    members.sort_by_cached_key(|(name, _)| (if path.holds_names() { 0 } else { key_order::rank(name) }, *name));
    members
}

/// Whether every reader takes `character` as itself. YAML 1.1 breaks lines at U+2028 and U+2029 too.
fn is_printable(character: char) -> bool {
    !character.is_control() && !matches!(character, '\u{2028}' | '\u{2029}' | '\u{feff}' | '\u{fffe}' | '\u{ffff}')
}

/// Whether every reader takes `text` for a string when it has no quotes. Readers disagree on what is a number, a time or
/// a date, so nothing that starts like one is plain.
fn can_be_plain(text: &str) -> bool {
    let starts_well = match text.as_bytes() {
        [b'.', second, ..] => second.is_ascii_alphabetic(),
        _ => text.starts_with(|first: char| first.is_alphabetic() || matches!(first, '/' | '^' | '(' | '$')),
    };
    let word = text.to_ascii_lowercase();
    starts_well
        && scalar::resolve(&word).is_none()
        && !scalar::is_not_finite(&word)
        && !text.ends_with(|last: char| last.is_whitespace() || last == ':')
        && !text.contains(": ")
        && !text.contains(" #")
}

/// YAML 1.1 needs a point and a signed exponent to see a float.
fn spell_number(number: &Number) -> String {
    let Some(float) = number.as_f64().filter(|_| number.is_f64()) else { return number.to_string() };
    if float == 0.0 || (1e-6..1e18).contains(&float.abs()) {
        return (float + 0.0).to_string();
    }
    let scientific = format!("{float:e}");
    let (digits, exponent) = scientific.split_once('e').unwrap_or((&scientific, "0"));
    let point = if digits.contains('.') { "" } else { ".0" };
    let sign = if exponent.starts_with('-') { "" } else { "+" };
    format!("{digits}{point}e{sign}{exponent}")
}
