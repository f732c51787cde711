//! Types whose schemas are wrong in one way each, and types that are sound, with what examining must find.
//!
//! The live suite includes this file too, and tries each example on a real server.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::time::Duration;

use crdgen_core::__private::{Defined, Site};
use crdgen_core::assemble::{Answer, Export};
use crdgen_core::crd::{Crd, KubeVersion};
use crdgen_core::{SafeCrd, field};
use crdgen_engine::examine::{Examinee, Reading, RustType};
use crdgen_engine::finding::Finding;
use k8s_openapi::api::core::v1::ResourceRequirements;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Value, json};

/// A type that is asked in this process.
pub struct Case {
    pub export: Export,
    answer: fn(&str) -> Answer,
}

impl Case {
    pub fn of<Root: Defined + Serialize + DeserializeOwned>() -> Self {
        let site = Site { type_name: "Spec", module: "", file: "", line: 1, column: 1 };
        Self { export: Root::__crdgen_definition().export(&site), answer: Answer::of::<Root> }
    }

    pub fn examinee(&self) -> Examinee<'_> {
        let crd = Crd::new(&self.export.crd);
        Examinee {
            crd,
            version: crd.storage_version().unwrap(),
            type_name: &self.export.type_name,
            built_in: self.export.origins.iter().filter(|origin| origin.builtin).map(|origin| &origin.path).collect(),
            kube_version: KubeVersion::default(),
        }
    }

    pub fn findings(&self) -> Vec<Finding> {
        self.examinee().examine(&mut &*self).unwrap()
    }

    pub fn reading(&self, resource: &Value) -> Reading {
        Reading::from_answer(resource, (self.answer)(&resource.to_string()))
    }
}

impl RustType for &Case {
    fn read_until_hang(&mut self, resources: &[Value]) -> anyhow::Result<Vec<Reading>> {
        Ok(resources.iter().map(|resource| self.reading(resource)).collect())
    }
}

/// Declares a root type for each list of fields, and `derived`, which has each with its findings as `level rule field`.
macro_rules! cases {
    ($($kind:ident $(($($option:tt)*))? { $($fields:tt)* } => [$($expected:literal),* $(,)?];)*) => {
        $(
            #[allow(non_snake_case)]
            pub mod $kind {
                use super::*;

                #[derive(SafeCrd, Clone, Debug, Serialize, Deserialize, JsonSchema)]
                #[kube(group = "examine.example.com", version = "v1", kind = "Thing", namespaced, $($($option)*)?)]
                pub struct Spec { $($fields)* }
            }
        )*

        fn derived() -> Vec<(&'static str, Case, Vec<&'static str>)> {
            vec![$((stringify!($kind), Case::of::<$kind::Thing>(), vec![$($expected),*])),*]
        }
    };
}

cases! {
    Sound(status = "SoundStatus") {
        #[schemars(length(min = 1, max = 8), regex(pattern = "^[a-z]+$"))]
        name: String,
        #[serde(default = "three")]
        #[schemars(range(min = 1, max = 9), transform = field::rule("self != 4"))]
        replicas: u8,
        #[serde(alias = "paused")]
        suspend: Option<bool>,
        #[serde(default = "uuid::Uuid::new_v4")]
        id: uuid::Uuid,
        #[serde(default)]
        zones: HashSet<String>,
        ports: Option<BTreeMap<u16, String>>,
        ratio: Option<f32>,
        store: Store<String>,
        source: Option<Source>,
        values: Option<Value>,
        #[schemars(extend("enum" = ["a", "b"]))]
        narrowed: String,
        resources: Option<ResourceRequirements>,
    } => [];

    Parsers {
        every: Seconds,
        label: Option<Lowercase>,
        percent: Percent,
        #[serde(deserialize_with = "not_empty")]
        owner: String,
    } => [
        "warning unreadable-value spec.every",
        "warning unreadable-value spec.label",
        "warning unreadable-value spec.owner",
        "warning unreadable-value spec.percent",
    ];

    // `Parsers`, after doing as each help says.
    MendedParsers {
        #[schemars(extend("pattern" = "^[0-9]{1,6}s$"))]
        every: Seconds,
        #[schemars(extend("pattern" = "^[a-z]+$"))]
        label: Option<Lowercase>,
        #[schemars(extend("minimum" = 1, "maximum" = 100))]
        percent: Percent,
        #[serde(deserialize_with = "not_empty")]
        #[schemars(extend("minLength" = 1))]
        owner: String,
    } => [];

    InVariants { store: Store<Seconds>, stores: Vec<Store<Percent>> } => [
        "warning unreadable-value spec.store.limit",
        "warning unreadable-value spec.stores[0].limit",
    ];

    Flattened {
        #[serde(flatten)]
        retry: Retry,
    } => ["warning unreadable-value spec.first", "warning unreadable-value spec.last"];

    Opaque {
        #[schemars(transform = field::opaque)]
        template: ResourceRequirements,
    } => ["warning unreadable-value spec.template"];

    Keys { by_age: BTreeMap<Seconds, Percent> } => [
        "warning unreadable-value spec.by_age",
        "warning unreadable-value spec.by_age.30s",
    ];

    InStatus(status = "Timing") { name: Option<String> } => ["warning unreadable-value status.took"];

    CrossField { window: Window, either: Either, hosts: Unique } => [
        "warning unreadable-value spec.either",
        "warning unreadable-value spec.hosts",
        "warning unreadable-value spec.window.max",
        "warning unreadable-value spec.window.min",
    ];

    Panics {
        #[serde(deserialize_with = "seconds_as_float")]
        #[schemars(with = "f64")]
        wait: f64,
    } => ["warning unreadable-value spec.wait"];

    WrongType {
        #[schemars(with = "String")]
        first: u8,
        #[schemars(with = "String")]
        second: bool,
    } => [
        "error refused-value spec.first",
        "error refused-value spec.second",
        "error unreadable-value spec.first",
        "note partly-examined",
    ];

    Narrower {
        #[schemars(schema_with = "only_fast")]
        speed: Speed,
        #[schemars(with = "i32")]
        weight: f64,
    } => [
        "warning refused-value spec.speed",
        "warning refused-value spec.weight",
    ];

    Rewrites {
        #[serde(with = "humantime_serde")]
        #[schemars(with = "String", regex(pattern = "^[0-9]{1,4}s$"))]
        every: Duration,
        #[serde(default)]
        #[schemars(length(min = 1))]
        name: String,
    } => ["warning refused-value spec.every", "warning refused-value spec.name"];

    Pruned {
        #[schemars(schema_with = "bare_object")]
        config: BTreeMap<String, Value>,
        #[schemars(schema_with = "limits_in_camel_case")]
        limits: Limits,
    } => ["error lost-value spec.config.example", "error lost-value spec.limits.max_size"];

    Unfillable {
        #[schemars(schema_with = "bare_object")]
        timing: Needs,
    } => ["error lost-value spec.timing.count", "note partly-examined", "warning unreadable-value spec.timing"];

    Recursive { filter: Filter } => ["warning unreadable-value spec.filter.Not.Not.Not.Not"];

    TwoDefaults {
        #[serde(default = "three")]
        #[schemars(extend("default" = 5))]
        retries: u8,
    } => ["error lost-value spec.retries"];

    Plain {
        name: String,
        note: Option<String>,
        #[serde(default = "some_three")]
        retries: Option<u8>,
    } => [];
}

/// Every case, with its findings.
pub fn all() -> Vec<(&'static str, Case, Vec<&'static str>)> {
    let mut all = derived();
    // The derive writes none of these, but a schema that is set by hand may have them.
    for (case_name, property, schema, expected) in [
        (
            "AppliedNull",
            "name",
            json!({"x-kubernetes-preserve-unknown-fields": true, "not": {"minLength": 1, "maxLength": 0}}),
            "warning unreadable-value spec.name",
        ),
        ("NotNullable", "note", json!({"type": "string"}), "warning refused-value spec.note"),
        (
            "NullBecomesDefault",
            "retries",
            json!({"type": "integer", "minimum": 0, "maximum": 9, "default": 3}),
            "error lost-value spec.retries",
        ),
    ] {
        let mut case = Case::of::<Plain::Thing>();
        let root = &mut case.export.crd["spec"]["versions"][0]["schema"]["openAPIV3Schema"];
        root["properties"]["spec"]["properties"][property] = schema;
        all.push((case_name, case, vec![expected]));
    }
    all
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct SoundStatus {
    #[serde(default)]
    conditions: Vec<Condition>,
    at: Option<chrono::DateTime<chrono::Utc>>,
    speed: Option<Speed>,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "type")]
pub enum Store<Limit> {
    Memory,
    Disk {
        #[serde(skip_serializing_if = "Option::is_none")]
        limit: Option<Limit>,
    },
    Bucket {
        name: String,
    },
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum Source {
    Git { url: String },
    Image(String),
    Nothing,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub enum Filter {
    Label(String),
    Not(Box<Filter>),
    All(Vec<Filter>),
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub enum Speed {
    Fast,
    Slow,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Retry {
    first: Seconds,
    last: Seconds,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema)]
pub struct Timing {
    took: Option<Seconds>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Limits {
    #[serde(skip_serializing_if = "Option::is_none")]
    max_size: Option<u32>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Needs {
    count: u8,
}

/// Declares a wrapper that reads a `$raw` and then checks it.
macro_rules! checked {
    ($name:ident($raw:ty), $check:expr) => {
        #[derive(Clone, Debug, Serialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
        pub struct $name($raw);

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(reader: D) -> Result<Self, D::Error> {
                let (raw, check): ($raw, fn(&$raw) -> bool) = (Deserialize::deserialize(reader)?, $check);
                if check(&raw) { Ok(Self(raw)) } else { Err(D::Error::custom(concat!("bad ", stringify!($name)))) }
            }
        }
    };
}

checked!(Seconds(String), |text| text.strip_suffix('s').is_some_and(|count| count.parse::<u32>().is_ok()));
checked!(Lowercase(String), |text| !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_lowercase()));
checked!(Percent(u8), |percent| (1..=100).contains(percent));
checked!(Unique(Vec<String>), |items| BTreeSet::from_iter(items).len() == items.len());
checked!(Window(Ends), |ends| ends.min <= ends.max);
checked!(Either(Options), |options| options.a.is_none() || options.b.is_none());

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ends {
    min: u8,
    max: u8,
}

#[derive(Clone, Debug, Serialize, Deserialize, JsonSchema, PartialEq, Eq, PartialOrd, Ord)]
pub struct Options {
    a: Option<String>,
    b: Option<String>,
}

fn three() -> u8 {
    3
}

fn some_three() -> Option<u8> {
    Some(3)
}

fn not_empty<'de, D: Deserializer<'de>>(reader: D) -> Result<String, D::Error> {
    Some(String::deserialize(reader)?).filter(|text| !text.is_empty()).ok_or_else(|| D::Error::custom("it is empty"))
}

fn seconds_as_float<'de, D: Deserializer<'de>>(reader: D) -> Result<f64, D::Error> {
    Ok(Duration::from_secs_f64(f64::deserialize(reader)?).as_secs_f64())
}

fn only_fast(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "string", "enum": ["Fast"]})
}

fn bare_object(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "object", "properties": {"unused": {"type": "string"}}})
}

fn limits_in_camel_case(_: &mut SchemaGenerator) -> Schema {
    json_schema!({"type": "object", "properties": {"maxSize": {"type": "integer", "minimum": 0, "maximum": 9}}})
}
