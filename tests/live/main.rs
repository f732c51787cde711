//! crdgen against the real server and clients.

mod aggregated;
mod apiserver;
mod builtin;
mod cel;
mod clients;
mod derive;
mod examples;
mod packages;
mod upgrades;

mod shapes;
mod versions;
