//! Turns what schemars says about a type into a structural schema.
//!
//! ```
//! #[derive(schemars::JsonSchema)]
//! #[serde(tag = "type")]
//! enum Strategy {
//!     Recreate,
//!     Rolling { surge: u8 },
//! }
//!
//! let schema = crdgen_core::schema::of::<Strategy>().schema;
//! assert_eq!(schema["properties"]["type"]["enum"], serde_json::json!(["Recreate", "Rolling"]));
//! assert_eq!(schema["properties"]["surge"]["maximum"], 255);
//! ```
//!
//! Each step has a module:
//!
//! 1. `written` adds the fields that serde only writes, and `consult` finds what the type reads that schemars does not
//!    say, and which of its defaults are not constant.
//! 2. `read` turns the JSON Schema into a `shape`, the set of values that the type reads, by way of the `algebra`.
//! 3. `tree` lays the shape out as one node for each place in a resource.
//! 4. `passes` choose each node's spelling, default, merge marker and rules.
//! 5. `write` gives the JSON, with checks for what the structure alone lets through, and notes for the rest.

mod algebra;
mod builtin;
mod check;
mod consult;
pub mod field;
mod passes;
mod read;
mod rule;
mod shape;
mod text;
mod tree;
mod write;
mod written;

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::de::DeserializeOwned;
use serde_json::Value;

pub(crate) use self::consult::other_names;
pub use crate::crd::{Note, Origin};

/// A schema that a CRD can hold, and what a reader should know about it.
#[derive(Clone, Debug, PartialEq)]
pub struct Structural {
    /// The schema.
    pub schema: Value,
    /// Where the schema is not as tight as the type.
    pub notes: Vec<Note>,
    /// Where each named Rust type was inlined, parents first.
    #[doc(hidden)]
    pub origins: Vec<Origin>,
}

/// The generator whose schemas [`structural`] reads.
#[doc(hidden)]
pub fn generator() -> SchemaGenerator {
    let mut settings = SchemaSettings::draft2020_12();
    settings.meta_schema = Some(OWN_GENERATOR.into());
    settings.into_generator()
}

/// The `meta_schema` by which [`is_own`] knows a generator.
const OWN_GENERATOR: &str = "crdgen";

/// Whether `generator` came from [`generator`], so that what it makes will go through [`structural`].
pub(crate) fn is_own(generator: &SchemaGenerator) -> bool {
    generator.settings().meta_schema.as_deref() == Some(OWN_GENERATOR)
}

/// Makes the JSON Schema of one type.
pub(crate) type Make = fn(&mut SchemaGenerator) -> Schema;

/// What is known of how a type is read.
#[doc(hidden)]
#[derive(Clone, Copy)]
pub struct Reading {
    reader: consult::Reader,
    source: &'static str,
}

impl Reading {
    /// `source` is what the derive found in the source of `T`, and may be empty.
    pub fn of<T: DeserializeOwned>(source: &'static str) -> Self {
        Self { reader: consult::reader::<T>(), source }
    }
}

/// What `make` gives, with the bounds that schemars drops and without the defaults that differ from call to call.
pub(crate) fn steady(generator: &mut SchemaGenerator, make: Make) -> Schema {
    let mut root = make(generator).to_value();
    read::restore_bounds(generator, &mut root, make);
    consult::volatile::remove(&mut root, generator, make);
    root.try_into().unwrap_or_default()
}

/// What `make` gives, corrected by what the type really reads and writes.
#[doc(hidden)]
pub fn corrected(generator: &mut SchemaGenerator, make: Make, reading: Reading) -> Schema {
    let mut root = steady(generator, make).to_value();
    let mut for_writing = generator.settings().clone().for_serialize().into_generator();
    let written = steady(&mut for_writing, make);
    written::add(&mut root, generator.definitions_mut(), written.as_value(), for_writing.definitions());
    consult::consult(reading.reader, reading.source, &mut root, generator.definitions_mut());
    root.try_into().unwrap_or_default()
}

/// The structural schema for `root`, which `generator` made. A field of the root that is named `status` is taken for a
/// resource's status.
///
/// A nested object that has `x-kubernetes-embedded-resource` gets its `apiVersion`, `kind` and `metadata` declared.
#[doc(hidden)]
pub fn structural(generator: &mut SchemaGenerator, root: Schema) -> Structural {
    let mut tree = tree::TreeNode::new(read::read(root.as_value(), generator.definitions()));
    passes::run(&mut tree);
    write::structural(&tree)
}

/// The structural schema of a bare type, from `JsonSchema` alone: it lacks what the derive learns from serde, such
/// as aliases.
pub fn of<T: JsonSchema + ?Sized>() -> Structural {
    let mut generator = generator();
    let root = steady(&mut generator, SchemaGenerator::subschema_for::<T>);
    structural(&mut generator, root)
}
