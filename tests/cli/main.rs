//! The built binary, run as users run it.

mod rules;
mod discovery;
mod generate;
mod input;
mod reports;
