//! The built binary, run as users run it.

mod rules;
