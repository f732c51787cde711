//! The registry. A rule is one file, with a `RULE` and its `CHECKS`, named in its folder's `mod.rs`.

use super::Check;
use crate::finding::Rule;

/// Pairs the `RULE` and the `CHECKS` of each of these modules.
macro_rules! registered {
    ($($name:ident),* $(,)?) => {
        &[$((&$name::RULE, $name::CHECKS),)*]
    };
}

pub mod apiserver;
mod flux;
pub mod input;
mod kubectl;
mod logic;
pub mod project;
mod terraform;

pub type Registered = (&'static Rule, &'static [Check]);

/// The rules on text that is not read as its author meant.
pub const MISREADINGS: &[Registered] = {
    use kubectl::retyped_scalar;
    use terraform::number_spelling;
    registered![retyped_scalar, number_spelling]
};

pub fn all() -> impl Iterator<Item = Registered> {
    [input::RULES, project::RULES, apiserver::RULES, logic::RULES, kubectl::RULES, terraform::RULES, flux::RULES]
        .into_iter()
        .flatten()
        .copied()
}
