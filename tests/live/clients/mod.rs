//! The kubectl and terraform profiles against the real clients.

mod cases;
mod cluster_wide;
mod flux;
mod kubectl;
mod terraform;
