//! The built binary, run as users run it.

mod apiserver;
mod baseline;
mod cel;
mod clients;
mod diff;
mod diff_types;
mod discovery;
mod fix;
mod generate;
mod input;
mod package;
mod reports;
mod rules;
