//! The built binary, run as users run it.

mod baseline;
mod diff;
mod diff_types;
mod package;
mod cel;
mod rules;
mod clients;
mod discovery;
mod fix;
mod generate;
mod input;
mod reports;
