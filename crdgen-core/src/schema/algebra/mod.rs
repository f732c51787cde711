//! The operations on shapes. Every serde attribute comes down to some nesting of these.
//!
//! - [`merge`] is the intersection: `flatten`, a tag beside a newtype's fields, a field's attributes on its type.
//! - [`union`] is an enum. With a variant that is only null, it makes the rest nullable.
//! - [`widen`] is the one schema that a place needs when different variants put different things there.

mod members;
mod merge;
mod scope;
mod union;

pub use members::{field, rest};
pub use merge::merge;
pub use union::{list_hull, tuple, union, widen};
