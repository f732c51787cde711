//! The YAML in `docs/types.md` is what its Rust types get.

use std::collections::{BTreeMap, BTreeSet};

use crdgen_core::field;
use crdgen_engine::document;
use k8s_openapi::api::core::v1::Container;
use k8s_openapi::apimachinery::pkg::api::resource::Quantity;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Condition;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::subject::Subject;

const PAGE: &str = include_str!("../../docs/types.md");

/// The text of some types, and the schema of `$root` among them.
macro_rules! example {
    ($root:ident: $($item:item)*) => {{
        $(#[derive(Serialize, Deserialize, JsonSchema)] $item)*
        (stringify!($($item)*), Subject::of::<$root>().own().clone())
    }};
}

fn examples() -> Vec<(&'static str, Value)> {
    vec![
        example! {Listener:
            struct Listener {
                /// The port to open.
                port: u16,
                host: Option<String>,
            }
        },
        example! {Cluster:
            struct Cluster {
                pools: BTreeMap<String, Pool>,
                zones: BTreeSet<String>,
                values: BTreeMap<String, serde_json::Value>,
            }
            struct Pool {
                paused: bool,
            }
        },
        example! {Quotas:
            struct Quotas {
                tiers: BTreeMap<Tier, bool>,
                ports: BTreeMap<u16, bool>,
            }
            #[derive(PartialEq, Eq, PartialOrd, Ord)]
            enum Tier {
                Hot,
                Cold,
            }
        },
        example! {Upstream:
            struct Upstream(String, u16);
        },
        example! {Plugin:
            struct Plugin {
                name: String,
                #[serde(flatten)]
                settings: BTreeMap<String, serde_json::Value>,
            }
        },
        example! {Image:
            struct Image {
                pull: Pull,
                last: Option<Pull>,
            }
            enum Pull {
                Always,
                Never,
            }
        },
        example! {Source:
            #[serde(rename_all = "camelCase")]
            enum Source {
                Image(String),
                Url(String),
            }
        },
        example! {Strategy:
            #[serde(tag = "type")]
            enum Strategy {
                Recreate,
                Rolling { surge: String, pause: Option<bool> },
            }
        },
        example! {Backup:
            struct Backup {
                retention: Retention,
            }
            enum Retention {
                Forever,
                Until(String),
            }
        },
        example! {Cluster:
            struct Cluster {
                #[schemars(transform = field::typeless)]
                pools: BTreeMap<String, bool>,
            }
        },
        example! {Server:
            struct Server {
                #[serde(default)]
                logging: Logging,
                #[serde(default)]
                #[schemars(transform = field::no_default)]
                image: String,
            }
            #[derive(Default)]
            #[serde(default)]
            struct Logging {
                json: bool,
            }
        },
        example! {Status:
            struct Status {
                used: Quantity,
                conditions: Vec<Condition>,
            }
        },
        example! {Workload:
            struct Workload {
                #[schemars(transform = field::atomic_lists)]
                sidecar: Container,
            }
        },
        example! {Scale:
            #[schemars(transform = field::rule("self.replicas <= 5").message("at most 5 replicas"))]
            struct Scale {
                #[serde(alias = "size")]
                replicas: u8,
            }
        },
        example! {Database:
            struct Database {
                disk: Option<Disk>,
            }
            struct Disk {
                #[schemars(transform = field::immutable)]
                class: String,
            }
        },
        example! {Gateway:
            struct Gateway {
                #[schemars(transform = field::keyed(["name"]))]
                listeners: Vec<Listener>,
            }
            struct Listener {
                name: Option<String>,
            }
        },
    ]
}

fn blocks(language: &str) -> Vec<&'static str> {
    PAGE.split("```").skip(1).step_by(2).filter_map(|block| block.strip_prefix(language)).collect()
}

/// Rust as the compiler would print it, without spacing and without the derive that a key needs.
fn essence(rust: &str) -> String {
    let spell =
        |line: &str| line.trim_start().strip_prefix("///").map_or(line.to_owned(), |doc| format!("#[doc=r{doc:?}]"));
    let text: String = rust.lines().map(spell).collect::<String>().split_whitespace().collect();
    text.replace("#[derive(PartialEq,Eq,PartialOrd,Ord)]", "")
}

/// Whether `schema` has all that is `shown`. The page leaves out the keywords that are beside its point.
fn shows(shown: &Value, schema: &Value) -> bool {
    match shown.as_object() {
        Some(keywords) => schema.is_object() && keywords.iter().all(|(name, value)| shows(value, &schema[name])),
        None => shown == schema,
    }
}

#[test]
fn each_type_gets_the_yaml_that_is_shown() {
    let (examples, types, schemas) = (examples(), blocks("rust"), blocks("yaml"));
    assert_eq!((types.len(), schemas.len()), (examples.len(), examples.len()));
    for (((tested, schema), rust), yaml) in examples.into_iter().zip(types).zip(schemas) {
        assert_eq!(essence(tested), essence(rust));
        let mut shown = Value::Null;
        document::stream(yaml, &mut |document| shown = document.value).unwrap();
        assert!(shown.is_object() && shows(&shown, &schema), "{rust}gets {schema}");
    }
}
