//! The rules of every command, in one list.

use crate::finding::Rule;
use crate::{diff, examine, lint, package, validate};

/// Every rule of every command, sorted by name.
pub fn all_rules() -> Vec<&'static Rule> {
    let mut rules: Vec<&Rule> = lint::rules().collect();
    rules.extend([diff::RULES, examine::RULES, package::RULES, validate::RULES].into_iter().flatten());
    rules.sort_by_key(|rule| rule.name);
    rules
}
