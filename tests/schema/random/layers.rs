//! The types that are nested: one for each thing that serde can do.

use std::collections::{BTreeMap, BTreeSet};

use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::util::intstr::IntOrString;
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use serde_json::Value;

use super::{A, B};

pub struct Layer {
    pub name: &'static str,
    pub schema: fn(&mut SchemaGenerator) -> Schema,
    pub reads: fn(&str) -> bool,
}

macro_rules! layers {
    ($($type:ty),* $(,)?) => {
        &[$(Layer {
            name: stringify!($type),
            schema: SchemaGenerator::subschema_for::<$type>,
            reads: |text| serde_json::from_str::<$type>(text).is_ok(),
        }),*]
    };
}

pub const LEAVES: &[Layer] = layers![
    bool,
    u8,
    i32,
    u64,
    f64,
    String,
    String,
    char,
    (),
    Value,
    Word,
    Empty,
    Defaults,
    IntOrString,
    Quantity,
    BTreeSet<String>,
    (String, u16),
    (u8, i16),
    (bool, String),
];

pub const NESTING: &[Layer] = layers![
    Option<A>,
    Vec<A>,
    [A; 2],
    (A, B),
    BTreeMap<String, A>,
    BTreeMap<u16, A>,
    Plain<A, B>,
    Closed<A, B>,
    Mixed<A, B>,
    External<A, B>,
    Internal<A, B>,
    Wrapping<A, B>,
    Adjacent<A, B>,
    Untagged<A, B>,
    Overlapping<A, B>,
    Flattened<A, B>,
    Optional<A, B>,
    CatchAll<A, B>,
    Tree<A>,
    Expression<A>,
];

#[derive(Deserialize, JsonSchema)]
enum Word {
    One,
    /// A comment makes schemars write a branch for it.
    Two,
}

#[derive(Deserialize, JsonSchema)]
struct Empty {}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default)]
struct Defaults {
    count: u8,
    names: Vec<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Plain<X, Y> {
    x: X,
    y: Option<Y>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Closed<X, Y> {
    x: X,
    z: Option<Y>,
}

#[derive(Deserialize, JsonSchema)]
enum Mixed<X, Y> {
    Unit,
    Newtype(X),
    Tuple(Y, u8),
}

#[derive(Deserialize, JsonSchema)]
enum External<X, Y> {
    Newtype(X),
    Struct { x: Y },
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type")]
enum Internal<X, Y> {
    Unit,
    First { x: X },
    Second { x: Y, y: Option<u8> },
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "mode")]
enum Wrapping<X, Y> {
    Struct(Plain<X, bool>),
    Tagged(Internal<Y, String>),
    Keyed(External<X, u8>),
    Flat {
        z: u8,
        #[serde(flatten)]
        inner: Plain<Y, X>,
    },
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "t", content = "c")]
enum Adjacent<X, Y> {
    Unit,
    First(X),
    Second(Y),
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Untagged<X, Y> {
    First(X),
    Second(Y),
}

#[derive(Deserialize, JsonSchema)]
#[serde(untagged)]
enum Overlapping<X, Y> {
    First { x: X, y: u8 },
    Second { x: Y, z: Option<String> },
}

#[derive(Deserialize, JsonSchema)]
struct Flattened<X, Y> {
    name: String,
    #[serde(flatten)]
    first: External<X, bool>,
    #[serde(flatten)]
    second: Internal<Y, X>,
}

#[derive(Deserialize, JsonSchema)]
struct Optional<X, Y> {
    #[serde(flatten)]
    first: Option<Plain<X, u8>>,
    #[serde(flatten)]
    second: Option<Adjacent<Y, String>>,
}

#[derive(Deserialize, JsonSchema)]
struct CatchAll<X, Y> {
    named: X,
    #[serde(flatten)]
    rest: BTreeMap<String, Y>,
}

#[derive(Deserialize, JsonSchema)]
struct Tree<X> {
    x: X,
    children: Option<Vec<Tree<X>>>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "op", content = "of")]
enum Expression<X> {
    Leaf(X),
    Not(Box<Expression<X>>),
    All(Vec<Expression<X>>),
}
