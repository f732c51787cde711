//! Makes the edits that name bytes of the text. They respell a value, and must not change it.

use std::collections::{BTreeMap, HashMap, HashSet};

use serde_json::Value;

use super::splice::{self, Splice};
use super::{Round, layout};
use crate::document::{Marks, Source};
use crate::finding::Finding;
use crate::lint::{Edit, Repair};

/// Makes the rewrites of one rule: the first whose new text means what the old one did.
pub fn apply(source: &Source, repairs: &[&Repair], findings: &[Finding]) -> Option<Round> {
    let mut by_rule: BTreeMap<&str, Vec<&Repair>> = BTreeMap::new();
    for repair in repairs.iter().filter(|it| it.edits.iter().any(|edit| matches!(edit, Edit::Rewrite(..)))) {
        by_rule.entry(findings[repair.finding].rule.name).or_default().push(repair);
    }
    by_rule.values().find_map(|repairs| attempt(source, repairs))
}

fn attempt(source: &Source, repairs: &[&Repair]) -> Option<Round> {
    let (mut splices, mut renamed) = (Vec::new(), RenamedKeys::default());
    for repair in repairs {
        for edit in &repair.edits {
            let Edit::Rewrite(span, text) = edit else { continue };
            let span = if text.is_empty() { layout::with_blank_line(&source.text, span.clone()) } else { span.clone() };
            let splice = Splice::new(span, text);
            renamed.note(&source.documents[repair.document].marks, &source.text, &splice);
            splices.push(splice);
        }
    }
    let next = splice::apply(source, splices)?;
    let is_intended = splice::values(source).count() == splice::values(&next).count()
        && splice::values(source).zip(splice::values(&next)).all(|(old, new)| renamed.agree(old, new));
    is_intended.then(|| Round { source: next, repaired: repairs.iter().map(|repair| repair.finding).collect() })
}

/// The one change of value that a rewrite intends: quoting the key `on` renames its member from `true`.
#[derive(Default)]
struct RenamedKeys {
    old_names: HashMap<String, String>,
}

impl RenamedKeys {
    /// Records `splice` if it replaces a whole key.
    fn note(&mut self, marks: &Marks, text: &str, splice: &Splice) {
        let after = marks.all().partition_point(|mark| mark.span.start <= splice.span.start);
        if let Some(id) = after.checked_sub(1)
            && marks.all()[id].is_key
            && marks.all()[id].span == splice.span
            && let Ok(Value::String(name)) = serde_json::from_str(&splice.text)
        {
            self.old_names.insert(name, marks.name(id, text).to_owned());
        }
    }

    /// Whether `new` is `old`, but for these keys. Keys that were read as one, such as `on` and `yes`, come apart, and
    /// one of them must have the value that they shared.
    fn agree(&self, old: &Value, new: &Value) -> bool {
        match (old, new) {
            (Value::Array(old), Value::Array(new)) => {
                old.len() == new.len() && old.iter().zip(new).all(|(old, new)| self.agree(old, new))
            }
            (Value::Object(old), Value::Object(new)) => {
                let mut kept = HashSet::new();
                for (name, value) in new {
                    let names = std::iter::once(name).chain(self.old_names.get(name));
                    let earlier: Vec<(&String, &Value)> = names.filter_map(|name| old.get_key_value(name)).collect();
                    if earlier.is_empty() {
                        return false;
                    }
                    kept.extend(earlier.into_iter().filter(|(_, old)| self.agree(old, value)).map(|(name, _)| name));
                }
                kept.len() == old.len()
            }
            _ => old == new,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(text: &str, pairs: &[(&str, &str)]) -> Option<String> {
        let edit = |(old, new): &(&str, &str)| {
            let start = text.find(old).unwrap();
            Edit::Rewrite(start..start + old.len(), (*new).to_owned())
        };
        let repair = Repair { finding: 0, document: 0, edits: pairs.iter().map(edit).collect() };
        attempt(&Source::read(text.as_bytes()).unwrap(), &[&repair]).map(|round| round.source.text)
    }

    #[test]
    fn a_respelling_is_made() {
        assert_eq!(rewritten("a: 0x10\n", &[("0x10", "16")]).unwrap(), "a: 16\n");
        let quoted = rewritten("on: 1\nyes: 2\n", &[("on", "\"on\""), ("yes", "\"yes\"")]);
        assert_eq!(quoted.unwrap(), "\"on\": 1\n\"yes\": 2\n");
    }

    #[test]
    fn any_other_change_of_the_value_is_not() {
        assert_eq!(rewritten("a: 0x10\n", &[("0x10", "10")]), None);
        assert_eq!(rewritten("a: 1\nb: 2\n", &[("b: 2", "")]), None);
        assert_eq!(rewritten("on: 1\n\"on\": 2\n", &[("on", "\"on\"")]), None);
        // The blank line would join the text above it.
        assert_eq!(rewritten("a: |+\n  b\n---\n\n", &[("---", "")]), None);
    }
}
