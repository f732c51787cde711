//! From CRDs to the changes that make a folder hold their package.

mod chart;
mod listed;
mod order;
mod sources;

pub use chart::is_projects_chart;
pub use listed::plan_listed;
pub use order::{NO_VERSION, Order, cargo_version};
pub use sources::Sources;
