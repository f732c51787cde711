//! The registry. A rule is one file, with a `RULE` and its `CHECKS`, and one line in its folder's `mod.rs`.

use super::Check;
use crate::finding::Rule;

/// Declares each rule's module, and lists them all in `RULES`.
macro_rules! rules {
    ($($name:ident,)*) => {
        $(pub mod $name;)*
        pub const RULES: &[super::Registered] = &[$((&$name::RULE, $name::CHECKS),)*];
    };
}

pub mod apiserver;
pub mod input;
mod kubectl;
pub mod project;
mod terraform;

type Registered = (&'static Rule, &'static [Check]);

pub fn all() -> impl Iterator<Item = Registered> {
    [input::RULES, project::RULES, apiserver::RULES, kubectl::RULES, terraform::RULES].into_iter().flatten().copied()
}
