//! The one model of a CRD, which the derive, the server and every command share.
//!
//! [`Crd`] and [`Schema`] are typed views of JSON. A [`SchemaPath`] is a place in a CRD, and a [`FieldPath`] is a field
//! of a resource. A [`Slot`] says what the server keeps at such a field.
//!
//! ```
//! use crdgen_core::crd::{JsonType, ListType, Schema};
//!
//! let json = serde_json::json!({"type": "array", "items": {"type": "string"}, "x-kubernetes-list-type": "set"});
//! let tags = Schema::new(&json);
//! assert_eq!(tags.list_type(), ListType::Set);
//! assert_eq!(tags.items().and_then(Schema::json_type), Some(JsonType::String));
//! ```

pub mod cel_names;
mod definition;
pub mod dropped;
mod field_path;
mod formats;
mod integer_format;
mod json_type;
mod keywords;
mod kube_version;
pub mod limits;
mod located;
pub mod metadata;
mod remarks;
mod schema;
mod schema_path;
pub mod size;
mod slot;
pub mod terraform;
pub mod text;
mod trail;
mod validation_rule;
mod walk;

pub use definition::{Crd, Scale, Version, WebhookAddress};
pub use field_path::{FieldPath, FieldStep};
pub use formats::StringFormat;
pub use integer_format::IntegerFormat;
pub use json_type::JsonType;
pub use keywords::*;
pub use kube_version::KubeVersion;
pub use limits::REQUEST_BYTES;
pub use located::Located;
pub use remarks::{Note, Origin};
pub use schema::{AdditionalProperties, Bound, ListType, MapType, Schema, SizeBounds};
pub use schema_path::{SchemaPath, Step};
pub use slot::{Child, Declaration, Slot};
pub use trail::Trail;
pub use validation_rule::ValidationRule;
pub use walk::{Edge, SchemaNode, SchemaNodes, walk_mut};
