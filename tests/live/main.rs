//! crdgen against the real server and clients.

mod admission;
mod aggregated;
mod apiserver;
mod builtin;
mod cel;
mod clients;
mod derive;
mod editors;
mod examine;
mod examples;
mod packages;
mod recipe;
mod released;
mod rule_logic;
mod shapes;
mod upgrades;
mod versions;
