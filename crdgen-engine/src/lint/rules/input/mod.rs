//! Files that cannot be read. The engine reports these itself, so they have no checks.

pub mod helm_template;
pub mod input_limit;
pub mod invalid_syntax;

pub const RULES: &[super::Registered] = registered![helm_template, input_limit, invalid_syntax,];
