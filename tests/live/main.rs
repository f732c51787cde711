//! crdgen against the real server and clients.

mod aggregated;
mod apiserver;
mod builtin;
mod cel;
mod clients;
mod derive;
mod packages;
mod upgrades;
mod examples;

mod versions;
mod shapes;
