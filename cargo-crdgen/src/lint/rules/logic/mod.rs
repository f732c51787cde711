//! Rules and patterns that install, and cannot work as their author meant.

pub const RULES: &[super::Registered] = registered![];
