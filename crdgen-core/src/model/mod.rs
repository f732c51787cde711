//! What every pass, rule and diff shares: paths into a [`serde_json::Value`], and the one schema walker.

mod node;
mod path;
mod version;
mod walk;

pub use node::Node;
pub use path::{Path, Step};
pub use version::KubeVersion;
pub use walk::{Edge, Schema, Schemas, walk_mut};
