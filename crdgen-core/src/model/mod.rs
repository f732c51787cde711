//! What every pass, rule and diff shares: paths into a [`serde_json::Value`], and the one schema walker.

pub mod dropped;
mod node;
mod path;
pub mod size;
pub(crate) mod text;
mod trail;
mod version;
mod walk;

pub use node::Node;
pub use path::{Path, Step};
pub use trail::Trail;
pub use version::KubeVersion;
pub use walk::{Edge, Schema, Schemas, walk_mut};
