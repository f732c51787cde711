//! The rules of every command, in one list.

use crdgen_core::server::suggest;

use crate::finding::Rule;
use crate::{diff, examine, lint, package, validate};

/// Every rule of every command, sorted by name.
pub fn all_rules() -> Vec<&'static Rule> {
    let mut rules: Vec<&Rule> = lint::rules().collect();
    rules.extend([diff::RULES, examine::RULES, package::RULES, validate::RULES].into_iter().flatten());
    rules.sort_by_key(|rule| rule.name);
    rules
}

/// The rule called `name`.
///
/// # Errors
///
/// A message that suggests the nearest name.
pub fn rule_named(name: &str) -> Result<&'static Rule, String> {
    let rules = all_rules();
    if let Some(rule) = rules.iter().find(|rule| rule.name == name) {
        return Ok(rule);
    }
    let hint = suggest::did_you_mean(name, rules.iter().map(|rule| rule.name), "`cargo crdgen explain` lists them");
    Err(format!("there is no rule `{name}`; {hint}"))
}
