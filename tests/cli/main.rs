//! The built binary, run as users run it.

mod admission;
mod apiserver;
mod baseline;
mod cel;
mod clients;
mod dependencies;
mod diff;
mod diff_types;
mod discovery;
mod examine;
mod fit;
mod fix;
mod gate;
mod generate;
mod input;
mod layout;
mod no_loss;
mod package;
mod reports;
mod rule_logic;
mod rules;
mod validate;
