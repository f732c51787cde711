//! Go's patterns in ECMAScript's dialect, which is that of JSON Schema.
//!
//! The result is valid with the `u` flag, as validators use it. It also keeps to what Go reads, for kubeconform.

use std::fmt::Write;
use std::sync::LazyLock;

use crdgen_core::server::regex::respell;
use regex::Regex;
use regex_syntax::hir::{Class, ClassUnicode, Hir, HirKind, Look};

/// The characters that mean something outside a class. With the `u` flag, only these and `/` may be escaped there.
const SYNTAX: &str = r"^$\.*+?()[]{}|";

/// A class with more ranges, such as all of Unicode's letters, would make an error message unreadable.
const MOST_RANGES: usize = 32;

/// A pattern that matches the same strings as `pattern` does on the server, if there is one.
pub fn for_ecmascript(pattern: &str) -> Option<String> {
    let respelled = respell(pattern)?;
    if is_portable(pattern) {
        return Some(pattern.to_owned());
    }
    let mut out = String::new();
    write(&regex_syntax::parse(&respelled).ok()?, &mut out)?;
    Some(out)
}

/// Whether `pattern`, which is valid in Go, keeps to what both dialects read alike. `.` and `\s` are not among that.
fn is_portable(pattern: &str) -> bool {
    static PORTABLE: LazyLock<Regex> = LazyLock::new(|| {
        let escape = r"\\[\^$\\.*+?()\[\]{}|/nrt]";
        let member = format!(r"(?:[^\\\[\]&~-]|{escape}|\\-)");
        let class = format!(
            r"\[(?:\^-?|-|[^\^\\\[\]&~-](?:-{member})?|{escape}|\\[dw-])(?:{member}(?:-{member})?|\\[dw])*-?\]"
        );
        let count = r"(?:[*+?]|\{(?:0|[1-9][0-9]*)(?:,(?:0|[1-9][0-9]*)?)?\})\??";
        let atom = format!(r"[^\^$\\.*+?()\[\]{{}}|]|{escape}|\\[dDwW]|{class}|\)");
        let whole = format!(r"^(?:(?:{atom})(?:{count})?|[\^$|]|\((?:\?:)?)*$");
        Regex::new(&whole).expect("the pattern is valid")
    });
    // Go reads a `]` that comes first in a class as a member.
    PORTABLE.is_match(pattern) && !pattern.contains("[^]") && !pattern.contains("--")
}

fn write(hir: &Hir, out: &mut String) -> Option<()> {
    match hir.kind() {
        HirKind::Empty => {}
        HirKind::Literal(literal) => str::from_utf8(&literal.0).ok()?.chars().for_each(|it| escape(it, SYNTAX, out)),
        HirKind::Class(Class::Unicode(class)) => write_class(class, out)?,
        HirKind::Look(Look::Start) => out.push('^'),
        HirKind::Look(Look::End) => out.push('$'),
        HirKind::Look(Look::WordAscii) => out.push_str(r"\b"),
        HirKind::Look(Look::WordAsciiNegate) => out.push_str(r"\B"),
        // The class that matches nothing, and the ends of lines, have no spelling that both dialects read.
        HirKind::Class(Class::Bytes(_)) | HirKind::Look(_) => return None,
        HirKind::Capture(capture) => write_group(&capture.sub, out)?,
        HirKind::Repetition(repetition) => {
            match repetition.sub.kind() {
                HirKind::Class(_) | HirKind::Alternation(_) => write(&repetition.sub, out)?,
                HirKind::Literal(literal) if literal.0.len() == 1 => write(&repetition.sub, out)?,
                _ => write_group(&repetition.sub, out)?,
            }
            out.push_str(&match (repetition.min, repetition.max) {
                (0, None) => "*".to_owned(),
                (1, None) => "+".to_owned(),
                (0, Some(1)) => "?".to_owned(),
                (min, None) => format!("{{{min},}}"),
                (min, Some(max)) if min == max => format!("{{{min}}}"),
                (min, Some(max)) => format!("{{{min},{max}}}"),
            });
        }
        HirKind::Concat(parts) => parts.iter().try_for_each(|part| write(part, out))?,
        HirKind::Alternation(alternatives) => {
            for (index, alternative) in alternatives.iter().enumerate() {
                out.push_str(if index == 0 { "(?:" } else { "|" });
                write(alternative, out)?;
            }
            out.push(')');
        }
    }
    Some(())
}

fn write_group(hir: &Hir, out: &mut String) -> Option<()> {
    out.push_str("(?:");
    write(hir, out)?;
    out.push(')');
    Some(())
}

fn write_class(class: &ClassUnicode, out: &mut String) -> Option<()> {
    let mut members = class.clone();
    let is_negated = class.ranges().last()?.end() == char::MAX;
    if is_negated {
        members.negate();
    }
    if members.ranges().is_empty() {
        out.push_str(r"[\s\S]");
        return Some(());
    }
    if members.ranges().len() > MOST_RANGES {
        return None;
    }
    out.push_str(if is_negated { "[^" } else { "[" });
    for range in members.ranges() {
        escape(range.start(), r"\[]^-", out);
        if range.end() != range.start() {
            out.push('-');
            escape(range.end(), r"\[]^-", out);
        }
    }
    out.push(']');
    Some(())
}

fn escape(character: char, special: &str, out: &mut String) {
    match character {
        '\n' => out.push_str(r"\n"),
        _ if character.is_control() => _ = write!(out, r"\x{:02x}", u32::from(character)),
        _ if special.contains(character) => out.extend(['\\', character]),
        _ => out.push(character),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_that_both_dialects_read_alike_stays_as_it_is() {
        for pattern in [r"^[a-z0-9]([-a-z0-9]*[a-z0-9])?$", r"^(\d+(\.\d+)?(ms|s))+$", r"^[^/]{1,63}$", r"^[\w.-]+$"] {
            assert_eq!(for_ecmascript(pattern).as_deref(), Some(pattern));
        }
    }

    #[test]
    fn any_other_is_respelled() {
        for (go, ecmascript) in [
            (r"(?i)^ab\z", "^[Aa][Bb]$"),
            (r"^[[:alpha:]]+$", "^[A-Za-z]+$"),
            (r"[\w-.]", r"[\--.0-9A-Z_a-z]"),
            (r"\Qa.b\E\-\_", r"a\.b-_"),
            (r"(?P<n>ab){2}|c", "(?:(?:ab){2}|c)"),
            (r"a.\s", r"a[^\n][\x09-\n\x0c-\x0d ]"),
            (r"(?s)a{,2}.", r"a\{,2\}[\s\S]"),
            (r"[^]a]", r"[^\]a]"),
        ] {
            assert_eq!(for_ecmascript(go).as_deref(), Some(ecmascript), "{go}");
        }
    }

    #[test]
    fn what_has_no_spelling_is_left_out() {
        for pattern in [r"^\pL+$", r"(?m)^a$", "(?=a)"] {
            assert_eq!(for_ecmascript(pattern), None, "{pattern}");
        }
    }
}
